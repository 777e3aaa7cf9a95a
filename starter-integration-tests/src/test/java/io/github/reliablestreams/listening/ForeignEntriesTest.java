package io.github.reliablestreams.listening;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializer;

/** Entries as other programs write them, well or badly. */
@SuppressWarnings("unused") // The starter calls the anonymous listeners.
class ForeignEntriesTest extends ListenerTestBase {

    record Placed(String orderId) {}

    private final Inbox listener = new Inbox() {
        @StreamListener(STREAM)
        void on(Placed order) {
            if (order.orderId().equals("failing")) {
                throw new IllegalStateException("declined");
            }
            note(order.orderId());
        }
    };

    @Test
    void badEntriesBetweenGoodOnesAreDeadLetteredWholeWithAReason() {
        Map<String, String> wide = new LinkedHashMap<>(Map.of("order_id", "failing"));
        IntStream.range(1, 10_000).forEach(i -> wide.put("field" + i, "value" + i));
        Map<Map<String, String>, String> reasons = Map.of(
                Map.of("payload", "{\"orderId\":", "tenant", "acme"),
                "end-of-input",
                Map.of("payload", "null"),
                "payload is null",
                Map.of("colour", "red"),
                "none of its fields [colour]",
                Map.of("payload", "{\"orderId\":\"" + "x".repeat(300_000) + "\"}"),
                "max-message-size",
                Map.of("payload", "{\"extra\":" + "[".repeat(50_000) + "]".repeat(50_000) + "}"),
                "nesting depth",
                wide,
                "declined");
        Map<String, Map<String, String>> written = new HashMap<>();
        for (Map<String, String> fields : reasons.keySet()) {
            orders.add("payload", "{\"orderId\":\"good\"}");
            written.put(orders.redis().xadd(orders.name(), fields), fields);
        }
        orders.add("orderId", "good");

        drain(app(listener).streamDefault("max-message-size", "256KB"));

        assertThat(listener.received()).hasSize(7).containsOnly("good");
        assertThat(deadLetters("original_id")).containsExactlyInAnyOrderElementsOf(written.keySet());
        for (Map<String, String> letter : orders.deadLetters().entries()) {
            Map<String, String> original = written.get(letter.get("original_id"));
            assertThat(letter).containsAllEntriesOf(original);
            assertThat(letter.get("error_reason")).contains(reasons.get(original));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void neitherTheApplicationsSerializersNorAnEntryChoosesTheFormat(boolean json) {
        orders.add("payload", "{\"orderId\":\"no type\"}");
        orders.add("payload", "{\"orderId\":\"extra\",\"colour\":{\"r\":1}}");
        orders.add("payload", "{\"@class\":\"java.io.File\",\"_class\":\"java.io.File\",\"orderId\":\"class\"}");
        orders.add("_class", "java.io.File", "orderId", "flat");
        try (App app = app(listener, Templates.class)
                .property("test.json", json)
                .property("spring.jackson.deserialization.fail-on-unknown-properties", true)
                .start()) {
            app.streams().send(orders.name(), new Placed("own"));

            orders.awaitDrained(GROUP);
            assertThat(listener.received()).containsExactly("no type", "extra", "class", "flat", "own");
            assertThat(orders.entries())
                    .last()
                    .isEqualTo(Map.of("payload", "{\"orderId\":\"own\"}", "_type", "Placed"));
        }
    }

    @Test
    void aPropertySpeltAnotherWayBindsAndTheExactNameWins() {
        orders.add("payload", "{\"order_id\":\"1\"}");
        orders.add("payload", "{\"OrderId\":\"2\"}");
        orders.add("payload", "{\"order_id\":\"old\",\"orderId\":\"both\"}");

        drain(app(listener));

        assertThat(listener.received()).containsExactly("1", "2", "both");
        assertThat(deadLetters("error_reason")).isEmpty();
    }

    @Test
    void flatEventsOfOneOrderAreNoDuplicatesOfEachOther() {
        orders.add("event", "created", "order_id", "1");
        orders.add("event", "paid", "order_id", "1");
        orders.add("event", "created", "order_id", "2");
        orders.add("event", "created", "ORDER-ID", "1");
        Inbox asRecord = new Inbox() {
            @StreamListener(stream = STREAM, idempotencyKey = "payload.orderId")
            void on(StreamMessage<Placed> message) {
                note(message.type() + " " + message.payload().orderId());
            }
        };
        Inbox asMap = new Inbox() {
            @StreamListener(stream = STREAM, group = "map", idempotencyKey = "payload.orderId")
            void on(Map<String, String> fields) {
                note(fields.get("event") + " " + fields.get("order_id"));
            }
        };

        drain(app(asRecord, asMap).streamDefault("type-field", "event"));

        assertThat(asRecord.received()).containsExactly("created 1", "paid 1", "created 2");
        assertThat(asMap.received()).isEqualTo(asRecord.received());
    }

    @Test
    void anEmptyPayloadFieldMakesEveryEntryFlat() {
        orders.add("payload", "just a field", "order_id", "1");
        try (App app = app(listener).streamDefault("payload-field", "").start()) {
            app.streams().send(orders.name(), new Placed("2"));

            orders.awaitDrained(GROUP);
            assertThat(listener.received()).containsExactly("1", "2");
            assertThat(orders.entries()).last().isEqualTo(Map.of("orderId", "2", "_type", "Placed"));
        }
    }

    static class Templates {
        @Bean
        RedisTemplate<Object, Object> redisTemplate(
                RedisConnectionFactory factory, @Value("${test.json}") boolean json) {
            RedisTemplate<Object, Object> template = new RedisTemplate<>();
            template.setConnectionFactory(factory);
            template.setDefaultSerializer(json ? RedisSerializer.json() : RedisSerializer.java());
            return template;
        }
    }
}
