package io.github.reliablestreams.endpoint;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import org.junit.jupiter.api.Test;

class HealthEndpointTest {

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());

    @Test
    void aListenerThatIsDownFailsNeitherLivenessNorReadiness() {
        orders.redis().set(orders.name(), "text");
        try (App app = app().start()) {
            Http health = new Http(WebApp.address(app) + "/actuator/health");

            await("it is down").until(() -> health.get("/reliableStreams").status() == 503);
            assertThat(health.get("").body()).contains(orders.name() + "-billing", "WRONGTYPE");
            health.get("/redis").ok();
            health.get("/liveness").ok();
            health.get("/readiness").ok();
        } finally {
            orders.redis().del(orders.name());
        }
    }

    @Test
    void itCanBeSwitchedOff() {
        try (App app = app().property("management.health.reliable-streams.enabled", false)
                .start()) {
            assertThat(new Http(WebApp.address(app) + "/actuator/health")
                            .get("")
                            .body())
                    .contains("redis")
                    .doesNotContain("reliableStreams");
        }
    }

    private App.Builder app() {
        return WebApp.exposed(Stack.MVC, orders.topology().properties())
                .property(WebApp.EXPOSE, "health")
                .property("management.endpoint.health.show-details", "always")
                .listeningTo(orders, "billing")
                .with(new Recorder());
    }
}
