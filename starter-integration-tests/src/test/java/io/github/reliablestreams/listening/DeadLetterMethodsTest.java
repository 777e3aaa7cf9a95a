package io.github.reliablestreams.listening;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterListener;
import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Conditions;
import io.github.reliablestreams.fixture.Seed;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Lazy;
import org.springframework.messaging.handler.annotation.Header;
import reactor.core.publisher.Mono;

/** Which dead letters a {@link DeadLetterListener} method gets, and in what form. */
@ExtendWith(OutputCaptureExtension.class)
@SuppressWarnings("unused") // The starter calls the anonymous listeners.
class DeadLetterMethodsTest extends ListenerTestBase {

    private static final String LETTERS = "billing-dead-letters";

    private final Seed seed = new Seed(orders);
    private final List<Object> seen = new CopyOnWriteArrayList<>();

    record Placed(int orderId) {}

    record Paid(int orderId) {}

    record Shipped(int orderId) {}

    @Test
    void theTypePicksTheMethodAndWhatDoesNotDecodeGoesToOneThatCanTakeIt() {
        for (String type : List.of("Placed", "Paid", "Shipped", "Refunded")) {
            letter("_type", type, "payload", "{\"orderId\": 1}", "tenant", "acme");
            letter("_type", type, "payload", "{broken", "tenant", "acme");
        }
        letter("_type", "Paid", "payload", "no tenant");
        seed.deadLetter("*", "mail", "x", "_type", "Placed", "payload", "{\"orderId\": 2}");
        orders.deadLetters().add("payload", "foreign", "original_group", GROUP);

        drainLetters(app(new Object() {
            @DeadLetterListener(STREAM)
            void placed(Placed order) {
                seen.add(order);
            }

            @DeadLetterListener(STREAM)
            void paid(DeadLetter letter, @Nullable Paid order, @Header("tenant") String tenant) {
                seen.add(tenant + " " + order + " " + letter.attempts());
            }

            @DeadLetterListener(STREAM)
            Mono<Void> shipped(Optional<Shipped> order) {
                return Mono.fromRunnable(() -> seen.add(order));
            }

            @DeadLetterListener(STREAM)
            void other(DeadLetter letter) {
                seen.add(letter.message().type() + " " + letter.message().payload());
            }
        }));

        assertThat(seen)
                .containsExactly(
                        new Placed(1),
                        "Placed {broken",
                        "acme Paid[orderId=1] 3",
                        "acme null 3",
                        Optional.of(new Shipped(1)),
                        Optional.empty(),
                        "Refunded {\"orderId\": 1}",
                        "Refunded {broken",
                        "Paid no tenant");
        assertThat(orders.deadLetters().length()).isEqualTo(11);
    }

    @Test
    void anOptionalPayloadIsDecodedLikeItsContent() {
        letter("payload", "plain text");

        drainLetters(app(new Object() {
            @DeadLetterListener(STREAM)
            void text(Optional<String> text) {
                seen.add(text);
            }
        }));

        assertThat(seen).containsExactly(Optional.of("plain text"));
    }

    @Test
    void eachApplicationGetsEveryLetter() {
        letter("payload", "first");
        Object listener = new Object() {
            @DeadLetterListener(stream = STREAM, group = GROUP)
            void failed(String text) {
                seen.add(text);
            }
        };
        drainLetters(app(listener));

        try (App support =
                app(listener).property("spring.application.name", "support").start()) {
            orders.deadLetters().awaitDrained(LETTERS + "-for-support");
            assertThat(support.listeners().ids()).containsExactly(orders.name() + "-" + LETTERS);
        }
        assertThat(seen).containsExactly("first", "first");
    }

    @Test
    void aLetterThatNoMethodTakesIsSkippedWithOneWarning(CapturedOutput output) {
        for (int i = 0; i < 2; i++) {
            orders.add("_type", "Placed", "payload", "{broken");
            orders.add("_type", "Paid", "payload", "{}");
        }
        try (App app = app(new Object() {
                    @StreamListener(STREAM)
                    void charge(Placed order) {}

                    @DeadLetterListener(STREAM)
                    void failed(Placed order) {
                        seen.add(order);
                    }
                })
                .start()) {
            orders.awaitDrained(GROUP);
            orders.deadLetters().awaitDrained(LETTERS);
            assertThat(app.deliveries("ignored")).isEqualTo(4);
        }

        assertThat(seen).isEmpty();
        assertThat(orders.deadLetters().length()).isEqualTo(4);
        assertThat(output.getOut())
                .containsOnlyOnce("takes a dead letter with type 'Paid'")
                .containsOnlyOnce("can decode a dead letter with type 'Placed'");
    }

    record Parcel(String originalId, int deliveryCount) {}

    @Test
    void theStreamsFormatAppliesAndItsLimitsDoNot() {
        letter("event", "label", "body", "x".repeat(5000), "tenant", "acme");
        letter("event", "parcel", "original_id", "mine", "delivery_count", "70");
        PayloadCodec lengths = new PayloadCodec() {
            @Override
            public byte[] encode(Object payload) {
                return payload.toString().getBytes(UTF_8);
            }

            @Override
            public Object decode(byte[] payload, Type type) {
                return new Placed(payload.length);
            }
        };
        DeliveryInterceptor headers = (message, chain) -> {
            seen.add(List.copyOf(message.headers().keySet()));
            chain.proceed();
        };

        drainLetters(app(lengths, headers, new Object() {
                    @DeadLetterListener(stream = STREAM, type = "label")
                    void label(Placed order) {
                        seen.add(order);
                    }

                    @DeadLetterListener(stream = STREAM, type = "parcel")
                    void parcel(Parcel parcel) {
                        seen.add(parcel);
                    }
                })
                .property("reliable-streams.streams." + orders.name() + ".payload-field", "body")
                .property("reliable-streams.streams." + orders.name() + ".type-field", "event")
                .streamDefault("retention", "drop-oldest")
                .streamDefault("max-length", 1)
                .streamDefault("max-message-size", "1KB"));

        assertThat(seen)
                .containsExactly(
                        List.of("tenant"),
                        new Placed(5000),
                        List.of("original_id", "delivery_count"),
                        new Parcel("mine", 70));
        assertThat(orders.deadLetters().length()).isEqualTo(2);
    }

    @Lazy
    static class Support {

        final List<String> payloads = new CopyOnWriteArrayList<>();

        @DeadLetterListener(stream = STREAM, group = "${test.group}")
        void failed(String payload) {
            payloads.add(payload);
        }
    }

    @Test
    void itsOwnPropertiesCanSkipOldLettersAndAListenerWrittenByHandStillGetsThemAll() {
        letter("payload", "old");
        String id = orders.name() + "-billing-dead-letters";
        try (App app = app(Support.class, new Object() {
                    @StreamListener(STREAM + ":dlq")
                    void archive(String payload) {
                        seen.add(payload);
                    }
                })
                .property("reliable-streams.listeners." + id + ".start-from", "latest")
                .start()) {
            orders.deadLetters().awaitDrained(LETTERS);
            letter("payload", "new");
            seed.deadLetter("*", "mail", "x", "payload", "of another group");
            orders.deadLetters().awaitDrained(LETTERS);
            orders.deadLetters().awaitDrained(GROUP);

            assertThat(app.context().getBean(Support.class).payloads).containsExactly("new");
            assertThat(seen).containsExactly("old", "new", "of another group");
        }
    }

    @Test
    void aGroupOrStreamThatRedisDoesNotHaveGetsAWarning(CapturedOutput output) {
        seed.group(GROUP, "0");
        try (App app = app(new Object() {
                    @DeadLetterListener(STREAM)
                    void right() {}

                    @DeadLetterListener(stream = STREAM, group = "biling")
                    void wrongGroup() {}

                    @DeadLetterListener({STREAM + "s", STREAM + "z"})
                    void wrongStream() {}
                })
                .listenerDefault("lease", "1s")
                .start()) {
            Conditions.await("the warnings")
                    .untilAsserted(() -> assertThat(output.getOut())
                            .contains(
                                    "Stream '" + orders.name() + "' has no group 'biling'",
                                    "Its groups are [billing]",
                                    "Stream '" + orders.name() + "s' has no group 'billing'"));
            assertThat(app.listeners().ids()).hasSize(4);
        }
        assertThat(output.getOut()).doesNotContain("Stream '" + orders.name() + "' has no group 'billing'");
    }

    private void letter(String... fields) {
        seed.deadLetter("*", GROUP, "Declined", fields);
    }

    private void drainLetters(App.Builder builder) {
        try (App app = builder.start()) {
            orders.deadLetters().awaitDrained(LETTERS);
            assertThat(app.listeners().ids()).containsExactly(orders.name() + "-billing-dead-letters");
        }
    }
}
