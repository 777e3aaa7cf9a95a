package io.github.reliablestreams.internal.task;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.runtime.ManualScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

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
