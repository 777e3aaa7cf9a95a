package io.github.reliablestreams.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScopedSchedulerTest {

    private final ManualScheduler shared = new ManualScheduler();
    private final ScopedScheduler scope = new ScopedScheduler(shared, 2);
    private final List<String> ran = new ArrayList<>();

    @Test
    void tasksBeyondTheLimitWaitAndThenRun() {
        scope.execute(() -> ran.add("first"));
        scope.execute(() -> ran.add("second"));
        assertThat(scope.hasWaiting()).isFalse();
        scope.execute(() -> ran.add("third"));
        assertThat(scope.hasWaiting()).isTrue();

        shared.run();
        assertThat(ran).containsExactlyInAnyOrder("first", "second", "third");
    }

    @Test
    void aRepeatedTaskOutlivesItsFailures() {
        scope.repeat(Duration.ofSeconds(1), Duration.ofSeconds(3), () -> {
            ran.add("at " + scope.wallTime());
            throw new IllegalStateException("expected");
        });

        shared.advance(Duration.ofSeconds(8));
        assertThat(ran).containsExactly("at 1000", "at 4000", "at 7000");
    }

    @Test
    void closingLeavesNothingPlanned() {
        scope.repeat(Duration.ZERO, Duration.ofSeconds(1), () -> ran.add("repeated"));
        scope.after(1, () -> ran.add("planned"));

        scope.close();
        scope.execute(() -> ran.add("late"));
        scope.after(1, () -> ran.add("late"));

        assertThat(shared.isIdle()).isTrue();
        assertThat(ran).isEmpty();
    }
}
