package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.DeliveryInterceptor.Chain;
import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.core.Ordered;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;

/** Interceptors that call {@link Chain#start()}. */
@SuppressWarnings("unused") // The starter calls the anonymous listeners.
class StartedChainTest extends ListenerTestBase {

    private static final Mono<Long> LATER = Mono.delay(Duration.ofMillis(20));

    private final Queue<String> events = new ConcurrentLinkedQueue<>();

    @AfterEach
    void resetReactor() {
        Hooks.disableAutomaticContextPropagation();
    }

    @Test
    void theAttemptTakesTheOutcomeOfTheWorkHoweverInterceptorsNest() {
        List.of("succeeds", "fails", "throws").forEach(payload -> orders.add("payload", payload));
        DeliveryInterceptor waits = (message, chain) -> {
            try {
                chain.proceed();
            } catch (NonRetryableException failure) {
                events.add("middle " + failure.getMessage());
                throw failure;
            }
        };
        drain(app(new At(1, noting("outer")), new At(2, waits), new At(3, noting("inner")), new Object() {
            @StreamListener(STREAM)
            Mono<Long> on(String payload) {
                return switch (payload) {
                    case "throws" -> throw new NonRetryableException("thrown");
                    case "fails" -> LATER.then(Mono.error(new NonRetryableException("late")));
                    default -> LATER;
                };
            }
        }));

        assertThat(String.join(", ", events))
                .isEqualTo("inner ok, outer ok, inner late, middle late, outer late,"
                        + " inner thrown, middle thrown, outer thrown");
        assertThat(deadLetters("payload")).containsExactlyInAnyOrder("fails", "throws");
    }

    @Test
    void aRetryWaitsForTheWorkOfAnInterceptorThatThrowsOrRunsItsChainAgain() {
        List.of("throws", "starts", "proceeds").forEach(payload -> orders.add("payload", payload, "_key", "same"));
        DeliveryInterceptor faulty = (message, chain) -> {
            chain.start();
            switch (message.payload().toString()) {
                case "starts" -> chain.start();
                case "proceeds" -> chain.proceed();
                default -> throw new IOException("no");
            }
        };
        drain(app(faulty, new Object() {
                    @StreamListener(stream = STREAM, ordered = true, concurrency = "4")
                    Mono<Long> on(String payload) {
                        events.add("start");
                        return LATER.then(LATER).doOnNext(zero -> events.add("end"));
                    }
                })
                .listenerDefault("retry.initial-delay", "1ms"));

        assertThat(String.join("", events)).isEqualTo("startend".repeat(6));
        assertThat(deadLetters("error_reason"))
                .satisfiesExactly(
                        reason -> assertThat(reason).contains("IOException: no"),
                        reason -> assertThat(reason).contains("again after chain.start()"),
                        reason -> assertThat(reason).contains("again after chain.start()"));
    }

    @Test
    void onlyTheWorkAndItsCallbacksHoldUpTheAcknowledgement() {
        CompletableFuture<Void> answer = new CompletableFuture<>();
        AtomicReference<Chain> unused = new AtomicReference<>();
        DeliveryInterceptor odd = (message, chain) -> {
            if (message.payload().equals("skipped")) {
                unused.set(chain);
                return;
            }
            CompletableFuture.supplyAsync(chain::start).join().thenRun(() -> {
                events.add("pending " + orders.pending(GROUP));
                throw new IllegalStateException("This changes nothing");
            });
            events.add("started");
        };
        try (App app = app(odd, new Object() {
                    @StreamListener(STREAM)
                    CompletableFuture<Void> on(String payload) {
                        events.add("handling " + payload);
                        return answer;
                    }
                })
                .start()) {
            orders.add("payload", "a");
            await("the work has started").until(() -> events.contains("started"));
            answer.complete(null);
            orders.add("payload", "skipped");
            awaitDrained(app);

            assertThatIllegalStateException().isThrownBy(unused.get()::start).withMessageContaining("too late");
            assertThat(events).containsExactly("handling a", "started", "pending 1");
            assertThat(deadLetters("payload")).isEmpty();
        }
    }

    @Test
    void aBlockingBatchKeepsItsNamedFailures() {
        List.of("a", "b", "c").forEach(payload -> orders.add("payload", payload));
        drain(app(new At(1, noting("batch")), new Object() {
            @StreamListener(stream = STREAM, batch = true)
            void on(List<String> batch, BatchFailures failures) {
                batch.stream()
                        .filter("b"::equals)
                        .forEach(payload -> failures.add(payload, new NonRetryableException("no")));
            }
        }));

        assertThat(events).containsOnly("batch ok");
        assertThat(deadLetters("payload")).containsExactly("b");
    }

    @Test
    void aTimeoutAndAStopCancelTheWorkAndEndTheStage() {
        DeliveryInterceptor watching = (message, chain) -> {
            chain.start().exceptionally(failure -> {
                events.add(chain.group() + " " + failure.getClass().getSimpleName());
                return null;
            });
            events.add(chain.group() + " started");
        };
        try (App app = app(watching, new Object() {
                    @StreamListener(stream = STREAM, group = "timed", id = "timed")
                    Mono<Object> timed(String payload) {
                        return Mono.never().doOnCancel(() -> events.add("timed cancelled"));
                    }

                    @StreamListener(stream = STREAM, group = "stopped", id = "stopped")
                    Mono<Object> stopped(String payload) {
                        return Mono.never().doOnCancel(() -> events.add("stopped cancelled"));
                    }
                })
                .property("reliable-streams.listeners.timed.handler-timeout", "200ms")
                .listenerDefault("retry.max-attempts", 100)
                .listenerDefault("shutdown-timeout", "100ms")
                .start()) {
            orders.add("payload", "a");
            await("the handler waits").until(() -> events.contains("stopped started"));
            app.listeners().stop("stopped");

            await("both are cancelled")
                    .untilAsserted(() -> assertThat(events)
                            .contains("timed cancelled", "timed CancellationException")
                            .contains("stopped cancelled", "stopped CancellationException"));
        }
    }

    @Test
    void aTestDoubleNeedsOnlyProceed() throws Exception {
        noting("double").intercept(null, new Chain() {
            @Override
            public String group() {
                return GROUP;
            }

            @Override
            public void proceed() throws IOException {
                throw new IOException("no");
            }
        });

        assertThat(events).containsExactly("double no");
    }

    private DeliveryInterceptor noting(String name) {
        return (message, chain) -> chain.start()
                .whenComplete(
                        (nothing, failure) -> events.add(name + " " + (failure == null ? "ok" : failure.getMessage())));
    }

    /** Gives an interceptor a place in the order, and the first message of each batch. */
    record At(int order, DeliveryInterceptor interceptor) implements DeliveryInterceptor, Ordered {

        @Override
        public int getOrder() {
            return order;
        }

        @Override
        public void intercept(StreamMessage<?> message, Chain chain) throws Exception {
            interceptor.intercept(message, chain);
        }

        @Override
        public void interceptBatch(List<? extends StreamMessage<?>> messages, Chain chain) throws Exception {
            intercept(messages.get(0), chain);
        }
    }
}
