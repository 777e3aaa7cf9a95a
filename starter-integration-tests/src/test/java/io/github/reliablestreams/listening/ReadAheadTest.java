package io.github.reliablestreams.listening;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.lettuce.core.ScriptOutputType;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

/** In a backlog a listener has two reads underway. */
class ReadAheadTest extends ListenerTestBase {

    private static final String APPEND = """
            local padding = string.rep('x', tonumber(ARGV[2]))
            for i = 1, ARGV[1] do redis.call('XADD', KEYS[1], '*', 'payload', redis.call('XLEN', KEYS[1]), 'padding', padding) end
            """;

    private final Counting listener = new Counting();

    /** The large entries overfill a read that was sized for small ones, so some are handed back. */
    @Test
    void eachEntryOfABacklogRunsOnceWhenTheSizesChange() {
        append(2000, 2000);
        append(12, 1_000_000);
        append(2000, 2000);

        drain(app(listener).listenerDefault("concurrency", 8));

        assertThat(listener.handled).hasSize(4012).doesNotHaveDuplicates();
    }

    @Test
    void largeEntriesStillComeInWholeBatches() {
        append(600, 20_000);
        InBatches batches = new InBatches();

        drain(app(batches).listenerDefault("max-batch-size", 100));

        assertThat(batches.sizes).hasSizeLessThan(10);
        assertThat(batches.sizes.stream().mapToInt(size -> size).sum()).isEqualTo(600);
    }

    private void append(int count, int bytes) {
        orders.redis().eval(APPEND, ScriptOutputType.VALUE, new String[] {orders.name()}, "" + count, "" + bytes);
    }

    static class InBatches {

        final Queue<Integer> sizes = new ConcurrentLinkedQueue<>();

        @StreamListener(stream = STREAM, batch = true)
        void on(List<String> numbers) {
            sizes.add(numbers.size());
        }
    }

    static class Counting {

        final Queue<String> handled = new ConcurrentLinkedQueue<>();

        @StreamListener(stream = STREAM)
        void on(String number) {
            handled.add(number);
        }
    }
}
