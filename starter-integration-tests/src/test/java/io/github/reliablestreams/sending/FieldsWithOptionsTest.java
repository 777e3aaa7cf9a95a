package io.github.reliablestreams.sending;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Database;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestDatabase;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionTemplate;

@SuppressWarnings("unused") // The starter calls the anonymous listener.
class FieldsWithOptionsTest {

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());
    private final Queue<StreamMessage<Placed>> received = new ConcurrentLinkedQueue<>();

    @Test
    void aFlatMessageIsDeduplicatedDelayedCancelledAndRelayedLikeAnyOther() {
        Object listener = new Object() {
            @StreamListener(stream = "${test.stream}", group = "${test.group}", type = "placed")
            void on(StreamMessage<Placed> message) {
                received.add(message);
            }
        };
        try (TestDatabase database = Database.H2.create();
                App app = App.on(orders.topology().properties())
                        .listeningTo(orders, "billing")
                        .database(database)
                        .with(listener)
                        .start()) {
            OutgoingMessage once =
                    order("once").key("c-1").idempotencyKey("biz-1").header("tenant", "acme");
            assertThat(app.streams().send(orders.name(), once))
                    .isEqualTo(app.streams().send(orders.name(), once));
            app.streams()
                    .send(
                            orders.name(),
                            order("never").delay(Duration.ofHours(1)).scheduleId("s"));
            assertThat(app.streams().cancel(orders.name(), "s")).isTrue();
            app.context()
                    .getBean(TransactionTemplate.class)
                    .execute(status -> app.streams()
                            .sendAfterCommit(orders.name(), order("later").delay(Duration.ofMillis(1))))
                    .join();

            await("both arrive").until(() -> received.size() == 2);
            assertThat(received)
                    .extracting(StreamMessage::payload)
                    .containsExactly(new Placed("once", 5), new Placed("later", 5));
            assertThat(received.peek().key()).isEqualTo("c-1");
            assertThat(received.peek().headers()).containsEntry("tenant", "acme");
            assertThat(orders.entries().get(1)).isEqualTo(Map.of("order_id", "later", "cents", "5", "_type", "placed"));
        }
    }

    private static OutgoingMessage order(String id) {
        return OutgoingMessage.ofFields(Map.of("order_id", id, "cents", 5)).type("placed");
    }

    record Placed(String orderId, int cents) {}
}
