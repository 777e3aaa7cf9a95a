package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.entry.Partitions;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.runtime.Threads;
import io.github.reliablestreams.internal.send.DelayTimer;
import io.github.reliablestreams.internal.send.Sender;
import io.github.reliablestreams.internal.store.DelayStore;
import io.github.reliablestreams.internal.store.IdempotencyStore;
import io.github.reliablestreams.internal.store.Redis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** One listener from one start to its stop: a feed for each partition, and the workers that they share. */
public final class Listener {

    /** The time after {@code shutdown-timeout} in which the last results are written. */
    private static final Duration LAST_WRITES = Duration.ofSeconds(2);

    private static final Log log = LogFactory.getLog(Listener.class);

    /** Under a second, so that a delayed message whose sender has gone is still on time. */
    private static final Duration DELAY_INTERVAL = Duration.ofMillis(900);

    private static final Duration PARTITIONS_INTERVAL = Duration.ofSeconds(5);

    private final Subscription subscription;
    private final Parts parts;
    private final Upkeep upkeep;
    private final List<DelayTimer> delayTimers = new CopyOnWriteArrayList<>();
    private final Throttle throttle;
    private final Workers workers;
    private final Dispatcher dispatcher;
    private final @Nullable Assignment assignment;
    private final List<Feed> feeds = new ArrayList<>();
    private final List<Intake> intakes;

    Listener(
            Subscription subscription,
            Redis redis,
            Sender sender,
            Meters meters,
            ThreadFactory workerThreads,
            long mostBytes) {
        this.subscription = subscription;
        this.parts = Parts.of(subscription, redis, sender, meters, mostBytes);
        this.upkeep = new Upkeep(subscription, parts.redis().scheduler());
        this.throttle = new Throttle(parts);
        this.workers = new Workers(parts, workerThreads, throttle);
        this.dispatcher = new Dispatcher(parts);
        Assignment shares = subscription.mode() == Subscription.Mode.ORDERED ? new Assignment(parts, workers) : null;
        this.assignment = shares;
        for (String key : new Partitions(subscription.stream(), subscription.partitions()).keys()) {
            int partition = feeds.size();
            if (shares != null) {
                feeds.add(new OrderedFeed(parts, key, () -> shares.includes(partition), dispatcher));
            } else {
                feeds.add(subscription.isBroadcast() ? new BroadcastFeed(parts, key) : new UnorderedFeed(parts, key));
            }
        }
        this.intakes =
                feeds.stream().map(feed -> new Intake(parts, feed, dispatcher)).toList();
    }

    void start() {
        workers.start();
        intakes.forEach(Intake::start);
        upkeep.repeat(workers::supervise, Upkeep.TICK);
        if (assignment != null) {
            assignment.start(upkeep);
        }
        for (Feed feed : feeds) {
            feed.start(upkeep);
            DelayStore delayed = parts.store(feed.key()).delayed();
            DelayTimer delays = new DelayTimer(
                    feed.key(),
                    delayed,
                    parts.redis().scheduler(),
                    parts.report().lostWhileDelayed(),
                    parts.monitors());
            upkeep.repeat(delays::look, DELAY_INTERVAL);
            delayTimers.add(delays);
        }
        TaskMonitor partitions = parts.watch(log, "Checking the partitions", subscription.stream());
        upkeep.repeat(partitions, parts.partitionRecord()::check, PARTITIONS_INTERVAL);
        if (subscription.hasIdempotencyKeys()) {
            TaskMonitor tidying = new TaskMonitor(
                    parts.redis().scheduler(), log, "Tidying idempotency keys for " + subscription.label());
            upkeep.repeat(tidying, parts.idempotency()::tidy, IdempotencyStore.TIDY_INTERVAL);
        }
    }

    public void awaitFirstAttempt(long deadline) throws InterruptedException {
        for (Intake intake : intakes) {
            intake.awaitFirstAttempt(deadline);
        }
    }

    public boolean isRunningCurrentThread() {
        return workers.includeCurrentThread();
    }

    public boolean isBehindOnBroadcasts() {
        return feeds.stream().anyMatch(feed -> feed instanceof BroadcastFeed broadcast && !broadcast.isCaughtUp());
    }

    /** Returns why it can't read or can't make progress. */
    public Optional<String> problem() {
        return parts.monitors()
                .firstLasting()
                .or(workers::problem)
                .or(dispatcher::problem)
                .or(() -> intakes.stream()
                        .flatMap(intake -> intake.problem().stream())
                        .findFirst());
    }

    /** Begins a graceful stop. The result completes on time even if Redis or a handler hangs. */
    public CompletableFuture<Void> stop() {
        Duration timeout = subscription.settings().shutdownTimeout();
        long deadline = System.nanoTime() + timeout.toNanos();
        StopCause cause = new StopCause(Thread.currentThread());
        intakes.forEach(Intake::stop);
        dispatcher.close();
        parts.holdings().close();
        throttle.close();
        CompletableFuture<Void> done = new CompletableFuture<>();
        Threads.daemons(subscription.id() + "-stop")
                .newThread(() -> {
                    try {
                        finish(deadline, cause);
                    } catch (InterruptedException interrupt) {
                        Thread.currentThread().interrupt();
                    } finally {
                        done.complete(null);
                    }
                })
                .start();
        return done.orTimeout(timeout.plus(LAST_WRITES).toMillis(), MILLISECONDS)
                .handle((finished, late) -> release());
    }

    private void finish(long deadline, StopCause cause) throws InterruptedException {
        CountDownLatch passedOn = new CountDownLatch(1);
        // On other threads, so that a silent Redis can't keep the handlers running past the deadline.
        upkeep.threads().execute(() -> {
            if (assignment != null) {
                upkeep.unlessRedisIsAway(assignment::leave);
            }
            passedOn.countDown();
        });
        for (int i = 0; i < feeds.size(); i++) {
            Feed feed = feeds.get(i);
            if (intakes.get(i).awaitEnd(deadline)) {
                upkeep.threads().execute(() -> upkeep.unlessRedisIsAway(feed::handBackUnseen));
            }
        }
        parts.queue().awaitIdle(deadline);
        long abandoned = workers.abandon(cause);
        if (abandoned > 0) {
            log.warn("Interrupted " + abandoned + " of the handlers of " + subscription.label()
                    + " at its shutdown-timeout."
                    + (subscription.isBroadcast()
                            ? ""
                            : " Their messages go to the next instance at no cost in attempts."));
        }
        parts.holdings().awaitEmpty(deadline + LAST_WRITES.toNanos());
        passedOn.await(deadline + LAST_WRITES.toNanos() - System.nanoTime(), NANOSECONDS);
        upkeep.unlessRedisIsAway(() -> feeds.forEach(Feed::leave));
    }

    private @Nullable Void release() {
        delayTimers.forEach(DelayTimer::close);
        upkeep.threads().shutdownNow();
        parts.writers().shutdownNow();
        feeds.forEach(Feed::close);
        int unwritten = parts.holdings().size();
        if (unwritten > 0 && !subscription.isBroadcast()) {
            log.warn("Stopped " + subscription.label() + " with " + unwritten + " results that could not be"
                    + " written to Redis. Those messages stay pending and will be delivered again.");
        }
        return null;
    }
}
