package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The reading thread of one feed: it fetches, dispatches, and backs off after a failure. */
final class Intake implements ReadLoop.Source {

    private static final Log log = LogFactory.getLog(Intake.class);

    /** Longer than any one fetch is allowed to take. */
    static final long LONGEST_SILENCE = SECONDS.toNanos(90);

    private final String label;
    private final Feed feed;
    private final Dispatcher dispatcher;
    private final TaskMonitor monitor;
    private final ReadLoop loop;
    private final CountDownLatch triedToJoin = new CountDownLatch(1);
    private final CountDownLatch stopped = new CountDownLatch(1);

    private volatile long attemptStartedAt = System.nanoTime();

    Intake(Parts parts, Feed feed, Dispatcher dispatcher) {
        this.label = parts.subscription().label(feed.key());
        this.feed = feed;
        this.dispatcher = dispatcher;
        this.monitor = parts.watch(log, "Reading", feed.key());
        this.loop = new ReadLoop(parts.subscription(), parts.consumer(), this);
    }

    void start() {
        loop.start();
    }

    @Override
    public List<Delivery> fetch() throws InterruptedException {
        attemptStartedAt = System.nanoTime();
        feed.join();
        triedToJoin.countDown();
        List<Delivery> fetched = feed.fetch();
        monitor.succeeded();
        return fetched;
    }

    @Override
    public void dispatch(List<Delivery> deliveries) {
        dispatcher.dispatch(deliveries);
    }

    @Override
    public void failed(Throwable failure) {
        triedToJoin.countDown();
        feed.doubt();
        try {
            if (stopped.getCount() > 0) {
                stopped.await(monitor.failed(failure, attemptStartedAt), NANOSECONDS);
            }
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    /** Waits until the feed has joined, or its first attempt has failed. */
    void awaitFirstAttempt(long deadline) throws InterruptedException {
        triedToJoin.await(deadline - System.nanoTime(), NANOSECONDS);
    }

    Optional<String> problem() {
        long silence = System.nanoTime() - attemptStartedAt;
        return silence < LONGEST_SILENCE
                ? Optional.empty()
                : Optional.of("The reading thread of " + label + " has been stuck for " + NANOSECONDS.toSeconds(silence)
                        + " s. A thread dump shows where.");
    }

    /** Ends the fetch in progress, and the loop. */
    void stop() {
        loop.stop();
        stopped.countDown();
        feed.interrupt();
    }

    /** Waits for the loop to end, and tells whether it has. */
    boolean awaitEnd(long deadline) throws InterruptedException {
        return loop.awaitEnd(deadline);
    }
}
