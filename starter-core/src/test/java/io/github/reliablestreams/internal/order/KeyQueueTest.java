package io.github.reliablestreams.internal.order;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class KeyQueueTest {

    @Property(seed = "1", tries = 200)
    void idsComeOutAsFromADeque(@ForAll List<@IntRange(max = 2) Integer> steps, @ForAll long time) {
        KeyQueue queue = new KeyQueue("key");
        Deque<String> expected = new ArrayDeque<>();
        long sequence = -5;
        for (int step : steps) {
            String id = Long.toUnsignedString(time) + "-" + Long.toUnsignedString(sequence++);
            if (step == 0) {
                queue.addFirstId(id);
                expected.addFirst(id);
            } else if (step == 1 || expected.isEmpty()) {
                queue.addLastId(id);
                expected.addLast(id);
            } else {
                assertThat(queue.firstId()).isEqualTo(expected.remove());
                queue.removeFirstId();
            }
        }
        for (String id : expected) {
            assertThat(queue.firstId()).isEqualTo(id);
            queue.removeFirstId();
        }

        assertThat(queue.isEmpty()).isTrue();
    }
}
