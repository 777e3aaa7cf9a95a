package io.github.reliablestreams.internal.task;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.runtime.Scheduler;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/**
 * A background task that has a thread only while it works. Each run is one step, which says when the next is due, and
 * steps never overlap. After a step that throws, the next waits for a pause that no wake-up shortens.
 */
public final class Loop {

    /** What a step returns when there is nothing to do until the loop is woken. */
    public static final long IDLE = Long.MAX_VALUE;

    private static final long PAUSE_WITHOUT_A_THREAD = MILLISECONDS.toNanos(100);

    private final Scheduler scheduler;
    private final LongSupplier step;
    private final TaskMonitor monitor;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    private boolean running;
    private volatile boolean stopped;
    private boolean planned;
    private long plannedAt;
    private long pausedUntil;
    private Scheduler.Timer timer = Scheduler.Timer.NONE;

    /**
     * Creates a loop that is idle.
     *
     * @param monitor is told of failures. The step tells it of successes, since not every step tries anything.
     * @param step returns the nanoseconds until it should run again
     */
    public Loop(Scheduler scheduler, TaskMonitor monitor, LongSupplier step) {
        this.scheduler = scheduler;
        this.monitor = monitor;
        this.step = step;
        this.pausedUntil = scheduler.monotonicTime();
    }

    /** Has a step begin after this call. */
    public void wake() {
        wakeWithin(0);
    }

    /** Has a step begin after this call, and within so many nanoseconds. */
    public synchronized void wakeWithin(long nanos) {
        if (plan(nanos) && !running) {
            launch();
        }
    }

    /** Lets no more steps begin. The result completes once the step in progress has ended. */
    public CompletableFuture<?> stop() {
        boolean idle;
        synchronized (this) {
            stopped = true;
            timer.cancel();
            idle = !running;
        }
        if (idle) {
            ended.complete(true);
        }
        return ended;
    }

    /** Tells whether the next step is now earlier than it was. */
    private boolean plan(long nanos) {
        if (stopped || nanos == IDLE) {
            return false;
        }
        long now = scheduler.monotonicTime();
        long at = now + Math.max(nanos, pausedUntil - now);
        if (planned && plannedAt - at <= 0) {
            return false;
        }
        planned = true;
        plannedAt = at;
        return true;
    }

    private synchronized void launch() {
        if (running || stopped || !planned) {
            return;
        }
        timer.cancel();
        long wait = plannedAt - scheduler.monotonicTime();
        if (wait > 0) {
            timer = scheduler.after(wait, this::launch);
            return;
        }
        try {
            scheduler.execute(this::run);
            planned = false;
            running = true;
        } catch (OutOfMemoryError noThread) {
            timer = scheduler.after(PAUSE_WITHOUT_A_THREAD, this::launch);
        }
    }

    private void run() {
        boolean again = true;
        while (again) {
            long startedAt = scheduler.monotonicTime();
            try {
                again = continueIn(step.getAsLong());
            } catch (RuntimeException | Error failure) {
                again = continueAfterPause(stopped ? 0 : monitor.failed(failure, startedAt));
            }
        }
        if (hasEnded()) {
            ended.complete(true);
        }
    }

    private synchronized boolean continueAfterPause(long nanos) {
        pausedUntil = scheduler.monotonicTime() + nanos;
        planned = false;
        return continueIn(nanos);
    }

    /** Tells whether the next step is due now, and so follows on this thread. */
    private synchronized boolean continueIn(long nanos) {
        plan(nanos);
        if (planned && !stopped && plannedAt - scheduler.monotonicTime() <= 0) {
            planned = false;
            return true;
        }
        running = false;
        launch();
        return false;
    }

    private synchronized boolean hasEnded() {
        return stopped && !running;
    }
}
