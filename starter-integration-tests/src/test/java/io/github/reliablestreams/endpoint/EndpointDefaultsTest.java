package io.github.reliablestreams.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.fixture.Topology;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What the endpoint withholds until it is told otherwise. */
class EndpointDefaultsTest {

    private static final Topology REDIS = Deployment.STANDALONE.shared();

    private final TestStream stream = Letters.withGroups(TestStream.on(REDIS), "billing");
    private final String name = stream.name();

    @ParameterizedTest
    @CsvSource({
        "MVC, management.endpoints.web.exposure.include, health",
        "WEBFLUX, management.endpoint.streams.access, none",
        "WEBFLUX, reliable-streams.enabled, false"
    })
    void itIsOffUntilExposed(Stack stack, String property, String value) {
        try (App app =
                WebApp.open(stack, REDIS.properties()).property(property, value).start()) {
            Http http = new Http(WebApp.endpoint(app));

            assertThat(Stream.of("", "/dashboard", "/dashboard/", "/dashboard/main.js"))
                    .allSatisfy(path -> assertThat(http.get(path).status()).isEqualTo(404));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "MVC, management.endpoint.streams.show-payloads, true",
        "WEBFLUX, management.endpoints.access.default, unrestricted"
    })
    void onlyItsOwnAccessSettingAllowsChanges(Stack stack, String property, String value) {
        assertReadOnly(
                WebApp.exposed(stack, REDIS.properties()).property(property, value), WebApp.ACCESS + "=unrestricted");
    }

    @Test
    void theMostThatIsPermittedToAnyEndpointStillHolds() {
        String cap = "management.endpoints.access.max-permitted";

        assertReadOnly(WebApp.open(Stack.WEBFLUX, REDIS.properties()).property(cap, "read-only"), cap);
    }

    @Test
    void noTextOfAMessageOrItsErrorLeavesTheServer() {
        String[] fields = {"payload", "secret", "_key", "secret", "_id", "secret", "secret-header", "secret"};
        String retrying = stream.add(fields);
        Seed seed = new Seed(stream).park("billing", 1, 1);
        stream.redis().hset(seed.helper("crashes:billing"), retrying, "!handler A secret");
        stream.redis().hset(seed.helper("failing:billing"), "*", "5 5 0 0 - - handler A secret");
        Letters.add(stream, "billing", "handler", "The secret was a timeout", fields);
        Letters.add(stream, "billing", "handler", "Another secret", fields);
        Letters.add(stream, "billing", "timeout", "A late secret", fields);
        stream.deadLetters().add("secret", "secret", "error_kind", "secret");

        try (App app = WebApp.exposed(Stack.MVC, REDIS.properties())
                .property(WebApp.ACCESS, "unrestricted")
                .start()) {
            Http http = new Http(WebApp.endpoint(app));
            app.streams()
                    .send(
                            name,
                            OutgoingMessage.of("secret")
                                    .key("secret")
                                    .scheduleId("secret")
                                    .delay(Duration.ofHours(1)));
            String errorId = WebApp.admin(app)
                    .errors(name, DeadLetterFilter.all().error("Another"))
                    .groups()
                    .get(0)
                    .latest()
                    .errorId();

            assertThat(Stream.of(
                            http.get("", "stream", name),
                            http.get("/entries", "stream", name),
                            http.get("/retries", "stream", name, "group", "billing"),
                            http.get("/delayed", "stream", name),
                            http.get("/find", "stream", name, "by", "id", "value", retrying),
                            http.get("/find", "stream", name, "by", "id", "value", "1-1"),
                            http.get("/dead-letters", "stream", name),
                            http.get("/errors", "stream", name),
                            http.get("/unfinished", "stream", name, "group", "billing"),
                            http.post("/replay", "stream", name, "all", true, "dryRun", true)))
                    .allSatisfy(reply -> assertThat(reply.ok().toString()).doesNotContain("secret", errorId));

            JsonNode errors = http.get("/errors", "stream", name).ok();
            assertThat(errors.findValuesAsString("kind")).containsExactlyInAnyOrder("handler", "timeout", "foreign");
            assertThat(errors.at("/items/0/count").asInt()).isEqualTo(2);

            assertThat(http.get("", "stream", name)
                            .ok()
                            .at("/streams/0/groups/0/failures/0/kind")
                            .asString())
                    .isEqualTo("handler");

            // No filter tells whether a guess at the text is right.
            for (String by : new String[] {"text", "key", "idempotency-key"}) {
                http.get("/find", "stream", name, "by", by, "value", "secret").isRefused(403, WebApp.SHOW_PAYLOADS);
            }
            http.get("/dead-letters", "stream", name, "error", "secret").isRefused(403, WebApp.SHOW_PAYLOADS);
            http.get("/errors", "stream", name, "errorId", errorId).isRefused(403, WebApp.SHOW_PAYLOADS);
            http.post("/delete", "stream", name, "error", "secret", "dryRun", true)
                    .isRefused(403, WebApp.SHOW_PAYLOADS);
            assertThat(http.get("/dead-letters", "stream", name, "kind", "secret")
                            .ok()
                            .get("items"))
                    .isEmpty();
            assertThat(http.post("/delete", "stream", name, "kind", "timeout", "dryRun", false)
                            .ok()
                            .get("done")
                            .asInt())
                    .isOne();
        }
    }

    private void assertReadOnly(App.Builder builder, String setting) {
        Letters.add(stream, "billing", "handler", "boom", "payload", "a");
        try (App app = builder.start()) {
            Http http = new Http(WebApp.endpoint(app));

            http.post("/delete", "stream", name, "all", true, "dryRun", false).isRefused(403, setting);

            assertThat(http.get("/permissions").ok().get("whyReadOnly").asString())
                    .contains(setting);
            assertThat(http.get("", "stream", name)
                            .ok()
                            .at("/streams/0/deadLetters")
                            .asInt())
                    .isOne();
        }
    }
}
