package io.github.reliablestreams.internal.runtime;

import io.micrometer.core.instrument.Clock;
import java.util.concurrent.Executor;

/** Tells the time and runs tasks. It is the library's only clock, so a test can replace it and wait for nothing. */
public interface Scheduler extends Clock, Executor {

    /** Runs a task now, on a thread that it may block. */
    @Override
    void execute(Runnable task);

    /** Runs a task after a delay. All such tasks share one thread, so one that may block has to {@link #execute}. */
    Timer after(long nanos, Runnable quickTask);

    /** A task that waits for its time. */
    interface Timer {

        Timer NONE = () -> {};

        /** Does nothing once the task has started. */
        void cancel();
    }
}
