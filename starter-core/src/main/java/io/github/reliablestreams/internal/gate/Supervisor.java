package io.github.reliablestreams.internal.gate;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Failure;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.gate.Permit.Overrun;
import io.github.reliablestreams.internal.observe.LogBudget;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.runtime.Scheduler;
import io.github.reliablestreams.internal.runtime.ScopedScheduler;
import io.github.reliablestreams.internal.task.Loop;
import io.github.reliablestreams.internal.task.Tasks;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Looks over the gate ten times a second while it has work. It hands back what shouldn't wait any longer, ends
 * attempts at {@code handler-timeout}, and replaces workers that ignore that.
 */
final class Supervisor {

    private static final Log log = LogFactory.getLog(Supervisor.class);

    private static final long INTERVAL = MILLISECONDS.toNanos(100);

    /** How long an entry waits for a worker here while another instance could run it. */
    private static final long LONGEST_WAIT_IF_SHARED = MILLISECONDS.toNanos(750);

    /** How long a decoded message waits for an earlier one, which may have the same idempotency key. */
    private static final long LONGEST_WAIT_FOR_DECODING = MILLISECONDS.toNanos(300);

    /** How long an interrupted handler gets to end before its worker is replaced. */
    private static final long PATIENCE = SECONDS.toNanos(1);

    private static final int LEAST_REPLACEMENTS = 16;

    /** Thousands of asynchronous handlers can time out together. */
    private static final int MOST_CANCELLING_THREADS = 16;

    private final Subscription subscription;
    private final Gate gate;
    private final Places places;
    private final Workers workers;
    private final Work work;
    private final Scheduler scheduler;
    private final Executor cancellations;
    private final long timeoutNanos;
    private final LogBudget stuckLog;
    private final Loop loop;

    Supervisor(Subscription subscription, Gate gate, Places places, Workers workers, Work work, Tasks tasks) {
        this.subscription = subscription;
        this.gate = gate;
        this.places = places;
        this.workers = workers;
        this.work = work;
        this.scheduler = tasks.scheduler();
        this.cancellations = new ScopedScheduler(scheduler, MOST_CANCELLING_THREADS);
        this.timeoutNanos = subscription.settings().handlerTimeout().toNanos();
        this.stuckLog = new LogBudget(scheduler, log, "stuck handlers of " + subscription.label());
        this.loop = tasks.loop("Supervising the workers of " + subscription.label(), this::look);
    }

    void watch() {
        loop.wakeWithin(INTERVAL);
    }

    void watchNow() {
        loop.wake();
    }

    long abandonHandlers(StopCause cause) {
        List<Permit> running = end(permit -> permit.hasPlace);
        for (Permit permit : running) {
            if (cause.isHandlerOn(permit.thread)) {
                // Left unsettled, its entries count a crash.
                permit.deliveries().forEach(delivery -> delivery.observation().end(null, null));
            } else {
                workers.settle(permit, Outcome.HANDED_BACK);
            }
            interrupt(permit);
        }
        return running.size();
    }

    int stuckWorkers() {
        return count(permit -> permit.overrun == Overrun.STUCK);
    }

    boolean isWorker(Thread thread) {
        return count(permit -> permit.thread == thread) > 0;
    }

    private long look() {
        long now = scheduler.monotonicTime();
        handBackWhatWaitsInVain(now);
        end(permit -> permit.hasPlace && now - permit.placedAt >= timeoutNanos).forEach(this::timeOut);
        synchronized (gate) {
            for (Permit permit : places.permits()) {
                boolean interrupted = permit.overrun == Overrun.INTERRUPTED || permit.overrun == Overrun.STUCK;
                if (interrupted && now - permit.placedAt - timeoutNanos >= PATIENCE) {
                    replace(permit);
                } else if (!permit.hasPlace
                        && now - permit.placedAt - permit.earlierNanos > LONGEST_WAIT_FOR_DECODING) {
                    workers.stopWaitingForDecoding(now - LONGEST_WAIT_FOR_DECODING);
                }
            }
            if (!gate.isClosed()) {
                gate.changed();
            }
            return places.isEmpty() ? Loop.IDLE : INTERVAL;
        }
    }

    private void handBackWhatWaitsInVain(long now) {
        List<Delivery> unstarted;
        List<Permit> halfway;
        synchronized (gate) {
            unstarted = places.removeWaiting(delivery -> waitsInVain(delivery, now, 0));
            halfway = end(permit -> !permit.hasPlace
                    && permit.deliveries().stream()
                            .anyMatch(delivery -> waitsInVain(delivery, now, permit.earlierNanos)));
            if (!unstarted.isEmpty() || !halfway.isEmpty()) {
                places.forgetPace();
            }
        }
        halfway.forEach(permit -> workers.settle(permit, Outcome.HANDED_BACK));
        unstarted.forEach(delivery -> delivery.settle(Outcome.HANDED_BACK, 0));
    }

    private boolean waitsInVain(Delivery delivery, long now, long decodingNanos) {
        return !workers.mayStart(delivery, now, decodingNanos)
                || (places.allAreTaken()
                        && now - delivery.receivedAt() - decodingNanos > LONGEST_WAIT_IF_SHARED
                        && delivery.origin().isShared());
    }

    /** The failure's stack trace shows where the handler is. */
    private void timeOut(Permit permit) {
        String reason = "The handler was still running after its handler-timeout of "
                + Text.of(subscription.settings().handlerTimeout());
        TimeoutException where = new TimeoutException(reason);
        Thread thread = permit.thread;
        where.setStackTrace(thread == null ? new StackTraceElement[0] : thread.getStackTrace());
        workers.settle(permit, work.failed(permit.deliveries(), new Failure(Failure.Kind.TIMEOUT, reason, where)));
        interrupt(permit);
    }

    private void interrupt(Permit permit) {
        synchronized (gate) {
            Thread thread = permit.thread;
            if (thread != null) {
                permit.overrun = Overrun.INTERRUPTED;
                thread.interrupt();
            }
        }
        CompletableFuture<?> future = permit.handlersFuture;
        if (future != null) {
            // Cancelling runs the application's callbacks.
            cancellations.execute(() -> future.cancel(true));
        }
    }

    private void replace(Permit permit) {
        boolean firstTry = permit.overrun == Overrun.INTERRUPTED;
        boolean allowed = places.replaced() < Math.max(subscription.settings().concurrency(), LEAST_REPLACEMENTS);
        if (allowed) {
            places.replace(permit);
            gate.changed();
        } else {
            permit.overrun = Overrun.STUCK;
        }
        if (firstTry && stuckLog.allows()) {
            String line = "A handler of " + subscription.label() + " ignored the interrupt at handler-timeout and still"
                    + " occupies thread '" + requireNonNull(permit.thread).getName() + "'. "
                    + (allowed ? "A new worker takes its place." : "Too many do, so it is not replaced.")
                    + " Give its blocking calls timeouts of their own.";
            // An appender may be slow, and the gate is locked.
            scheduler.execute(() -> log.error(line));
        }
    }

    /** Ends the permits that match and have not ended, and returns those. */
    private List<Permit> end(Predicate<Permit> which) {
        synchronized (gate) {
            return places.permits().stream().filter(which).filter(Permit::end).toList();
        }
    }

    private int count(Predicate<Permit> which) {
        synchronized (gate) {
            return (int) places.permits().stream().filter(which).count();
        }
    }
}
