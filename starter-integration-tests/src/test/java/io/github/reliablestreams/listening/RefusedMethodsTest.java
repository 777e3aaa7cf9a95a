package io.github.reliablestreams.listening;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterListener;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.internal.config.ConfigurationException;
import jakarta.validation.Valid;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.messaging.Message;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/** Whatever would acknowledge too early or split messages by accident stops start-up, with the method and the fix. */
@SuppressWarnings("unused") // The starter calls the anonymous listeners.
class RefusedMethodsTest extends ListenerTestBase {

    sealed interface Event {}

    record Placed(String orderId) implements Event {}

    sealed interface Twins {
        record Placed() implements Twins {}

        interface Invoice {
            record Placed() implements Twins {}
        }
    }

    static Stream<Arguments> refusals() {
        return Stream.of(
                arguments("returns boolean", "Return void", new Object() {
                    @StreamListener(STREAM)
                    boolean charge() {
                        return true;
                    }
                }),
                arguments("returns Future", "CompletionStage", new Object() {
                    @StreamListener(STREAM)
                    Future<String> charge() {
                        return new CompletableFuture<>();
                    }
                }),
                arguments("completes with a CompletableFuture", "thenCompose", new Object() {
                    @StreamListener(STREAM)
                    CompletableFuture<CompletableFuture<String>> charge() {
                        return new CompletableFuture<>();
                    }
                }),
                arguments("is @Async", "Remove @Async", new Object() {
                    @Async
                    @StreamListener(STREAM)
                    void charge() {}
                }),
                arguments("is @Async", "concurrency", new AsyncClass()),
                arguments("names the dead-letter stream", "on which the messages fail", new Object() {
                    @DeadLetterListener(STREAM + ":dlq")
                    void charge(DeadLetter letter) {}
                }),
                arguments("parameters of a batch method", "one letter at a time", new Object() {
                    @DeadLetterListener(STREAM)
                    void charge(List<DeadLetter> letters) {}
                }),
                arguments("a dead letter goes to one method only", "call one from the other", new Object() {
                    @DeadLetterListener(STREAM)
                    void charge(DeadLetter letter) {}

                    @DeadLetterListener(STREAM)
                    void ship(DeadLetter letter) {}
                }),
                arguments("both take every type", "a group of its own", new Object() {
                    @StreamListener(STREAM)
                    void charge() {}

                    @StreamListener(STREAM)
                    void ship() {}
                }),
                arguments("both take type 'paid'", "its own type", new Object() {
                    @StreamListener(
                            stream = STREAM,
                            type = {"created", "paid"})
                    void charge() {}

                    @StreamListener(stream = STREAM, type = "paid")
                    void ship() {}
                }),
                arguments("both take every type", "a group of its own", new Object() {
                    @StreamListener(STREAM)
                    void charge(String payload) {}

                    @StreamListener(stream = STREAM, type = "*")
                    void ship(Placed order) {}
                }),
                arguments("both take type 'Placed'", "type = \"Placed\"", new Object() {
                    @StreamListener(STREAM)
                    void charge(Placed order) {}

                    @StreamListener(STREAM)
                    void ship(Event event) {}
                }),
                arguments("both take type 'Placed'", "its own type", new Object() {
                    @StreamListener(STREAM)
                    void charge(Placed order) {}

                    @StreamListener(STREAM)
                    void ship(Twins.Placed order) {}
                }),
                arguments("several classes named 'Placed'", "@JsonTypeInfo", new Object() {
                    @StreamListener(STREAM)
                    void charge(Twins twins) {}
                }),
                arguments("type variable T", "@Bean", new Unresolved<Placed>()),
                arguments("has concurrency '3'", "the same concurrency", new Object() {
                    @StreamListener(stream = STREAM, type = "a", concurrency = "2")
                    void charge() {}

                    @StreamListener(stream = STREAM, type = "b", concurrency = "3")
                    void ship() {}
                }),
                arguments("has the id 'same'", "an id of its own", new Object() {
                    @StreamListener(stream = STREAM, group = "a", id = "same")
                    void charge() {}

                    @StreamListener(stream = STREAM, group = "b", id = "same")
                    void ship() {}
                }),
                arguments("not the parameters of a batch method", "Take one List", new Object() {
                    @StreamListener(stream = STREAM, batch = true)
                    void charge(Placed order) {}
                }),
                arguments("not the parameters of a batch method", "has the headers too", new Object() {
                    @StreamListener(stream = STREAM, batch = true)
                    void charge(List<Placed> orders, @Header("tenant") String tenant) {}
                }),
                arguments("doesn't say what it holds", "List<YourPayload>", new Object() {
                    @StreamListener(stream = STREAM, batch = true)
                    void charge(List<?> orders) {}
                }),
                arguments("has the parameters of a batch method", "batch to true", new Object() {
                    @StreamListener(STREAM)
                    void charge(List<StreamMessage<Placed>> orders) {}
                }),
                arguments("has batch 'false'", "the same batch", new Object() {
                    @StreamListener(stream = STREAM, type = "a", batch = true)
                    void charge(List<Placed> orders) {}

                    @StreamListener(stream = STREAM, type = "b")
                    void ship() {}
                }),
                arguments("has ordered 'false'", "the same ordered", new Object() {
                    @StreamListener(stream = STREAM, type = "a", ordered = true)
                    void charge() {}

                    @StreamListener(stream = STREAM, type = "b")
                    void ship() {}
                }),
                arguments("both broadcast and group", "Remove one", new Object() {
                    @StreamListener(stream = STREAM, broadcast = true, group = "a")
                    void charge() {}
                }),
                arguments("both broadcast and ordered", "concurrency 1", new Object() {
                    @StreamListener(stream = STREAM, broadcast = true, ordered = true)
                    void charge() {}
                }),
                arguments("both broadcast and idempotencyKey", "Remove one", new Object() {
                    @StreamListener(stream = STREAM, broadcast = true, idempotencyKey = "key")
                    void charge() {}
                }),
                arguments("as one broadcast listener", "an id of its own", new Object() {
                    @StreamListener(stream = STREAM, broadcast = true)
                    void charge() {}

                    @StreamListener(stream = STREAM, broadcast = true)
                    void ship() {}
                }),
                arguments("names no stream", "Set the annotation's stream", new Object() {
                    @StreamListener
                    void charge() {}
                }),
                arguments("placeholder in its stream", "Set that property", new Object() {
                    @StreamListener("${nowhere}")
                    void charge() {}
                }),
                arguments("has concurrency '2-8'", "whole number", new Object() {
                    @StreamListener(stream = STREAM, concurrency = "2-8")
                    void charge() {}
                }),
                arguments("has a blank type", "leave the attribute out", new Object() {
                    @StreamListener(stream = STREAM, type = "")
                    void charge() {}
                }),
                arguments("SpEL in its group", "${", new Object() {
                    @StreamListener(stream = STREAM, group = "#{@names.group}")
                    void charge() {}
                }),
                arguments("SpEL in its stream", "${", new Object() {
                    @StreamListener("${nowhere:#{null}}")
                    void charge() {}
                }),
                arguments("two parameters for the payload", "@Header", new Object() {
                    @StreamListener(STREAM)
                    void charge(Placed order, String tenant) {}
                }),
                arguments("takes a Message", "StreamMessage<T>", new Object() {
                    @StreamListener(STREAM)
                    void charge(Message<Placed> message) {}
                }),
                arguments("as a primitive", "defaultValue", new Object() {
                    @StreamListener(STREAM)
                    void charge(@Header(required = false) int count) {}
                }),
                arguments("@Headers parameter", "Map<String, String>", new Object() {
                    @StreamListener(STREAM)
                    void charge(@Headers Map<String, Integer> headers) {}
                }),
                arguments("no validator", "spring-boot-starter-validation", new Object() {
                    @StreamListener(STREAM)
                    void charge(@Valid Placed order) {}
                }),
                arguments("can't be called through its bean's proxy", "Declare it in one of", HiddenByProxy.class),
                arguments("is final", "Remove the final", FinalBehindProxy.class));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("refusals")
    void aMethodIsRefusedWithItsNameAndTheFix(String problem, String fix, Object bean) {
        assertRefused(app(bean), problem, fix);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "payload.( | not valid SpEL",
                "'fixed' | reads nothing from the message",
                "stream + ':' + type | reads nothing from the message",
                "#root | which a message doesn't have",
                "orderId | which a message doesn't have",
                "#order.orderId | which a message doesn't have",
                "payload.orderID2 | which Placed doesn't have"
            })
    void anIdempotencyKeyThatCannotWorkIsRefused(String key, String problem) {
        Object listener = new Object() {
            @StreamListener(stream = STREAM, idempotencyKey = "${test.key}")
            void charge(Placed order) {}
        };

        assertRefused(app(listener).property("test.key", key), problem, "such as payload.orderId");
    }

    @ParameterizedTest
    @CsvSource({"rate-limit, 5/s", "retry.max-attempts, 3", "start-from, earliest"})
    void aBroadcastListenerTakesNoPropertyThatNeedsAGroup(String property, String value) {
        Object listener = new Object() {
            @StreamListener(stream = STREAM, broadcast = true, id = "cache")
            void charge() {}
        };

        assertRefused(
                app(listener).property("reliable-streams.listeners.cache." + property, value),
                property,
                "Remove the property");
    }

    @Test
    void aListenerThatIgnoresUnmatchedMessagesMustNameItsTypes() {
        Object listener = new Object() {
            @StreamListener(STREAM)
            void charge(Placed order) {}
        };

        assertRefused(app(listener).listenerDefault("ignore-unmatched", true), "ignore-unmatched", "type = \"Placed\"");
    }

    @Test
    void aListenerNeedsAGroupName() {
        Object listener = new Object() {
            @StreamListener(STREAM)
            void charge() {}
        };

        assertRefused(app(listener).property("spring.application.name", ""), "no group", "spring.application.name");
    }

    private void assertRefused(App.Builder app, String problem, String fix) {
        assertThatThrownBy(() -> app.start().close()).isInstanceOfSatisfying(ConfigurationException.class, refusal -> {
            assertThat(refusal.problem()).contains("RefusedMethodsTest$", ".charge(", problem);
            assertThat(refusal.fix()).contains(fix);
        });
        assertThat(orders.redis().exists(orders.name())).isZero();
    }

    static class Unresolved<T> {
        @StreamListener(STREAM)
        void charge(List<T> orders) {}
    }

    @Async
    static class AsyncClass {
        @StreamListener(STREAM)
        void charge() {}
    }

    @EnableTransactionManagement
    static class HiddenByProxy implements Runnable {
        @Override
        @Transactional
        public void run() {}

        @StreamListener(STREAM)
        public void charge() {}
    }

    @Transactional
    @EnableTransactionManagement(proxyTargetClass = true)
    static class FinalBehindProxy {
        public void refund() {}

        @StreamListener(STREAM)
        public final void charge() {}
    }
}
