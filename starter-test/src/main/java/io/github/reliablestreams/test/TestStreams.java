package io.github.reliablestreams.test;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamAdmin.Browse;
import io.github.reliablestreams.StreamAdmin.Page;
import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.internal.container.Listeners;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.entry.Partitions;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.DelayStore;
import io.github.reliablestreams.internal.store.Redis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.Assert;

/**
 * Waits for the application's listeners, in a test with {@link AutoConfigureTestStreams}.
 *
 * <p>The application is <em>drained</em> when no send is queued or in the outbox, no handler is running, and each listener has finished
 * every message in its stream, retries included. That takes in all streams, so what a listener sends on has been
 * handled too. It leaves out listeners that are stopped or paused, and delayed messages that are not yet due.
 */
public final class TestStreams {

    static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(20);

    private final BeanFactory beans;
    private final Handlers handlers;
    private final Duration timeout;

    TestStreams(BeanFactory beans, Handlers handlers, Duration timeout) {
        this.beans = beans;
        this.handlers = handlers;
        this.timeout = timeout;
    }

    /** Returns a copy that waits this long, and not 20 seconds, before it fails. */
    public TestStreams withTimeout(Duration timeout) {
        Assert.isTrue(timeout.compareTo(Duration.ZERO) > 0, () -> "A timeout must be positive, but was " + timeout);
        return new TestStreams(beans, handlers, timeout);
    }

    /**
     * Waits until a stream has had a message in this test and the application is drained.
     *
     * @param stream the name that its listeners have, also if it is partitioned
     * @return all of that stream's dead letters, oldest first
     * @throws IllegalArgumentException if the application has no listener on the stream
     * @throws AssertionError at the timeout, with what is still unfinished
     */
    public List<DeadLetter> drain(String stream) {
        SortedSet<String> known = listenedStreams();
        Assert.isTrue(
                known.contains(stream),
                () -> "No listener reads " + Text.quote(stream) + ", so nothing would drain it. The streams that have"
                        + " listeners are " + known + ".");
        awaitDrained(stream);
        return deadLetters(stream);
    }

    /**
     * Waits until the application is drained, which it also is if nothing was sent.
     *
     * @return the dead letters of every stream that has a listener, by the stream's name and then oldest first
     * @throws AssertionError at the timeout, with what is still unfinished
     */
    public List<DeadLetter> drain() {
        awaitDrained(null);
        return listenedStreams().stream()
                .flatMap(stream -> deadLetters(stream).stream())
                .toList();
    }

    /**
     * Appends a stream's delayed messages now, in the order in which they would have been due. {@link #drain(String)}
     * then waits for them like any others.
     *
     * @return how many there were
     * @throws IllegalArgumentException if the application neither listens to the stream nor has sent to it
     */
    public long deliverDelayed(String stream) {
        StreamAdmin admin = starter().getBean(StreamAdmin.class);
        if (!Polling.until(() -> Draining.unsent(beans).isEmpty(), timeout)) {
            throw new AssertionError("Sends were still queued or in the outbox after " + Text.of(timeout) + ".");
        }
        StreamStats stats = admin.stats(stream);
        Assert.isTrue(
                stats.delayed() > 0 || admin.streams().contains(stream),
                () -> "The application has no stream " + Text.quote(stream) + ". It has " + admin.streams() + ".");
        // A handler could otherwise delay a new message to a partition that has yet to have its turn.
        handlers.holdBack(
                () -> new Partitions(stream, stats.partitions()).keys().forEach(this::appendDelayed));
        return stats.delayed();
    }

    private void appendDelayed(String key) {
        Redis redis = starter().getBean(Redis.class);
        new DelayStore(redis, redis.keysOf(key)).releaseAll();
    }

    private void awaitDrained(@Nullable String stream) {
        Draining draining = new Draining(stream, starter(), handlers);
        if (!Polling.until(draining::isComplete, timeout)) {
            throw draining.failure(timeout);
        }
    }

    private List<DeadLetter> deadLetters(String stream) {
        List<DeadLetter> all = new ArrayList<>();
        String next = null;
        do {
            Page<DeadLetter> page = starter()
                    .getBean(StreamAdmin.class)
                    .deadLetters(
                            stream, DeadLetterFilter.all(), Browse.oldest(1000).from(next));
            all.addAll(page.items());
            next = page.next();
        } while (next != null);
        return List.copyOf(all);
    }

    private SortedSet<String> listenedStreams() {
        return starter().getBean(Listeners.class).subscriptions().stream()
                .map(Subscription::stream)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Returns the context's beans, and fails if the starter's are not among them. */
    private BeanFactory starter() {
        Assert.state(
                beans.getBeanProvider(Listeners.class).getIfAvailable() != null,
                "This test's application context has no Reliable Streams. It takes the"
                        + " starter as a dependency, a @SpringBootTest and not a slice, and reliable-streams.enabled"
                        + " left on.");
        return beans;
    }
}
