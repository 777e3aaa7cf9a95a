package io.github.reliablestreams.internal.task;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.runtime.ManualScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A write that runs the scheduler stands for one that is in flight meanwhile. */
class BatcherTest {

    private final ManualScheduler time = new ManualScheduler();
    private final Tasks tasks = new Tasks(time);

    /** The first item of each write, in the order in which the writes ended. */
    private final List<Integer> ended = new ArrayList<>();

    private Consumer<Integer> duringWriteOf = first -> {};

    @Test
    void anItemWaitsForTheWriteInFlight() {
        addEachDuringTheWriteOfTheLast(batcher(false), 3);

        assertThat(ended).containsExactly(0, 1, 2);
    }

    @Test
    void anUrgentItemGoesOutBesideUpToThreeWrites() {
        addEachDuringTheWriteOfTheLast(batcher(true), 5);

        assertThat(ended).containsExactly(3, 4, 2, 1, 0);
    }

    @Test
    void anUrgentItemWaitsForALargeWrite() {
        Batcher<Integer> batcher = batcher(true);
        duringWriteOf = first -> {
            if (first == 0) {
                batcher.add(100);
                time.run();
            }
        };

        IntStream.range(0, 100).forEach(batcher::add);
        time.run();

        assertThat(ended).containsExactly(0, 100);
    }

    @Test
    void eachWriteThatFailsIsRepeated() {
        Batcher<Integer> batcher = batcher(true);
        duringWriteOf = first -> {
            throw RedisFailure.unavailable("away");
        };
        for (int item = 0; item < 5; item++) {
            batcher.add(item);
            time.run();
        }

        duringWriteOf = first -> {};
        time.advance(ofSeconds(1));

        assertThat(ended).containsExactlyInAnyOrder(0, 1, 2, 3, 4);
        assertThat(time.isIdle()).isTrue();
    }

    @Test
    void aWriterThatFindsNothingDoesNotHideTheFailureOfAnother() {
        Batcher<Integer> batcher = batcher(true);
        duringWriteOf = first -> {
            if (first == 1) {
                throw RedisFailure.unavailable("away");
            }
            batcher.add(1);
            time.run();
        };
        batcher.add(0);
        time.run();
        time.advance(ofSeconds(10));
        assertThat(tasks.problem()).isPresent();

        batcher.addAll(List.of());
        time.run();

        assertThat(tasks.problem()).isPresent();
    }

    private Batcher<Integer> batcher(boolean urgent) {
        Batcher<Integer> batcher = new Batcher<>(tasks, "Writing", 1000, false, batch -> {
            duringWriteOf.accept(batch.get(0));
            ended.add(batch.get(0));
        });
        if (urgent) {
            batcher.hurry();
        }
        return batcher;
    }

    private void addEachDuringTheWriteOfTheLast(Batcher<Integer> batcher, int items) {
        duringWriteOf = first -> {
            if (first + 1 < items) {
                batcher.add(first + 1);
                time.run();
            }
        };
        batcher.add(0);
        time.run();
    }
}
