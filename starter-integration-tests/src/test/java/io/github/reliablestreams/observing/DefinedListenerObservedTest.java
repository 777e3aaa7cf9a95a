package io.github.reliablestreams.observing;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.ListenerDefinition;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

class DefinedListenerObservedTest {

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());
    private final TestStream broken = TestStream.on(orders.topology());
    private final Spans spans = new Spans();

    @Test
    void aDefinedListenerIsTracedAndCountsTowardHealthUntilItIsUnregistered() {
        broken.redis().set(broken.name(), "not a stream");
        try (App app = App.on(orders.topology().properties())
                .with(Spans.Tracer.class, spans, HealthTest.Indicator.class)
                .property("management.tracing.sampling.probability", 1)
                .property("management.metrics.use-global-registry", false)
                .start()) {
            HealthIndicator health = app.context().getBean("reliableStreamsHealthIndicator", HealthIndicator.class);
            String id = app.listeners()
                    .register(ListenerDefinition.of(orders.name(), "billing", String.class, order -> {})
                            .alsoOn(broken.name())
                            .id("tenant"));
            app.streams().send(orders.name(), "A-1");

            assertThat(spans.awaitEnded("process " + orders.name(), 1).get(0).getParentSpanId())
                    .isEqualTo(
                            spans.awaitEnded("send " + orders.name(), 1).get(0).getSpanId());
            await("it is down").until(() -> health.health().getDetails().containsKey(id));

            app.listeners().unregister(id);

            assertThat(health.health()).isEqualTo(Health.up().build());
        } finally {
            broken.redis().del(broken.name());
        }
    }
}
