package io.github.reliablestreams.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.springframework.scheduling.support.TaskUtils;

/** One timer thread, and as many others as have work. An idle thread soon ends, so there is nothing to shut down. */
public final class SharedThreads implements Scheduler {

    private static final long IDLE_SECONDS = 2;

    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, Threads.daemons("timer"));

    /** Unbounded, so that tasks that wait for a silent server never delay those of a healthy one. */
    private final Executor pool = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, IDLE_SECONDS, SECONDS, new SynchronousQueue<>(), Threads.daemons("shared"));

    public SharedThreads() {
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(IDLE_SECONDS, SECONDS);
        timer.allowCoreThreadTimeOut(true);
    }

    @Override
    public long wallTime() {
        return System.currentTimeMillis();
    }

    @Override
    public long monotonicTime() {
        return System.nanoTime();
    }

    @Override
    public void execute(Runnable task) {
        pool.execute(task);
    }

    @Override
    public Timer after(long nanos, Runnable quickTask) {
        Future<?> planned =
                timer.schedule(TaskUtils.decorateTaskWithErrorHandler(quickTask, null, true), nanos, NANOSECONDS);
        return () -> planned.cancel(false);
    }
}
