package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Positive;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.validation.beanvalidation.LocalValidatorFactoryBean;

@SuppressWarnings("unused") // The starter calls the anonymous listeners.
class ParametersTest extends ListenerTestBase {

    record Item(String name, @Positive int count) {}

    record Envelope<T>(List<T> items, Instant at, BigDecimal total, String note) {}

    static class ItemBean {
        public String name;
    }

    @Test
    void aPayloadBindsToEveryKindOfParameter() {
        String json = "{\"name\":\"pen\",\"count\":2}";
        String id = orders.add("payload", json, "_key", "ann", "_type", "Item", "_id", "k", "tenant", "acme");
        EveryKind listener = new EveryKind();
        Items inherited = new Items();

        drain(app(listener, inherited));

        Item pen = new Item("pen", 2);
        assertThat(inherited.received()).containsExactly(pen);
        assertThat(listener.received())
                .containsExactlyInAnyOrder(
                        pen,
                        "bean pen",
                        "text " + json,
                        "bytes " + json,
                        Map.of("name", "pen", "count", 2),
                        new StreamMessage<>(pen, id, orders.name(), "ann", "Item", "k", Map.of("tenant", "acme"), 1),
                        "unread " + json,
                        "nothing");
    }

    @Test
    void aGenericEnvelopeArrivesAsItWasSent() {
        Envelope<Item> sent = new Envelope<>(
                List.of(new Item("订单", 1), new Item("b", 2)),
                Instant.parse("2026-01-02T03:04:05.123456789Z"),
                new BigDecimal("12345678901234567890.10"),
                null);
        Inbox listener = new Inbox() {
            @StreamListener(STREAM)
            void on(Envelope<Item> envelope, StreamMessage<Envelope<Item>> message) {
                note(envelope);
                note(message.type());
            }
        };
        try (App app = app(listener).start()) {
            app.streams().send(orders.name(), sent);

            orders.awaitDrained(GROUP);
            assertThat(listener.received()).containsExactly(sent, "Envelope");
        }
    }

    @Test
    void headersAreConvertedAndAMissingOrMalformedOneIsDeadLettered() {
        orders.add("payload", "a", "tenant", "acme", "retries", "3", "due", "2026-01-01T00:00:00Z");
        orders.add("payload", "b", "tenant", "zeta");
        orders.add("payload", "no tenant");
        orders.add("payload", "no number", "tenant", "acme", "retries", "many");
        Inbox listener = new Inbox() {
            @StreamListener(STREAM)
            void on(
                    @Header String tenant,
                    String payload,
                    @Header(name = "retries", defaultValue = "0") int count,
                    @Header("due") Optional<Instant> due,
                    @Headers Map<String, String> all) {
                note(List.of(payload, tenant, count, due, all.size()));
            }
        };

        drain(app(listener));

        assertThat(listener.received())
                .containsExactly(
                        List.of("a", "acme", 3, Optional.of(Instant.parse("2026-01-01T00:00:00Z")), 3),
                        List.of("b", "zeta", 0, Optional.empty(), 1));
        assertThat(deadLetters("error_reason"))
                .satisfiesExactly(
                        reason -> assertThat(reason).contains("lacks header 'tenant'"),
                        reason -> assertThat(reason).contains("header 'retries'", "many"));
    }

    @Test
    void anInvalidPayloadIsDeadLetteredAtOnce() {
        orders.add("payload", "{\"name\":\"pen\",\"count\":-1}");
        orders.add("payload", "{\"name\":\"pen\",\"count\":1}");
        Inbox listener = new Inbox() {
            @StreamListener(STREAM)
            void on(@Valid Item item) {
                note(item);
            }

            @StreamListener(stream = STREAM, group = "wrapped")
            void on(StreamMessage<@Valid Item> message) {
                note(message.payload());
            }
        };

        drain(app(listener, new LocalValidatorFactoryBean()));

        assertThat(listener.received()).containsExactly(new Item("pen", 1), new Item("pen", 1));
        assertThat(orders.deadLetters().entries()).hasSize(2).allSatisfy(letter -> {
            assertThat(letter).containsEntry("error_kind", "validation").containsEntry("delivery_count", "1");
            assertThat(letter.get("error_reason")).contains("count");
        });
    }

    @Test
    void aReturnedStageIsAcknowledgedOnlyWhenItSucceeds() {
        Queue<CompletableFuture<String>> stages = new ConcurrentLinkedQueue<>();
        Object listener = new Object() {
            @StreamListener(STREAM)
            CompletionStage<String> on() {
                CompletableFuture<String> stage = new CompletableFuture<>();
                stages.add(stage);
                return stage.minimalCompletionStage();
            }
        };
        try (App app = app(listener).start()) {
            app.streams().sendAll(orders.name(), List.of("a"));
            await("the first attempt").until(() -> !stages.isEmpty());
            stages.remove().completeExceptionally(new IllegalStateException("declined"));
            await("the second attempt").until(() -> !stages.isEmpty());
            assertThat(orders.pending(GROUP)).isOne();
            stages.remove().complete("done");
            orders.awaitDrained(GROUP);
            assertThat(app.deliveries("success")).isOne();

            app.streams().send(orders.name(), "b");
            await("the next message").until(() -> !stages.isEmpty());
            stages.remove().completeExceptionally(new NonRetryableException("no such account"));
            orders.awaitDrained(GROUP);
            assertThat(deadLetters("error_kind")).containsExactly("non_retryable");
        }
    }

    static class Generic<T> extends Inbox {
        @StreamListener(stream = STREAM, group = "inherited")
        void on(StreamMessage<T> message) {
            note(message.payload());
        }
    }

    static class Items extends Generic<Item> {}

    static class EveryKind extends Inbox {

        @StreamListener(stream = STREAM, group = "record")
        void on(Item item) {
            note(item);
        }

        @StreamListener(stream = STREAM, group = "bean", type = "Item")
        void on(ItemBean item) {
            note("bean " + item.name);
        }

        @StreamListener(stream = STREAM, group = "text")
        void on(String text) {
            note("text " + text);
        }

        @StreamListener(stream = STREAM, group = "bytes")
        void on(byte[] bytes) {
            note("bytes " + new String(bytes, UTF_8));
        }

        @StreamListener(stream = STREAM, group = "map")
        void on(Map<String, Object> map) {
            note(map);
        }

        @StreamListener(stream = STREAM, group = "message")
        void on(StreamMessage<Item> message) {
            note(message);
        }

        @StreamListener(stream = STREAM, group = "nothing")
        void on() {
            note("nothing");
        }

        @StreamListener(stream = STREAM, group = "wildcard")
        void unread(StreamMessage<?> message) {
            note("unread " + message.payload());
        }
    }
}
