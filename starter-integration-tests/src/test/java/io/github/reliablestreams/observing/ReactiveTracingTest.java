package io.github.reliablestreams.observing;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import io.micrometer.observation.ObservationRegistry;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpStatus;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;

class ReactiveTracingTest {

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());
    private final Spans spans = new Spans();

    @BeforeEach
    @AfterEach
    void resetReactor() {
        Hooks.disableAutomaticContextPropagation();
    }

    @Test
    void aCallAndASendOnAnotherThreadAreChildrenOfTheDelivery() {
        try (App app = app().start()) {
            String delivery = deliver(app).getSpanId();

            assertThat(parentOf("http get")).isEqualTo(delivery);
            assertThat(parentOf("send " + orders.name() + ":receipts")).isEqualTo(delivery);
        }
    }

    @Test
    void anApplicationMayKeepTheTraceInReactorsContextAlone() {
        try (App app =
                app().property("spring.reactor.context-propagation", "limited").start()) {
            String delivery = deliver(app).getSpanId();

            assertThat(parentOf("http get")).isEqualTo(delivery);
            assertThat(Hooks.isAutomaticContextPropagationEnabled()).isFalse();
        }
    }

    private SpanData deliver(App app) {
        app.streams().send(orders.name(), orders.name() + ":receipts");
        return spans.awaitEnded("process " + orders.name(), 1).get(0);
    }

    private String parentOf(String name) {
        return spans.awaitEnded(name, 1).get(0).getParentSpanId();
    }

    private App.Builder app() {
        return App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .property("management.metrics.use-global-registry", false)
                .property("management.tracing.sampling.probability", 1)
                .with(Spans.Tracer.class, spans, Billing.class);
    }

    static class Billing {

        private final StreamTemplate streams;
        private final WebClient provider;

        Billing(StreamTemplate streams, ObservationRegistry observations) {
            this.streams = streams;
            this.provider = WebClient.builder()
                    .observationRegistry(observations)
                    .exchangeFunction(request ->
                            Mono.just(ClientResponse.create(HttpStatus.OK).build()))
                    .build();
        }

        @StreamListener(stream = "${test.stream}", group = "billing")
        Mono<String> charge(String replyTo) {
            return Mono.delay(Duration.ofMillis(1))
                    .then(provider.get().uri("/charges").retrieve().toBodilessEntity())
                    .delayElement(Duration.ofMillis(1))
                    .then(Mono.fromFuture(() -> streams.sendAsync(replyTo, "charged")));
        }
    }
}
