package io.github.reliablestreams.listening;

import io.github.reliablestreams.internal.runtime.Scheduler;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** Lets a test stop the clock by which an application measures durations. It goes on from where it stopped. */
final class StoppableClock implements BeanPostProcessor {

    private boolean stopped;
    private long time = System.nanoTime();
    private long readAt = time;

    synchronized void setStopped(boolean stopped) {
        this.stopped = stopped;
    }

    private synchronized long now() {
        long real = System.nanoTime();
        time += stopped ? 0 : real - readAt;
        readAt = real;
        return time;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        return bean instanceof Scheduler real ? new OnThisClock(real, this) : bean;
    }

    private record OnThisClock(Scheduler real, StoppableClock clock) implements Scheduler {

        @Override
        public long wallTime() {
            return real.wallTime();
        }

        @Override
        public long monotonicTime() {
            return clock.now();
        }

        @Override
        public void execute(Runnable task) {
            real.execute(task);
        }

        @Override
        public Timer after(long nanos, Runnable quickTask) {
            return real.after(nanos, quickTask);
        }
    }
}
