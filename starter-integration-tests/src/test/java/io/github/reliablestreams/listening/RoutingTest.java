package io.github.reliablestreams.listening;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.messaging.handler.annotation.Header;

@ExtendWith(OutputCaptureExtension.class)
@SuppressWarnings("unused") // The starter calls the anonymous listeners.
class RoutingTest extends ListenerTestBase {

    @Test
    void methodsOfOneGroupSplitItsMessagesByType() {
        Stream.of("created", "paid", "refunded", "shipped").forEach(type -> orders.add("payload", type, "_type", type));
        orders.add("payload", "untyped");
        Known known = new Known();
        Inbox rest = new Inbox() {
            @StreamListener(STREAM)
            void on(String payload) {
                note(payload);
            }
        };

        drain(app(known, rest).property("money", "paid, refunded"));

        assertThat(known.received()).containsExactly("new created", "money paid", "money refunded");
        assertThat(rest.received()).containsExactly("shipped", "untyped");
    }

    @Test
    void anUnmatchedTypeIsRetriedAndThenDeadLettered(CapturedOutput output) {
        orders.add("payload", "a", "_type", "shipped");

        drain(app(new Known()));

        assertThat(deadLetters("error_kind")).containsExactly("unmatched");
        assertThat(deadLetters("delivery_count")).containsExactly("2");
        assertThat(output).containsOnlyOnce("set ignore-unmatched").contains("'shipped'", "type-field");
    }

    @Test
    void ignoreUnmatchedAcknowledgesIt() {
        orders.add("payload", "a", "_type", "shipped");
        orders.add("payload", "b", "_type", "created");
        Known known = new Known();

        drain(app(known).listenerDefault("ignore-unmatched", true));

        assertThat(known.received()).containsExactly("new b");
        assertThat(orders.deadLetters().length()).isZero();
    }

    @Test
    void aKeyMayCombineAnyPartsOfTheMessageAndNoneMayBeMissing() {
        orders.add("payload", "{\"order\":{\"id\":1}}", "tenant", "acme", "_key", "ann", "note", "first");
        orders.add("payload", "{\"order\":{\"id\":1}}", "Tenant", "acme", "_key", "ann", "note", "repeat");
        orders.add("payload", "{\"order\":{\"id\":1}}", "tenant", "acme", "_id", "k", "note", "sender's key");
        orders.add("payload", "{\"order\":{\"id\":2}}", "tenant", "acme", "_key", "ann", "note", "other order");
        orders.add("payload", "{\"order\":{\"id\":null}}", "tenant", "acme", "_key", "ann", "note", "null id");
        orders.add("payload", "{}", "tenant", "acme", "_key", "ann", "note", "no order");
        orders.add("payload", "{\"order\":{\"id\":1}}", "tenant", "", "_key", "ann", "note", "empty tenant");
        orders.add("payload", "{\"order\":{\"id\":1}}", "tenant", "acme", "note", "no key");
        Inbox listener = new Inbox() {
            @StreamListener(
                    stream = STREAM,
                    idempotencyKey = "headers.tenant + ':' + payload.order.id + ':' + (idempotencyKey ?: key)")
            void on(@Header String note) {
                note(note);
            }
        };

        drain(app(listener));

        assertThat(listener.received()).containsExactly("first", "sender's key", "other order");
        assertThat(deadLetters("note")).containsExactly("null id", "no order", "empty tenant", "no key");
        assertThat(deadLetters("error_kind")).containsOnly("idempotency_key");
        assertThat(deadLetters("error_reason").get(0)).contains("payload.order.id is null or empty");
    }

    @Test
    void aKeyThatDistinctMessagesWouldShareIsDeadLettered() {
        orders.add("payload", "{\"shop\":1,\"order\":2}", "_type", "sum");
        orders.add("payload", "{\"shop\":\"main\"}", "_type", "branch");
        orders.add("payload", "{\"shop\":\"\\ud800\",\"order\":2}", "_type", "branch");
        Inbox listener = new Inbox() {
            @StreamListener(stream = STREAM, type = "sum", idempotencyKey = "payload.shop + payload.order")
            void sum(Map<String, Object> order) {
                note(order);
            }

            @StreamListener(
                    stream = STREAM,
                    type = "branch",
                    idempotencyKey = "idempotencyKey ?: payload.shop + ':' + payload.order")
            void branch(Map<String, Object> order) {
                note(order);
            }
        };

        drain(app(listener));

        assertThat(listener.received()).isEmpty();
        assertThat(deadLetters("error_reason"))
                .satisfiesExactly(
                        reason -> assertThat(reason).contains("adds two numbers", "':'"),
                        reason -> assertThat(reason).contains("payload.order is null or empty"),
                        reason -> assertThat(reason).contains("is not UTF-8"));
    }

    static class Known extends Inbox {

        @StreamListener(stream = STREAM, type = "created")
        void created(String payload) {
            note("new " + payload);
        }

        @StreamListener(stream = STREAM, type = "${money:paid}")
        void money(String payload) {
            note("money " + payload);
        }
    }
}
