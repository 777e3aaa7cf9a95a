package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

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

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void delaysGrowByTheMultiplierUpToMaxDelay(CapturedOutput output) {
        List<Long> startedAt = new CopyOnWriteArrayList<>();
        Recorder billing = new Recorder(message -> {
            startedAt.add(System.nanoTime());
            throw new IllegalStateException("declined");
        });
        try (App app = billing(billing)
                .listenerDefault("retry.multiplier", 3)
                .listenerDefault("retry.max-delay", "300ms")
                .listenerDefault("retry.max-attempts", 6)
                .start()) {
            app.streams().send(orders.name(), "1");
            orders.awaitDrained("billing");
        }

        List<Long> delays = Pattern.compile("will be retried in (\\d+) ms")
                .matcher(output.getOut())
                .results()
                .map(match -> Long.valueOf(match.group(1)))
                .toList();
        long[] nominal = {20, 60, 180, 300, 300};
        assertThat(delays).hasSameSizeAs(nominal);
        for (int i = 0; i < nominal.length; i++) {
            assertThat(delays.get(i)).isBetween(nominal[i] * 8 / 10, Math.min(nominal[i] * 12 / 10, 300));
            // The server's clock counts whole milliseconds.
            assertThat(NANOSECONDS.toMillis(startedAt.get(i + 1) - startedAt.get(i)))
                    .isGreaterThanOrEqualTo(delays.get(i) - 2);
        }
    }

    @ParameterizedTest
    @CsvSource({"1000h, 120", "100h, 100"})
    void messagesThatFailTogetherReturnApartWithinAFifthOfTheDelay(String maxDelay, double mostHours) {
        Recorder billing = new Recorder(message -> {
            throw new IllegalStateException("declined");
        });
        try (App app = billing(billing)
                .listenerDefault("retry.initial-delay", "100h")
                .listenerDefault("retry.max-delay", maxDelay)
                .start()) {
            app.streams().sendAll(orders.name(), Collections.nCopies(200, "1"));
            await("all wait").until(() -> orders.redis().zcard(dueTimes()) == 200);

            long now = System.currentTimeMillis();
            List<Double> hours = orders.redis().zrangeWithScores(dueTimes(), 0, -1).stream()
                    .map(due -> (due.getScore() - now) / 3_600_000)
                    .toList();
            assertThat(hours.get(0)).isBetween(79.9, 85.0);
            assertThat(hours.get(199)).isBetween(mostHours - 5, mostHours + 0.1);
            assertThat(hours.get(199) - hours.get(150))
                    .as("the last quarter's spread")
                    .isGreaterThan(1);
        }
    }

    @Test
    void aWaitingRetryHoldsNoWorkerAndSurvivesARestart() {
        Recorder before = new Recorder(message -> {
            if (message.payload().equals("bad")) {
                throw new IllegalStateException("declined");
            }
        });
        String id;
        try (App app =
                billing(before).listenerDefault("retry.initial-delay", "4m").start()) {
            id = app.streams().send(orders.name(), "bad");
            app.streams().send(orders.name(), "good");
            await("the only worker goes on").until(() -> before.handled().contains("good"));
        }
        assertThat(orders.pending("billing")).isOne();

        Recorder after = new Recorder();
        try (App app = billing(after).start()) {
            app.streams().send(orders.name(), "later");
            await("a later message is handled").until(() -> after.handled().contains("later"));
            assertThat(after.attemptsAt("bad")).as("runs before it is due").isEmpty();

            assertThat(orders.redis().zscore(dueTimes(), id)).isGreaterThan((double) System.currentTimeMillis());
            orders.redis().zadd(dueTimes(), 1, id);
            orders.awaitDrained("billing");
            assertThat(after.attemptsAt("bad")).containsExactly(2);
        }
    }

    @Test
    void nonRetryableExceptionsAreDeadLetteredAtOnceEvenAsCauses() {
        Map<String, Exception> thrown = Map.of(
                "ours", new NonRetryableException("no such order"),
                "ours as a cause", new IllegalStateException(new NonRetryableException("no such order")),
                "listed", new IllegalArgumentException(),
                "a subclass as a cause", new IllegalStateException(new NumberFormatException()),
                "unlisted", new IllegalStateException());
        Recorder billing = new Recorder(message -> {
            throw thrown.get(message.payload());
        });
        try (App app = billing(billing)
                .listenerDefault("retry.max-attempts", 2)
                .listenerDefault("retry.non-retryable", "java.lang.IllegalArgumentException")
                .start()) {
            app.streams().sendAll(orders.name(), thrown.keySet());

            orders.awaitDrained("billing");
            assertThat(billing.started()).hasSize(6);
            assertThat(orders.deadLetters().entries())
                    .extracting("payload", "error_kind", "delivery_count")
                    .containsExactlyInAnyOrder(
                            tuple("ours", "non_retryable", "1"),
                            tuple("ours as a cause", "non_retryable", "1"),
                            tuple("listed", "non_retryable", "1"),
                            tuple("a subclass as a cause", "non_retryable", "1"),
                            tuple("unlisted", "handler", "2"));
        }
    }

    @Test
    void oneGroupsRetriesAndDeadLetterReachNoOtherGroup() {
        Recorder billing = new Recorder(message -> {
            throw new IllegalStateException("declined");
        });
        Recorder shipping = new Recorder();
        try (App failing = billing(billing)
                        .listenerDefault("retry.max-attempts", 3)
                        .start();
                App other = billing(shipping).listeningTo(orders, "shipping").start()) {
            failing.streams().send(orders.name(), "1");

            orders.awaitDrained("billing");
            orders.awaitDrained("shipping");
            assertThat(billing.attemptsAt("1")).containsExactly(1, 2, 3);
            assertThat(shipping.attemptsAt("1")).containsExactly(1);
            assertThat(other.deliveries("success")).isOne();
            assertThat(orders.length()).isOne();
            assertThat(orders.deadLetters().entries())
                    .extracting("original_group")
                    .containsExactly("billing");
        }
    }

    private String dueTimes() {
        return "{" + orders.name() + "}:due:billing";
    }

    @Test
    void anExceptionThatCannotBePrintedStopsNoWorker() {
        Recorder billing = new Recorder(message -> {
            if (message.payload().equals("odd")) {
                throw new IllegalStateException() {
                    @Override
                    public String getMessage() {
                        throw new UnsupportedOperationException("no message");
                    }
                };
            }
        });
        try (App app = billing(billing).listenerDefault("retry.max-attempts", 2).start()) {
            app.streams().sendAll(orders.name(), List.of("odd", "plain"));

            orders.awaitDrained("billing");
            assertThat(billing.handled()).containsExactly("plain");
            assertThat(billing.attemptsAt("odd")).containsExactly(1, 2);
            assertThat(orders.deadLetters().length()).isOne();
        }
    }

    private App.Builder billing(Recorder listener) {
        return App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .listenerDefault("retry.initial-delay", "20ms")
                .with(listener);
    }
}
