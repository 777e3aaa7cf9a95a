package io.github.reliablestreams.internal.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class LaneTest {

    @Property(seed = "1", tries = 200)
    void idsComeOutAsFromADeque(@ForAll List<@IntRange(max = 2) Integer> steps, @ForAll long time) {
        Lane lane = new Lane("key");
        Deque<String> expected = new ArrayDeque<>();
        long sequence = -5;
        for (int step : steps) {
            String id = Long.toUnsignedString(time) + "-" + Long.toUnsignedString(sequence++);
            if (step == 0) {
                lane.addFirstId(id);
                expected.addFirst(id);
            } else if (step == 1 || expected.isEmpty()) {
                lane.addLastId(id);
                expected.addLast(id);
            } else {
                assertThat(lane.firstId()).isEqualTo(expected.remove());
                lane.removeFirstId();
            }
        }
        for (String id : expected) {
            assertThat(lane.firstId()).isEqualTo(id);
            lane.removeFirstId();
        }

        assertThat(lane.isEmpty()).isTrue();
    }
}
