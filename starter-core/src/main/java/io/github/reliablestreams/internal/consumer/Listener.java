package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.delivery.DeliveryPath;
import io.github.reliablestreams.internal.delivery.DeliveryReport;
import io.github.reliablestreams.internal.delivery.Settler;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.observe.Outage;
import io.github.reliablestreams.internal.observe.Threads;
import io.github.reliablestreams.internal.redis.ConsumerName;
import io.github.reliablestreams.internal.redis.GroupStore;
import io.github.reliablestreams.internal.redis.Redis;
import io.github.reliablestreams.internal.redis.RedisFailure;
import io.github.reliablestreams.internal.send.DelayTimer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** One listener from one start to its stop, as one consumer of its group. */
final class Listener {

    /** The time after {@code shutdown-timeout} in which the last results are written. */
    private static final Duration LAST_WRITES = Duration.ofSeconds(2);

    private static final Log log = LogFactory.getLog(Listener.class);
    private static final Duration TICK = Duration.ofMillis(100);

    /** Under a second, so that a delayed message whose sender has gone is still on time. */
    private static final Duration DELAY_INTERVAL = Duration.ofMillis(900);

    private final Subscription subscription;
    private final Holdings holdings;
    private final WorkQueue queue;
    private final ExecutorService writers;
    private final Throttle throttle;
    private final Workers workers;
    private final Membership membership;
    private final Fetcher fetcher;
    private final Intake intake;
    private final ReadLoop loop;
    private final Leases leases;
    private final Reclaimer reclaimer;
    private final DelayTimer delays;

    /** A thread for each periodic task, so that one that waits for Redis delays no other. */
    private final ScheduledExecutorService upkeep;

    Listener(Subscription subscription, Redis redis, Meters meters, ThreadFactory workerThreads, long mostBytes) {
        ListenerSettings settings = subscription.settings();
        String consumer = ConsumerName.unique(settings.lease());
        GroupStore store = new GroupStore(redis, subscription.stream(), subscription.group(), consumer);
        DeliveryReport report = new DeliveryReport(subscription, meters);
        DueClock clock = new DueClock();
        this.subscription = subscription;
        this.holdings = new Holdings(mostBytes, (long) settings.concurrency() * subscription.batchSize());
        this.queue = new WorkQueue(settings.concurrency(), subscription.batchSize());
        this.writers = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                60,
                SECONDS,
                new SynchronousQueue<>(),
                Threads.daemons(subscription.id() + "-results"),
                new ThreadPoolExecutor.DiscardPolicy());
        Settler settler = new Settler(subscription, store, report, writers, holdings::remove, clock::dueIn);
        DeliveryPath path = new DeliveryPath(subscription, store, settler);
        this.throttle = new Throttle(subscription, store);
        this.workers = new Workers(subscription, workerThreads, queue, path, holdings, throttle);
        this.membership = new Membership(subscription, store, holdings, clock, report);
        this.fetcher = new Fetcher(settings, store.reader(), membership, queue, holdings, clock, report);
        this.intake = new Intake(subscription, membership, fetcher, path, queue, holdings, writers);
        this.loop = new ReadLoop(subscription, consumer, intake);
        this.leases = new Leases(subscription, store, holdings, report);
        this.reclaimer = new Reclaimer(subscription, store, membership, clock);
        this.upkeep = new ScheduledThreadPoolExecutor(
                5, Threads.daemons(subscription.id() + "-upkeep"), new ThreadPoolExecutor.DiscardPolicy());
        this.delays = new DelayTimer(subscription.stream(), store.delayed(), upkeep);
    }

    void start() {
        workers.start();
        loop.start();
        repeat(workers::supervise, TICK);
        repeat(leases::renewIfDue, TICK);
        repeat(reclaimer::run, Reclaimer.INTERVAL);
        repeat(delays::look, DELAY_INTERVAL);
    }

    void awaitFirstAttempt(long deadline) throws InterruptedException {
        intake.awaitFirstAttempt(deadline);
    }

    boolean isRunningCurrentThread() {
        return workers.includeCurrentThread();
    }

    /** Begins a graceful stop. The result completes on time even if Redis or a handler hangs. */
    CompletableFuture<Void> stop() {
        Duration timeout = subscription.settings().shutdownTimeout();
        long deadline = System.nanoTime() + timeout.toNanos();
        loop.stop();
        intake.stop();
        throttle.close();
        CompletableFuture<Void> done = new CompletableFuture<>();
        Threads.daemons(subscription.id() + "-stop")
                .newThread(() -> {
                    try {
                        finish(deadline);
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

    private void finish(long deadline) throws InterruptedException {
        if (loop.awaitEnd(deadline) && membership.hasJoined()) {
            // On another thread, so that a silent Redis can't keep the handlers running past the deadline.
            upkeep.execute(() -> unlessRedisIsAway(() -> membership.handBackUnseen(0)));
        }
        queue.awaitIdle(deadline);
        long abandoned = workers.abandon();
        if (abandoned > 0) {
            log.warn("Interrupted " + abandoned + " of the handlers of " + subscription.label()
                    + " at its shutdown-timeout. Their messages go to the next instance at no cost in attempts.");
        }
        holdings.awaitEmpty(deadline + LAST_WRITES.toNanos());
        unlessRedisIsAway(membership::leave);
    }

    private @Nullable Void release() {
        upkeep.shutdownNow();
        writers.shutdownNow();
        fetcher.release();
        if (holdings.size() > 0) {
            log.warn("Stopped " + subscription.label() + " with " + holdings.size() + " results that could not be"
                    + " written to Redis. Those messages stay pending and will be delivered again.");
        }
        return null;
    }

    private void unlessRedisIsAway(Runnable step) {
        try {
            step.run();
        } catch (RedisFailure failure) {
            log.debug("Other instances will tidy up after " + subscription.label(), failure);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the executor.
    private void repeat(Runnable task, Duration interval) {
        Outage outage = new Outage(log, "The upkeep of " + subscription.label());
        Runnable guarded = () -> {
            try {
                task.run();
            } catch (RuntimeException | Error unexpected) {
                outage.failed(unexpected, System.nanoTime());
            }
        };
        upkeep.scheduleWithFixedDelay(guarded, TICK.toMillis(), interval.toMillis(), MILLISECONDS);
    }
}
