package io.github.reliablestreams.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Conditions;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.TestStream;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The entries are in the stream before the listener starts, so that all are at hand for its first batch. */
@OnEveryDeployment
class BatchTest {

    private final TestStream orders;
    private final Queue<List<String>> calls = new ConcurrentLinkedQueue<>();

    BatchTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
    }

    @Test
    void aBatchTakesWhatIsAtHandUpToItsLimitAndWaitsForNoMore() {
        add("a", "b", "c", "d", "e", "f", "g");
        try (App app = billing((batch, failures) -> {})
                .listenerDefault("max-batch-size", 3)
                .start()) {
            orders.awaitDrained("billing");

            assertThat(calls).containsExactly(List.of("a", "b", "c"), List.of("d", "e", "f"), List.of("g"));
            assertThat(app.deliveries("success")).isEqualTo(7);
        }
    }

    @Test
    void anUndecodableEntryAndADuplicateAreDealtWithAloneAndLeftOut() {
        add("a");
        orders.add("payload", "{broken");
        add("b", "a", "c");
        try (App app = billing((batch, failures) -> {})
                .property("test.key", "payload.name")
                .start()) {
            orders.awaitDrained("billing");

            assertThat(calls).containsExactly(List.of("a", "b", "c"));
            assertThat(deadLetters("payload")).containsExactly("{broken");
            assertThat(app.deliveries("duplicate")).isOne();
        }
    }

    @Test
    void namedMessagesFailOnTheirOwnAndTheRestAreAcknowledged() {
        add("a");
        orders.add("payload", "{broken");
        add("flaky", "stolen", "b");
        BatchHandler handler = (batch, failures) -> batch.forEach(message -> {
            if (message.payload().name().equals("flaky") && message.attempt() == 1) {
                failures.add(message, new IllegalStateException("timed out"));
            } else if (message.payload().name().equals("stolen")) {
                failures.add(message.payload(), new NonRetryableException("declined"));
            }
        });
        try (App app = billing(handler).start()) {
            orders.awaitDrained("billing");

            assertThat(calls).containsExactly(List.of("a", "flaky", "stolen", "b"), List.of("flaky"));
            assertThat(deadLetters("error_kind")).containsExactly("decoding", "non_retryable");
            assertThat(app.deliveries("success")).isEqualTo(3);
        }
    }

    @Test
    void afterAnyOtherExceptionEachIsRetriedAloneAndOnlyTheBadOneIsDeadLettered() {
        add("a", "bad", "b");
        BatchHandler handler = (batch, failures) -> {
            if (batch.stream().anyMatch(message -> message.payload().name().equals("bad"))) {
                throw new NonRetryableException("one of them is bad");
            }
        };
        try (App app = billing(handler).listenerDefault("retry.max-attempts", 1).start()) {
            orders.awaitDrained("billing");

            assertThat(calls)
                    .containsExactlyInAnyOrder(List.of("a", "bad", "b"), List.of("a"), List.of("bad"), List.of("b"));
            assertThat(deadLetters("payload")).containsExactly(json("bad"));
            assertThat(app.deliveries("success")).isEqualTo(2);
        }
    }

    @Test
    void aBatchThatTimesOutIsRetriedOneByOne() {
        add("a", "stuck", "b");
        BatchHandler handler = (batch, failures) -> {
            if (batch.stream().anyMatch(message -> message.payload().name().equals("stuck"))) {
                new CountDownLatch(1).await();
            }
        };
        try (App app = billing(handler)
                .listenerDefault("handler-timeout", "1s")
                .listenerDefault("retry.max-attempts", 1)
                .start()) {
            orders.awaitDrained("billing");

            assertThat(deadLetters("payload")).containsExactly(json("stuck"));
            assertThat(deadLetters("error_kind")).containsExactly("timeout");
            assertThat(app.deliveries("success")).isEqualTo(2);
        }
    }

    @Test
    void namingACopyFailsTheBatchAndAcknowledgesNothingByMistake() {
        add("a", "b");
        BatchHandler handler = (batch, failures) -> failures.add(new Order("a"), new IllegalStateException("failed"));
        try (App app = billing(handler).listenerDefault("retry.max-attempts", 1).start()) {
            orders.awaitDrained("billing");

            assertThat(deadLetters("error_reason")).hasSize(2).allMatch(reason -> reason.contains("the very object"));
            assertThat(app.deliveries("success")).isZero();
        }
    }

    @Test
    void aVeryLargeBatchIsCheckedAndAcknowledgedWhole() {
        List<Order> many = IntStream.range(0, 5000)
                .mapToObj(i -> new Order("order " + i % 4900))
                .toList();
        try (App app = billing((batch, failures) -> {})
                .listenerDefault("max-batch-size", 10_000)
                .property("test.key", "payload.name")
                .listenerDefault("auto-startup", false)
                .start()) {
            app.streams().sendAll(orders.name(), many);
            app.listeners().start(orders.name() + "-billing");
            orders.awaitDrained("billing");

            assertThat(calls.stream().flatMap(List::stream)).hasSize(4900).doesNotHaveDuplicates();
            assertThat(app.deliveries("duplicate")).isEqualTo(100);
        }
    }

    @Test
    void namingACopyFailsTheBatchEvenIfTheHandlerSwallowsTheComplaint() {
        add("a");
        BatchHandler handler = (batch, failures) -> CompletableFuture.runAsync(
                        () -> failures.add(new Order("a"), new IllegalStateException("failed")))
                .exceptionally(swallowed -> null)
                .join();
        try (App app = billing(handler).listenerDefault("retry.max-attempts", 1).start()) {
            orders.awaitDrained("billing");

            assertThat(deadLetters("payload")).containsExactly(json("a"));
            assertThat(app.deliveries("success")).isZero();
        }
    }

    @Test
    void aBatchThatOutlastsShutdownGoesWholeToTheNextInstance() {
        add("a", "b", "c");
        try (App app = billing((batch, failures) -> new CountDownLatch(1).await())
                .listenerDefault("shutdown-timeout", "100ms")
                .start()) {
            Conditions.await("the batch runs").until(() -> calls.size() == 1);
            app.listeners().stop(orders.name() + "-billing");
        }
        try (App app = billing((batch, failures) -> {}).start()) {
            orders.awaitDrained("billing");

            assertThat(calls).containsExactly(List.of("a", "b", "c"), List.of("a", "b", "c"));
            assertThat(app.deliveries("success")).isEqualTo(3);
        }
    }

    private void add(String... names) {
        Arrays.stream(names).forEach(name -> orders.add("payload", json(name)));
    }

    private static String json(String name) {
        return "{\"name\":\"" + name + "\"}";
    }

    private List<String> deadLetters(String field) {
        return orders.deadLetters().entries().stream()
                .map(letter -> letter.get(field))
                .toList();
    }

    private App.Builder billing(BatchHandler handler) {
        return App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .listenerDefault("retry.initial-delay", "20ms")
                .with(new Billing(calls, handler));
    }

    record Order(String name) {}

    interface BatchHandler {
        void handle(List<StreamMessage<Order>> batch, BatchFailures failures) throws Exception;
    }

    record Billing(Queue<List<String>> calls, BatchHandler handler) {

        @StreamListener(stream = "${test.stream}", group = "billing", batch = true, idempotencyKey = "${test.key:}")
        void charge(List<StreamMessage<Order>> batch, BatchFailures failures) throws Exception {
            calls.add(batch.stream().map(message -> message.payload().name()).toList());
            handler.handle(batch, failures);
        }
    }
}
