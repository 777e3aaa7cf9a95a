package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.XReadArgs;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Entries that another program's consumer has read and given back. */
class ReleasedEntryTest {

    /**
     * From Redis 8.8, {@code XNACK} leaves an entry with no owner. On a server without it, this does what clients do
     * there: it makes the entry look long abandoned, and sets the delivery count that {@code XNACK} would have left.
     */
    private static final String RELEASE = """
            local id = redis.call('XREADGROUP', 'GROUP', 'billing', 'other', 'COUNT', 1, 'STREAMS', KEYS[1], '>')[1][2][1][1]
            if redis.pcall('XNACK', KEYS[1], 'billing', ARGV[1], 'IDS', 1, id) ~= 1 then
              local count = ({SILENT = '0', FAIL = '1', FATAL = '9223372036854775807'})[ARGV[1]]
              redis.call('XCLAIM', KEYS[1], 'billing', 'other', 0, id, 'TIME', 1, 'RETRYCOUNT', count, 'JUSTID')
            end
            return id""";

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theyAreHandledAndHoldUpNoKey(boolean ordered) {
        List<String> modes = List.of("SILENT", "FAIL", "FATAL");
        modes.forEach(mode -> orders.add("payload", mode, "_key", "k"));
        orders.add("payload", "behind", "_key", "k");
        orders.redis().xgroupCreate(XReadArgs.StreamOffset.from(orders.name(), "0"), "billing");
        modes.forEach(mode -> orders.redis().eval(RELEASE, ScriptOutputType.VALUE, new String[] {orders.name()}, mode));

        Recorder billing = ordered ? new Recorder.Ordered(message -> {}) : new Recorder();
        try (App app = App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .with(billing)
                .start()) {
            await("all are handled").until(() -> app.deliveries("success") == 4);
            orders.awaitDrained("billing");
        }

        assertThat(billing.handled()).containsExactlyInAnyOrder("SILENT", "FAIL", "FATAL", "behind");
        assertThat(billing.started()).allMatch(message -> message.attempt() > 0);
        if (ordered) {
            assertThat(billing.handled()).containsExactly("SILENT", "FAIL", "FATAL", "behind");
        }
    }
}
