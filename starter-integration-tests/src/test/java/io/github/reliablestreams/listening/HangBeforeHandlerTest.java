package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import jakarta.validation.Valid;
import jakarta.validation.constraints.AssertTrue;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.validation.beanvalidation.LocalValidatorFactoryBean;

/** The application's code also runs before the handler: in decoding, in validation and in the key expression. */
class HangBeforeHandlerTest extends ListenerTestBase {

    private static final List<String> STEPS = List.of("decoding", "validation", "key expression");
    private static final List<String> GROUPS = List.of("plain", "ordered", "batch");

    /** Static, because Jackson creates the payloads that wait on it. */
    private static volatile Semaphore hang = new Semaphore(0);

    private final Listeners listeners = new Listeners();
    private final List<String> others = Billing.numbered("other ", 20);

    @AfterEach
    void endHangs() {
        hang.release(1000);
        hang = new Semaphore(0);
    }

    @Test
    void otherMessagesAreHandledAndAcknowledgedWhileOneHangs() {
        try (App app = instance().listenerDefault("shutdown-timeout", "100ms").start()) {
            for (String step : STEPS) {
                int hanging = hang.getQueueLength() + GROUPS.size();
                add(step);
                await("each listener hangs in " + step).until(() -> hang.getQueueLength() == hanging);
            }

            others.forEach(this::add);

            for (String group : GROUPS) {
                await(group + " finishes the others")
                        .until(() ->
                                listeners.names(group).containsAll(others) && orders.pending(group) == STEPS.size());
            }
            hang.release(1000);
            awaitDrained(app);
            for (String group : GROUPS) {
                assertThat(listeners.runs(group))
                        .as(group)
                        .hasSize(others.size() + STEPS.size())
                        .allMatch(message -> message.attempt() == 1);
            }
        }
    }

    @Test
    void aHangTimesOutCostsAnAttemptAndTakesNoOtherMessageToTheDeadLetters() {
        STEPS.forEach(this::add);
        others.forEach(this::add);

        drain(instance().listenerDefault("handler-timeout", "3s").listenerDefault("shutdown-timeout", "100ms"));

        for (String group : GROUPS) {
            assertThat(listeners.names(group)).as(group).containsExactlyInAnyOrderElementsOf(others);
            assertThat(orders.deadLetters().entries())
                    .as(group)
                    .filteredOn(letter -> letter.get("original_group").equals(group))
                    .allSatisfy(letter -> assertThat(letter)
                            .containsEntry("error_kind", "timeout")
                            .containsEntry("delivery_count", "2"))
                    .extracting(letter -> letter.get("_key"))
                    .containsExactlyInAnyOrderElementsOf(STEPS);
        }
        // A batch that times out costs each of its messages an attempt, so only these two can tell.
        assertThat(listeners.runs("plain")).allMatch(message -> message.attempt() == 1);
        assertThat(listeners.runs("ordered")).allMatch(message -> message.attempt() == 1);
    }

    private App.Builder instance() {
        return app(listeners, LocalValidatorFactoryBean.class).listenerDefault("concurrency", 8);
    }

    private void add(String name) {
        orders.add("payload", "{\"name\":\"" + name + "\"}", "_key", name);
    }

    /** Hangs in the step that it is named after. */
    public record Order(String name) {

        public Order {
            hangIf(name.equals("decoding"));
        }

        @AssertTrue
        public boolean isValid() {
            hangIf(name.equals("validation"));
            return true;
        }

        public String getReference() {
            hangIf(name.equals("key expression"));
            return name;
        }

        private static void hangIf(boolean condition) {
            try {
                if (condition) {
                    hang.acquire();
                }
            } catch (InterruptedException interrupt) {
                throw new IllegalStateException(interrupt);
            }
        }
    }

    static class Listeners {

        private final Map<String, Queue<StreamMessage<Order>>> runs = new ConcurrentHashMap<>();

        @StreamListener(stream = STREAM, group = "plain", idempotencyKey = "payload.reference")
        void plain(@Valid StreamMessage<Order> message) {
            runs("plain").add(message);
        }

        @StreamListener(stream = STREAM, group = "ordered", idempotencyKey = "payload.reference", ordered = true)
        void ordered(@Valid StreamMessage<Order> message) {
            runs("ordered").add(message);
        }

        @StreamListener(stream = STREAM, group = "batch", idempotencyKey = "payload.reference", batch = true)
        void batch(@Valid List<StreamMessage<Order>> messages) {
            runs("batch").addAll(messages);
        }

        Queue<StreamMessage<Order>> runs(String group) {
            return runs.computeIfAbsent(group, first -> new ConcurrentLinkedQueue<>());
        }

        List<String> names(String group) {
            return runs(group).stream().map(message -> message.payload().name()).toList();
        }
    }
}
