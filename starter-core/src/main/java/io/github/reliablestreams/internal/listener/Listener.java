package io.github.reliablestreams.internal.listener;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.attempt.Attempt;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.delivery.DeliveryReport;
import io.github.reliablestreams.internal.delivery.Idempotency;
import io.github.reliablestreams.internal.delivery.ListenerContext;
import io.github.reliablestreams.internal.delivery.Outages;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.entry.Partitions;
import io.github.reliablestreams.internal.feed.BroadcastFeed;
import io.github.reliablestreams.internal.feed.Feed;
import io.github.reliablestreams.internal.feed.UnorderedFeed;
import io.github.reliablestreams.internal.gate.Gate;
import io.github.reliablestreams.internal.gate.RateLimiter;
import io.github.reliablestreams.internal.gate.StopCause;
import io.github.reliablestreams.internal.order.Assignment;
import io.github.reliablestreams.internal.order.OrderedFeed;
import io.github.reliablestreams.internal.runtime.Scheduler;
import io.github.reliablestreams.internal.store.ConsumerName;
import io.github.reliablestreams.internal.store.FailureStore;
import io.github.reliablestreams.internal.store.PartitionRecord;
import io.github.reliablestreams.internal.store.Redis;
import io.github.reliablestreams.internal.task.Tasks;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/** One listener from one start to its stop. It joins a feed for each partition to the gate and attempt that they share. */
public final class Listener {

    private static final Log log = LogFactory.getLog(Listener.class);

    /** The time after {@code shutdown-timeout} in which the last outcomes are written. */
    private static final long LAST_WRITES = SECONDS.toNanos(2);

    private final Subscription subscription;
    private final Tasks tasks;
    private final Gate gate;
    private final ListenerContext context;
    private final @Nullable Assignment assignment;
    private final List<Feed> feeds = new ArrayList<>();
    private final List<CompletableFuture<?>> triedToJoin = new ArrayList<>();

    /** Creates a listener that may hold entries of so many bytes. */
    public Listener(Engine engine, Subscription subscription, long mostBytes) {
        Redis redis = engine.redis();
        String stream = subscription.stream();
        this.subscription = subscription;
        this.tasks = new Tasks(redis.scheduler());
        this.context = new ListenerContext(
                subscription,
                ConsumerName.unique(subscription.settings().lease()),
                mostBytes,
                redis,
                engine.sender(),
                new PartitionRecord(redis, stream, subscription.partitions()),
                new Idempotency(subscription, redis, tasks, this::whileWorkersWait),
                new Outages(subscription, new FailureStore(redis, stream, subscription.group()), tasks),
                new DeliveryReport(subscription, engine.meters(), redis.scheduler()),
                tasks);

        // A rate limit holds across partitions, so its record is kept under the stream's own name.
        RateLimiter rate = new RateLimiter(subscription, context.groupOn(stream)::bookTurn, tasks);
        Executor workerThreads = engine.virtualThreads() ? new VirtualThreadTaskExecutor() : tasks.scheduler();
        this.gate = new Gate(subscription, mostBytes, new Attempt(context), rate, workerThreads, tasks);
        this.assignment = subscription.mode() == Subscription.Mode.ORDERED
                ? new Assignment(context, gate, () -> feeds.forEach(Feed::wake))
                : null;
        for (String key : new Partitions(stream, subscription.partitions()).keys()) {
            feeds.add(newFeed(key, feeds.size()));
        }
    }

    /** Waits until each feed has joined its stream or has failed to, but not past a time on the scheduler's clock. */
    public void awaitFirstAttempt(long deadline) throws InterruptedException {
        try {
            within(deadline - tasks.scheduler().monotonicTime(), allOf(triedToJoin.stream()))
                    .get();
        } catch (ExecutionException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    public boolean isRunningCurrentThread() {
        return gate.isWorker(Thread.currentThread());
    }

    public boolean isBehindOnBroadcasts() {
        return feeds.stream().anyMatch(feed -> feed instanceof BroadcastFeed broadcast && !broadcast.isAtEnd())
                || !gate.isEmpty();
    }

    /** Returns why it can't read or can't make progress. */
    public Optional<String> problem() {
        int stuck = gate.stuckWorkers();
        return stuck == 0
                ? tasks.problem()
                : Optional.of("Too many handlers of " + subscription.label() + " have ignored the interrupt at"
                        + " handler-timeout, so " + stuck + " of its workers can't be replaced");
    }

    /** Begins a graceful stop. The result completes on time even if Redis or a handler hangs. */
    public CompletableFuture<Void> stop() {
        Scheduler threads = tasks.scheduler();
        long timeout = subscription.settings().shutdownTimeout().toNanos();
        StopCause cause = new StopCause(Thread.currentThread());

        CompletableFuture<?> fetchingEnded = allOf(feeds.stream()
                .map(feed -> feed.stopFetching().thenRunAsync(unlessRedisIsAway(feed::handBackUnseen), threads)));
        CompletableFuture<?> handlersEnded =
                within(timeout, gate.close()).thenRunAsync(() -> abandonHandlers(cause), threads);
        CompletableFuture<?> partitionsPassedOn = CompletableFuture.runAsync(
                unlessRedisIsAway(assignment == null ? () -> {} : assignment::leave), threads);
        CompletableFuture<?> left = allOf(Stream.of(fetchingEnded, handlersEnded, partitionsPassedOn))
                .thenCompose(all -> gate.whenEmpty())
                .thenRunAsync(unlessRedisIsAway(() -> feeds.forEach(Feed::leave)), threads);
        return within(timeout + LAST_WRITES, left).thenRunAsync(this::release, threads);
    }

    /** Starts the listener, which joins its group in the background. */
    public void start() {
        feeds.forEach(feed -> triedToJoin.add(feed.start()));
        if (assignment != null) {
            assignment.start();
        }
        context.idempotency().start();
        if (subscription.lettersOf() != null) {
            FailingGroupCheck.runSoon(context, subscription.lettersOf());
        }
        // With one partition, the senders' own check is the one that matters.
        long interval = SECONDS.toNanos(subscription.partitions() > 1 ? 20 : 60);
        tasks.routine("Checking the partitions for " + subscription.label(), () -> {
                    context.partitionRecord().check();
                    return interval;
                })
                .wakeWithin(ThreadLocalRandom.current().nextLong(interval));
    }

    private Feed newFeed(String key, int partition) {
        Assignment shares = assignment;
        if (shares != null) {
            return new OrderedFeed(context, gate, key, () -> shares.includes(partition));
        }
        return subscription.isBroadcast()
                ? new BroadcastFeed(context, gate, key)
                : new UnorderedFeed(context, gate, key);
    }

    private void whileWorkersWait(Runnable task) {
        gate.whileWorkersWait(task);
    }

    private void abandonHandlers(StopCause cause) {
        long abandoned = gate.abandonHandlers(cause);
        if (abandoned > 0) {
            log.warn("Interrupted " + abandoned + " of the handlers of " + subscription.label()
                    + " at its shutdown-timeout."
                    + (subscription.isBroadcast()
                            ? ""
                            : " Their messages go to the next instance at no cost in attempts."));
        }
    }

    private void release() {
        tasks.stop();
        long unwritten = gate.held();
        if (unwritten > 0 && !subscription.isBroadcast()) {
            log.warn("Stopped " + subscription.label() + " with " + unwritten + " results that could not be"
                    + " written to Redis. Those messages stay pending and will be delivered again.");
        }
    }

    /** Wraps a step of a stop, which other instances make up for if it fails. */
    private Runnable unlessRedisIsAway(Runnable step) {
        return () -> {
            try {
                step.run();
            } catch (RedisFailure failure) {
                log.debug("Other instances will tidy up after " + subscription.label(), failure);
            }
        };
    }

    /** Returns a future that completes when another has, or else when the time is up. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callbacks can't fail.
    private CompletableFuture<?> within(long nanos, CompletableFuture<?> future) {
        CompletableFuture<Boolean> either = new CompletableFuture<>();
        Scheduler.Timer timer = tasks.scheduler().after(nanos, () -> either.complete(false));
        future.whenComplete((result, failure) -> either.complete(true));
        either.thenRun(timer::cancel);
        return either;
    }

    private static CompletableFuture<?> allOf(Stream<? extends CompletableFuture<?>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
    }
}
