package io.github.reliablestreams.internal.runtime;

import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/** A clock that moves only when a test says so, and that runs each task on the test's thread when its time comes. */
public final class ManualScheduler implements Scheduler {

    private final Queue<Planned> planned =
            new PriorityQueue<>(Comparator.comparingLong(Planned::at).thenComparingLong(Planned::number));

    private long now;
    private long tasks;

    /** Runs the tasks that are due now, and those that they start. */
    public void run() {
        advance(Duration.ZERO);
    }

    public void advance(Duration time) {
        long end = now + time.toNanos();
        while (!planned.isEmpty() && planned.element().at() <= end) {
            Planned next = planned.remove();
            now = Math.max(now, next.at());
            next.task().run();
        }
        now = Math.max(now, end);
    }

    /** Tells whether no task is planned. */
    public boolean isIdle() {
        return planned.isEmpty();
    }

    @Override
    public long wallTime() {
        return now / 1_000_000;
    }

    @Override
    public long monotonicTime() {
        return now;
    }

    @Override
    public void execute(Runnable task) {
        after(0, task);
    }

    @Override
    public Timer after(long nanos, Runnable quickTask) {
        Planned task = new Planned(now + nanos, tasks++, quickTask);
        planned.add(task);
        return () -> planned.remove(task);
    }

    private record Planned(long at, long number, Runnable task) {}
}
