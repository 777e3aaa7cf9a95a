package io.github.reliablestreams.listening;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.internal.container.Listeners;
import io.github.reliablestreams.internal.delivery.Subscription;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.core.annotation.AliasFor;

/** One method on several streams, and the attribute {@code ignoreUnmatched}. */
@SuppressWarnings("unused") // The starter calls the anonymous listeners.
class SeveralStreamsTest extends ListenerTestBase {

    private static final String RETURNS = "${test.returns}";

    private final TestStream returns = TestStream.on(orders.topology());

    record Placed(String orderId) {}

    @Test
    void aMethodListensOnEachStreamThatItListsOrIsAnnotatedFor() {
        Inbox inbox = new Inbox() {
            @StreamListener(
                    stream = {STREAM, RETURNS, STREAM},
                    group = "listed",
                    idempotencyKey = "payload")
            void listed(StreamMessage<String> message) {
                note("listed " + message.stream());
            }

            @StreamListener(stream = STREAM, group = "first")
            @StreamListener(stream = RETURNS, group = "second")
            void repeated(StreamMessage<String> message) {
                note("repeated " + message.stream());
            }

            @Audit(RETURNS)
            void composed(StreamMessage<String> message) {
                note("composed " + message.stream());
            }
        };
        orders.add("payload", "same key");
        returns.add("payload", "same key");

        try (App app = onBoth(inbox).start()) {
            List.of("listed", "first").forEach(orders::awaitDrained);
            List.of("listed", "second", "audit").forEach(returns::awaitDrained);

            assertThat(app.listeners().ids())
                    .containsExactlyInAnyOrder(
                            orders.name() + "-listed",
                            orders.name() + "-first",
                            returns.name() + "-listed",
                            returns.name() + "-second",
                            returns.name() + "-audit");
            assertThat(inbox.received())
                    .containsExactlyInAnyOrder(
                            "listed " + orders.name(),
                            "listed " + returns.name(),
                            "repeated " + orders.name(),
                            "repeated " + returns.name(),
                            "composed " + returns.name());
        }
    }

    @Test
    void anIdConfiguresAndStartsAllOfAMethodsStreamsAndOtherMethodsJoinTheirOwn() {
        Inbox inbox = new Inbox() {
            @StreamListener(
                    stream = {STREAM, RETURNS},
                    id = "audit",
                    type = "a")
            void both(String payload) {
                note("both " + payload);
            }

            @StreamListener(stream = RETURNS, type = "b")
            void one(String payload) {
                note("one " + payload);
            }
        };
        orders.add("payload", "1", "_type", "a");
        returns.add("payload", "2", "_type", "a");
        returns.add("payload", "3", "_type", "b");

        try (App app = onBoth(inbox)
                .property("reliable-streams.listeners.audit.auto-startup", false)
                .property("reliable-streams.listeners.audit.concurrency", 3)
                .start()) {
            assertThat(app.listeners().ids()).containsExactly("audit");
            assertThat(app.listeners().isRunning("audit")).isFalse();
            assertThat(app.context().getBean(Listeners.class).subscriptions())
                    .map(Subscription::messagesAtOnce)
                    .containsExactly(3L, 3L);

            app.listeners().start("audit");
            orders.awaitDrained(GROUP);
            returns.awaitDrained(GROUP);
            app.listeners().stop("audit");

            assertThat(inbox.received()).containsExactlyInAnyOrder("both 1", "both 2", "one 3");
            assertThat(orders.consumers(GROUP)).isEmpty();
            assertThat(returns.consumers(GROUP)).isEmpty();
        }
    }

    @Test
    void ignoreUnmatchedSkipsOtherTypesUnlessTheListenersOwnPropertySaysNo() {
        Inbox inbox = new Inbox() {
            @StreamListener(
                    stream = {STREAM, RETURNS},
                    ignoreUnmatched = true)
            void on(Placed order) {
                note(order.orderId());
            }
        };
        for (TestStream stream : List.of(orders, returns)) {
            stream.add("payload", "{}", "_type", "Other");
            stream.add("payload", "{\"orderId\":\"A-1\"}", "_type", "Placed");
        }

        try (App app = onBoth(inbox)
                .listenerDefault("ignore-unmatched", false)
                .property("reliable-streams.listeners." + returns.name() + "-billing.ignoreUnmatched", false)
                .start()) {
            orders.awaitDrained(GROUP);
            returns.awaitDrained(GROUP);

            assertThat(inbox.received()).containsExactly("A-1", "A-1");
            assertThat(app.deliveries("ignored")).isOne();
            assertThat(orders.deadLetters().length()).isZero();
            assertThat(returns.deadLetters().length()).isOne();
        }
    }

    private App.Builder onBoth(Object listener) {
        return app(listener).property("test.returns", returns.name());
    }

    /** Its attribute is a single name, which may stand for the list. */
    @Retention(RetentionPolicy.RUNTIME)
    @StreamListener(group = "audit")
    @interface Audit {
        @AliasFor(annotation = StreamListener.class, attribute = "stream")
        String value();
    }
}
