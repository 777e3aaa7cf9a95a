package io.github.reliablestreams.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@OnEveryDeployment
class RetryTest {

    private final TestStream orders;

    RetryTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
    }

    @Test
    void oneFailureStopsNoOtherMessageAndIsRetried() {
        Recorder billing = new Recorder(message -> {
            if (message.payload().equals("3") && message.attempt() < 3) {
                throw new IllegalStateException("declined");
            }
        });
        List<String> payloads =
                IntStream.range(0, 100).mapToObj(String::valueOf).toList();
        try (App app = billing(billing).start()) {
            app.streams().sendAll(orders.name(), payloads);

            orders.awaitDrained("billing");
            assertThat(billing.handled()).containsExactlyInAnyOrderElementsOf(payloads);
            assertThat(billing.attemptsAt("3")).containsExactly(1, 2, 3);
            assertThat(app.deliveries("success")).isEqualTo(100);
            assertThat(app.deliveries("retry")).isEqualTo(2);
            assertThat(orders.deadLetters().length()).isZero();
        }
    }

    @Test
    void aFailedLastAttemptIsDeadLetteredWithItsCause() {
        Recorder billing = new Recorder(message -> {
            throw new IllegalStateException("declined", new ArithmeticException("no funds"));
        });
        try (App app = billing(billing).listenerDefault("retry.max-attempts", 3).start()) {
            String id =
                    app.streams().send(orders.name(), OutgoingMessage.of("1").header("tenant", "acme"));

            orders.awaitDrained("billing");
            assertThat(billing.attemptsAt("1")).containsExactly(1, 2, 3);
            assertThat(orders.deadLetters().entries()).singleElement().satisfies(letter -> {
                assertThat(letter)
                        .containsEntry("payload", "1")
                        .containsEntry("tenant", "acme")
                        .containsEntry("original_id", id)
                        .containsEntry("original_stream", orders.name())
                        .containsEntry("original_group", "billing")
                        .containsEntry("delivery_count", "3")
                        .containsEntry("error_kind", "handler")
                        .containsEntry("error_reason", "java.lang.IllegalStateException: declined");
                assertThat(letter.get("error_trace")).contains("Caused by: java.lang.ArithmeticException: no funds");
                assertThat(Instant.parse(letter.get("failed_at"))).isBeforeOrEqualTo(Instant.now());
            });
        }
    }

    private App.Builder billing(Recorder listener) {
        return App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .listenerDefault("retry.initial-delay", "20ms")
                .with(listener);
    }
}
