package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.RetryAfterException;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Times here are lower bounds, which a busy machine can't break. */
@OnEveryDeployment
class RateLimitTest {

    private final TestStream orders;

    RateLimitTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
    }

    @Test
    void theLimitHoldsAcrossInstancesAndWaitingCostsNoAttempt() {
        Recorder billing = new Recorder();
        List<String> payloads =
                IntStream.rangeClosed(0, 40).mapToObj(String::valueOf).toList();
        try (App one = billing(billing, "40/s").start();
                App two = billing(billing, "40/s").start()) {
            long sentAt = System.nanoTime();
            one.streams().sendAll(orders.name(), payloads);

            await("all are handled").until(() -> billing.handled().size() == payloads.size());
            assertThat(Duration.ofNanos(System.nanoTime() - sentAt)).isGreaterThan(Duration.ofMillis(990));
            orders.awaitDrained("billing");
            assertThat(billing.handled()).containsExactlyInAnyOrderElementsOf(payloads);
            assertThat(billing.started()).extracting(StreamMessage::attempt).containsOnly(1);
            assertThat(one.deliveries("retry") + two.deliveries("retry")).isZero();
        }
    }

    @Test
    void aWaitLongerThanTheLeaseAndTheTimeoutFailsNothing() {
        Recorder billing = new Recorder();
        try (App app = billing(billing, "1/2s")
                .listenerDefault("lease", "1s")
                .listenerDefault("handler-timeout", "1s")
                .listenerDefault("retry.max-attempts", 1)
                .start()) {
            app.streams().sendAll(orders.name(), List.of("first", "second"));

            orders.awaitDrained("billing");
            assertThat(billing.handled()).containsExactlyInAnyOrder("first", "second");
            assertThat(orders.deadLetters().length()).isZero();
        }
    }

    @Test
    void aStopHandsBackWhatWaitsForItsTurnAndTheLimitOutlivesIt() {
        Recorder billing = new Recorder();
        try (App app = billing(billing, "1/h")
                .listenerDefault("lease", "1h")
                .listenerDefault("shutdown-timeout", "1h")
                .start()) {
            app.streams().sendAll(orders.name(), List.of("first", "second", "third"));
            await("two wait").until(() -> billing.handled().size() == 1 && orders.pending("billing") == 2);
        }

        assertThat(billing.started()).hasSize(1);
        assertThat(orders.consumers("billing")).containsExactly("rs:parked");
        assertThat(Duration.ofMillis(orders.redis().pttl("{" + orders.name() + "}:turn:billing")))
                .isBetween(Duration.ofMinutes(50), Duration.ofMinutes(61));
    }

    @Test
    void aHandlerChoosesItsNextTryAndThatCountsAsAnAttempt() {
        Queue<Long> starts = new ConcurrentLinkedQueue<>();
        Recorder billing = new Recorder(message -> {
            starts.add(System.nanoTime());
            throw new IllegalStateException(
                    new RetryAfterException(Duration.ofMillis(300), new NonRetryableException("overruled")));
        });
        try (App app = billing(billing, "")
                .listenerDefault("retry.initial-delay", "1h")
                .listenerDefault("retry.max-delay", "1h")
                .listenerDefault("retry.max-attempts", 2)
                .start()) {
            app.streams().send(orders.name(), "1");

            orders.awaitDrained("billing");
            assertThat(billing.attemptsAt("1")).containsExactly(1, 2);
            long first = starts.remove();
            assertThat(Duration.ofNanos(starts.remove() - first)).isGreaterThan(Duration.ofMillis(300));
            assertThat(orders.deadLetters().entries()).extracting("error_kind").containsExactly("handler");
        }
    }

    @Test
    void aRaisedLimitTakesEffectAtOnce() {
        Recorder billing = new Recorder();
        for (String limit : List.of("1/d", "100/s")) {
            try (App app = billing(billing, limit).start()) {
                app.streams().send(orders.name(), limit);
                orders.awaitDrained("billing");
            }
        }

        assertThat(billing.handled()).containsExactly("1/d", "100/s");
    }

    private App.Builder billing(Recorder listener, String rateLimit) {
        return App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .listenerDefault("rate-limit", rateLimit)
                .listenerDefault("concurrency", 4)
                .with(listener);
    }
}
