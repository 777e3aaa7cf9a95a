package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.runtime.Threads;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Runs a listener's periodic tasks, on enough threads that one that waits for Redis delays no other. */
final class Upkeep {

    static final Duration TICK = Duration.ofMillis(100);

    private static final Log log = LogFactory.getLog(Upkeep.class);
    private static final int MOST_THREADS = 64;

    private final Subscription subscription;
    private final Clock clock;
    private final ScheduledExecutorService threads;

    Upkeep(Subscription subscription, Clock clock) {
        this.clock = clock;
        this.subscription = subscription;
        this.threads = new ScheduledThreadPoolExecutor(
                Math.min(4 + 4 * subscription.partitions(), MOST_THREADS),
                Threads.daemons(subscription.id() + "-upkeep"),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    ScheduledExecutorService threads() {
        return threads;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // It ends with the executor.
    void repeat(Runnable task, Duration interval) {
        TaskMonitor monitor = new TaskMonitor(clock, log, "The upkeep of " + subscription.label());
        Runnable guarded = () -> {
            try {
                task.run();
            } catch (RuntimeException | Error unexpected) {
                monitor.failed(unexpected, System.nanoTime());
            }
        };
        threads.scheduleWithFixedDelay(guarded, TICK.toMillis(), interval.toMillis(), MILLISECONDS);
    }

    /** Repeats a task that needs Redis, and reports the failures that won't pass by themselves. */
    void repeat(TaskMonitor monitor, Runnable task, Duration interval) {
        repeat(() -> RedisFailure.reportLasting(monitor, task), interval);
    }

    /** Runs a step of a stop, which other instances make up for if it fails. */
    void unlessRedisIsAway(Runnable step) {
        try {
            step.run();
        } catch (RedisFailure failure) {
            log.debug("Other instances will tidy up after " + subscription.label(), failure);
        }
    }
}
