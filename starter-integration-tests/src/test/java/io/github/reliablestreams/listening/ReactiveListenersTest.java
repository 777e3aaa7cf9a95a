package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.micrometer.context.ContextRegistry;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@SuppressWarnings("unused") // The starter calls the anonymous listeners.
@ExtendWith(OutputCaptureExtension.class)
class ReactiveListenersTest extends ListenerTestBase {

    private static final Mono<Long> LATER = Mono.delay(Duration.ofMillis(5));
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();
    private static final String TAKE_MANY_THREADS = "are reactive, but take more than 200 threads";

    private final Queue<String> events = new ConcurrentLinkedQueue<>();

    @AfterEach
    void resetReactor() {
        Hooks.disableAutomaticContextPropagation();
        ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tenThousandHandlersWaitAtOnceOnAFewThreads(boolean intercepted, CapturedOutput output) {
        DeliveryInterceptor tenants = (message, chain) -> {
            TENANT.set(message.payload().toString());
            try {
                chain.start();
            } finally {
                TENANT.remove();
            }
        };
        ContextRegistry.getInstance().registerThreadLocalAccessor("tenant", TENANT);
        AtomicInteger waiting = new AtomicInteger();
        CompletableFuture<Void> answer = new CompletableFuture<>();
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        try (App app = app(new Object() {
                    @StreamListener(stream = STREAM, concurrency = "10000")
                    Mono<Void> on(String payload) {
                        return Mono.fromFuture(answer, true)
                                .doOnSubscribe(subscription -> waiting.incrementAndGet())
                                .then(Mono.fromRunnable(() -> events.add("tenant " + TENANT.get())));
                    }
                })
                .with(intercepted ? new Object[] {tenants} : new Object[0])
                .listenerDefault("handler-timeout", "10m")
                .start()) {
            int before = threads.getThreadCount();
            threads.resetPeakThreadCount();
            app.streams().sendAll(orders.name(), Collections.nCopies(10_000, "a"));
            await("all handlers wait").until(() -> waiting.get() == 10_000);
            assertThat(orders.pending(GROUP)).isEqualTo(10_000);

            answer.complete(null);
            awaitDrained(app);

            LogFactory.getLog(getClass())
                    .info("Threads: " + before + " before, at most " + threads.getPeakThreadCount());
            assertThat(threads.getPeakThreadCount() - before).isLessThan(72);
            assertThat(app.deliveries("success")).isEqualTo(10_000);
            assertThat(events).containsOnly(intercepted ? "tenant a" : "tenant null");
            assertThat(output).doesNotContain(TAKE_MANY_THREADS);
        }
    }

    @Test
    void anInterceptorThatWaitsGetsAThreadForEachHandlerAndOneWarning(CapturedOutput output) {
        AtomicInteger waiting = new AtomicInteger();
        CompletableFuture<Void> answer = new CompletableFuture<>();
        DeliveryInterceptor waits = (message, chain) -> chain.proceed();
        try (App app = app(waits, new Object() {
                    @StreamListener(stream = STREAM, concurrency = "220")
                    Mono<Void> on(String payload) {
                        return Mono.fromFuture(answer, true).doOnSubscribe(subscription -> waiting.incrementAndGet());
                    }
                })
                .start()) {
            app.streams().sendAll(orders.name(), Collections.nCopies(40, "a"));
            await("more handlers wait than a reactive listener has threads").until(() -> waiting.get() == 40);
            assertThat(output).doesNotContain(TAKE_MANY_THREADS);

            app.streams().sendAll(orders.name(), Collections.nCopies(180, "a"));
            await("all handlers wait").until(() -> waiting.get() == 220);
            answer.complete(null);
            awaitDrained(app);

            assertThat(output.getAll()).containsOnlyOnce(TAKE_MANY_THREADS);
        }
    }

    @Test
    void theEndOfTheResultDecidesTheOutcome() {
        List.of("succeeds", "fails once", "fails after a value", "throws", "gives null")
                .forEach(payload -> orders.add("payload", payload));
        drain(app(new Object() {
            @StreamListener(stream = STREAM, idempotencyKey = "payload")
            @Nullable
            Flux<Long> on(StreamMessage<String> message) throws IOException {
                events.add(message.payload());
                return switch (message.payload()) {
                    case "fails once" -> LATER.flux().map(zero -> 1L / (message.attempt() - 1));
                    case "fails after a value" -> LATER.concatWith(Mono.error(new NonRetryableException("no")));
                    case "throws" -> throw new IOException("no");
                    case "gives null" -> null;
                    default -> LATER.flux();
                };
            }
        }));

        assertThat(events)
                .containsExactlyInAnyOrder(
                        "succeeds",
                        "fails once",
                        "fails once",
                        "fails after a value",
                        "throws",
                        "throws",
                        "gives null");
        assertThat(deadLetters("payload")).containsExactlyInAnyOrder("fails after a value", "throws");
    }

    @Test
    void anOrderedHandlerStartsAfterTheLastHasEndedAndNeverOnItsThread() {
        List.of("a", "b", "c").forEach(payload -> orders.add("payload", payload, "_key", "same"));
        drain(app(new Object() {
            @StreamListener(stream = STREAM, ordered = true, concurrency = "10")
            Mono<Long> on(String payload) {
                events.add((Schedulers.isInNonBlockingThread() ? "on an event loop " : "start ") + payload);
                return LATER.doOnNext(zero -> events.add("end " + payload));
            }
        }));

        assertThat(events).containsExactly("start a", "end a", "start b", "end b", "start c", "end c");
    }

    @Test
    void aBatchMayNameFailuresFromAnotherThread() {
        List.of("a", "b", "c").forEach(payload -> orders.add("payload", payload));
        drain(app(new Object() {
            @StreamListener(stream = STREAM, batch = true)
            Mono<Long> on(List<String> batch, BatchFailures failures) {
                return LATER.doOnNext(zero -> batch.stream()
                        .filter("b"::equals)
                        .forEach(payload -> failures.add(payload, new NonRetryableException("no"))));
            }
        }));

        assertThat(deadLetters("payload")).containsExactly("b");
    }

    @Test
    void aTimeoutCancelsTheSubscription() {
        try (App app = app(new Object() {
                    @StreamListener(stream = STREAM, id = "group")
                    Mono<Object> inGroup(String payload) {
                        return never("group");
                    }

                    @StreamListener(stream = STREAM, id = "all", broadcast = true)
                    Mono<Object> everywhere(String payload) {
                        return never("broadcast");
                    }
                })
                .listenerDefault("handler-timeout", "500ms")
                .start()) {
            // On a busy machine a message can time out before its handler is called.
            await("both are cancelled").pollInterval(Duration.ofMillis(600)).until(() -> {
                orders.add("payload", "a");
                return events.containsAll(List.of("group cancelled", "broadcast cancelled"));
            });
            await("a dead letter").until(() -> orders.deadLetters().length() > 0);

            assertThat(orders.deadLetters().entries().get(0).toString()).contains("handler-timeout");
        }
    }

    @Test
    void aStopCancelsWhatOutlastsItsTimeoutAndHandsTheMessageBack() {
        orders.add("payload", "a");
        try (App app = app(new Object() {
                    @StreamListener(STREAM)
                    Mono<Object> on(StreamMessage<String> message) {
                        return events.isEmpty()
                                ? never("first")
                                : Mono.fromRunnable(() -> events.add("attempt " + message.attempt()));
                    }
                })
                .listenerDefault("shutdown-timeout", "100ms")
                .start()) {
            String id = orders.name() + "-" + GROUP;
            await("the handler waits").until(() -> events.contains("first subscribed"));

            app.listeners().stop(id);
            await("it is cancelled").until(() -> events.contains("first cancelled"));
            app.listeners().start(id);
            awaitDrained(app);

            assertThat(events).containsExactly("first subscribed", "first cancelled", "attempt 1");
        }
    }

    @Test
    void anInterceptorWrapsAllOfTheWorkAndSeesItsFailure() {
        orders.add("payload", "a");
        DeliveryInterceptor forgiving = (message, chain) -> {
            try {
                chain.proceed();
            } catch (IOException failure) {
                events.add(failure.getMessage());
            }
        };
        drain(app(forgiving, new Object() {
            @StreamListener(STREAM)
            Mono<Void> on(String payload) {
                return LATER.then(Mono.error(new IOException("late")));
            }
        }));

        assertThat(events).containsExactly("late");
    }

    @Test
    void aMonoOfAMonoStopsStartUp() {
        Object listener = new Object() {
            @StreamListener(STREAM)
            Mono<Mono<Long>> on(String payload) {
                return LATER.map(zero -> LATER);
            }
        };

        assertThatThrownBy(() -> app(listener).start()).hasMessageContainingAll("completes with a Mono", "flatMap");
    }

    private Mono<Object> never(String name) {
        return Mono.never()
                .doOnSubscribe(subscription -> events.add(name + " subscribed"))
                .doOnCancel(() -> events.add(name + " cancelled"));
    }
}
