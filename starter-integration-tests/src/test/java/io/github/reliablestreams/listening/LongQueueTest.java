package io.github.reliablestreams.listening;

import static io.github.reliablestreams.listening.Billing.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.ScriptOutputType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LongQueueTest {

    private static final String APPEND = """
            local padding = string.rep('x', 2000)
            for i = ARGV[1], ARGV[2] do
              redis.call('XADD', KEYS[1], '*', 'payload', 'stuck/' .. i, '_key', 'stuck', 'padding', padding)
            end
            """;

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    private final TestStream orders = TestStream.on(redis);

    /** The queue has twice the bytes of the child's heap. */
    @Test
    void fiftyThousandMessagesBehindARetryNeitherStallOtherKeysNorFillTheHeap() {
        for (int from = 0; from <= 50_000; from += 5000) {
            redis.redis()
                    .eval(
                            APPEND,
                            ScriptOutputType.VALUE,
                            new String[] {orders.name()},
                            "" + from,
                            "" + Math.min(from + 4999, 50_000));
        }
        for (String start : List.of("first", "second")) {
            orders.add("payload", "free at the " + start + " start", "_key", "free");
            try (ChildJvm child = OrderedChild.start(
                    orders, Map.of("fail", "stuck/0"), "retry.max-attempts=1000", "retry.multiplier=1")) {
                child.awaitLine("handled free at the " + start + " start");

                assertThat(child.linesContaining("started stuck")).isSubsetOf("started stuck/0");
                child.terminate();
                assertThat(orders.pending(GROUP)).isEqualTo(50_001);
            }
        }

        try (ChildJvm child = OrderedChild.start(orders, Map.of())) {
            child.awaitLine("handled stuck/3000");
            assertThat(ChildInstance.handledBy(child).subList(0, 3001)).isEqualTo(Billing.numbered("stuck/", 3001));
        }
    }
}
