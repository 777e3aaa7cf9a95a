package io.github.reliablestreams.internal.task;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.runtime.ManualScheduler;
import io.github.reliablestreams.internal.runtime.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoopTest {

    private final ManualScheduler time = new ManualScheduler();
    private final List<Long> stepsAt = new ArrayList<>();
    private LongSupplier step = () -> Loop.IDLE;

    private final Loop loop = new Tasks(time).loop("A task", () -> {
        stepsAt.add(time.wallTime());
        return step.getAsLong();
    });

    @Test
    void theEarliestWakeUpCountsAndOneStepServesThemAll() {
        loop.wakeWithin(ofMillis(50).toNanos());
        loop.wakeWithin(ofMillis(10).toNanos());
        loop.wakeWithin(ofMillis(30).toNanos());

        time.advance(ofSeconds(1));

        assertThat(stepsAt).containsExactly(10L);
        assertThat(time.isIdle()).isTrue();
    }

    @Test
    void aWakeUpDuringAStepIsNotLost() {
        step = () -> {
            if (stepsAt.size() == 1) {
                loop.wake();
            }
            return Loop.IDLE;
        };

        loop.wake();
        time.run();

        assertThat(stepsAt).containsExactly(0L, 0L);
    }

    @Test
    void failuresAreRetriedWithGrowingPausesThatNoWakeUpShortens() {
        step = () -> {
            throw new IllegalStateException("Redis is away");
        };

        for (int millis = 0; millis < 150; millis++) {
            loop.wake();
            time.advance(ofMillis(1));
        }

        assertThat(stepsAt).containsExactly(0L, 20L, 60L, 140L);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void aStepThatFallsDueWhileItIsBeingPlannedRunsOnOneThreadOnly(long nanos) {
        List<Runnable> started = new ArrayList<>();
        Scheduler ticking = new Scheduler() {
            private long now;

            @Override
            public long monotonicTime() {
                return now++;
            }

            @Override
            public long wallTime() {
                return 0;
            }

            @Override
            public void execute(Runnable task) {
                started.add(task);
            }

            @Override
            public Timer after(long delay, Runnable quickTask) {
                return Timer.NONE;
            }
        };
        new Tasks(ticking)
                .loop("A task", () -> {
                    stepsAt.add((long) started.size());
                    return stepsAt.size() == 1 ? nanos : Loop.IDLE;
                })
                .wake();

        started.get(0).run();

        assertThat(stepsAt).as("threads started, at each step on the first").containsOnly(1L);
    }

    @Test
    void aStoppedLoopPlansNothing() {
        step = () -> ofMillis(10).toNanos();
        loop.wake();
        time.advance(ofMillis(15));

        assertThat(loop.stop()).isDone();
        loop.wake();

        assertThat(time.isIdle()).isTrue();
        assertThat(stepsAt).containsExactly(0L, 10L);
    }
}
