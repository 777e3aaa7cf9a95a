package io.github.reliablestreams.listening;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.XAddArgs;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Entry ids repeat across partitions, and an idempotency key that reads one must not. */
@SuppressWarnings("unused") // The starter calls the anonymous listeners.
class EntryIdKeyTest extends ListenerTestBase {

    private final Inbox listener = new Inbox() {
        @StreamListener(stream = STREAM, idempotencyKey = "idempotencyKey ?: id")
        void on(StreamMessage<String> message) {
            note(message.payload());
        }
    };

    @Test
    void entriesWithOneIdInSeveralPartitionsAreAllHandled() {
        List<TestStream> partitions = orders.partitions(4);
        for (TestStream partition : partitions) {
            orders.redis().xadd(partition.name(), new XAddArgs().id("1-0"), "payload", partition.name());
            partition.add("payload", "repeated", "_id", "k");
        }

        try (App app = app(listener).streamDefault("partitions", 4).start()) {
            partitions.forEach(partition -> partition.awaitDrained(GROUP));
        }

        assertThat(listener.received())
                .containsAll(partitions.stream().map(TestStream::name).toList())
                .containsOnlyOnce("repeated")
                .hasSize(5);
    }

    @Test
    void withOnePartitionTheKeyIsTheId() {
        String id = orders.add("payload", "a");

        try (App app = app(listener).start()) {
            orders.awaitDrained(GROUP);

            assertThat(app.admin().hasHandled(orders.name(), GROUP, null, id)).isTrue();
        }
    }
}
