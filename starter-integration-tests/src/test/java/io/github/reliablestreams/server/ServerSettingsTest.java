package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.complaints;
import static io.github.reliablestreams.server.Steps.linesWith;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class ServerSettingsTest {

    private static final String WAIT_FOR_AOF = "reliable-streams.send.wait-for-aof";

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    @Test
    void aServerThatMayEvictStreamsStopsStartUpAndTheFixIsNamed(CapturedOutput output) {
        limitMemory("allkeys-lru");

        assertThatThrownBy(() -> app().start()).rootCause().hasMessageContaining("allkeys-lru");

        assertThat(output)
                .contains("APPLICATION FAILED TO START", "noeviction", "reliable-streams.allow-eviction=true");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "maxmemory_policy:allkeys-lru",
                "maxmemory:\r\nmaxmemory_policy:allkeys-lru",
                "maxmemory:unknown\r\nmaxmemory_policy: ALLKEYS-LRU",
                "maxmemory:104857600"
            })
    void soDoesOneThatLeavesItsLimitOrItsPolicyOutOfInfo(String info) {
        redis.redis().configSet("maxmemory-policy", "allkeys-lru");
        try (TcpProxy proxy = TcpProxy.to(redis.port())) {
            proxy.answerWith("memory\r\n", "# Memory\r\nused_memory:1000\r\n" + info + "\r\n");

            assertThatThrownBy(() -> App.on(proxy.properties()).start().close())
                    .rootCause()
                    .hasMessageContainingAll("allkeys-lru", "noeviction");
        }
    }

    @Test
    void aPassingErrorDoesNotHideThePolicy(CapturedOutput output) {
        limitMemory("allkeys-lru");
        try (TcpProxy proxy = TcpProxy.to(redis.port())) {
            proxy.answerWithError("INFO\r\n", 1, "ERR internal error");
            assertThatThrownBy(() -> App.on(proxy.properties()).start().close())
                    .rootCause()
                    .hasMessageContaining("allkeys-lru");

            proxy.answerWithError("INFO\r\n", Integer.MAX_VALUE, "ERR internal error");
            try (App app = App.on(proxy.properties()).start()) {
                assertThat(app.streams().send("orders", "1")).isNotBlank();
                proxy.stopAnswering();

                await("the policy is reported")
                        .until(() ->
                                linesWith(output, "allkeys-lru").stream().anyMatch(line -> line.contains("ERROR")));
            }
        }
    }

    @Test
    void allowEvictionAcceptsItWithOneWarning(CapturedOutput output) {
        limitMemory("allkeys-lru");

        startTwiceAndSend(app().property("reliable-streams.allow-eviction", true));

        assertThat(complaints(output)).singleElement().asString().contains("allkeys-lru", "whole streams");
    }

    @Test
    void aPolicyThatMayEvictIdempotencyKeysGetsOneWarning(CapturedOutput output) {
        limitMemory("volatile-lru");

        startTwiceAndSend(app());

        assertThat(complaints(output)).singleElement().asString().contains("volatile-lru", "idempotency keys");
    }

    @Test
    void aPolicyWithoutALimitIsHarmless(CapturedOutput output) {
        redis.redis().configSet("maxmemory-policy", "allkeys-lru");

        startTwiceAndSend(app());

        assertThat(complaints(output)).isEmpty();
    }

    @Test
    void aServerThatHidesItsPolicyIsAccepted(CapturedOutput output) {
        limitMemory("allkeys-lru");
        redis.command("ACL SETUSER shop on >secret ~* +@all -@dangerous");

        startTwiceAndSend(
                app().property("spring.data.redis.username", "shop").property("spring.data.redis.password", "secret"));

        assertThat(output).doesNotContain(" WARN ", " ERROR ");
    }

    @Test
    void anUnfitServerThatWasDownAtStartUpIsReportedOnceItIsUp(CapturedOutput output) {
        limitMemory("allkeys-lru");
        try (TcpProxy proxy = TcpProxy.to(redis.port())) {
            proxy.refuse();
            try (App app = App.on(proxy.properties()).start()) {
                proxy.restore();

                await("the error is logged")
                        .until(() -> !linesWith(output, "allkeys-lru").isEmpty());
                assertThat(linesWith(output, "allkeys-lru"))
                        .singleElement()
                        .asString()
                        .contains("ERROR", "noeviction");
                assertThat(app.context().isRunning()).isTrue();
            }
        }
    }

    @Test
    void onlyAServerThatPersistsNothingGetsAWarningAndOnlyOne(CapturedOutput output) {
        startTwiceAndSend(app());
        assertThat(linesWith(output, "persists nothing"))
                .singleElement()
                .asString()
                .contains("appendonly");

        redis.redis().configSet("save", "3600 1");
        startTwiceAndSend(app());
        assertThat(linesWith(output, "persists nothing")).hasSize(1);
    }

    @Test
    void waitForAofStopsStartUpWithoutAnAppendOnlyFile() {
        assertThatThrownBy(() -> app().property(WAIT_FOR_AOF, true).start())
                .rootCause()
                .hasMessageContainingAll(WAIT_FOR_AOF, "appendonly yes");
    }

    @Test
    void waitForAofConfirmsOnlyWhatIsOnDiskOrNamesTheServerThatItNeeds() {
        try (RedisNode durable = RedisNode.start("--appendonly", "yes", "--appendfsync", "always")) {
            App.Builder builder = App.on(durable.properties())
                    .property(WAIT_FOR_AOF, true)
                    .property("reliable-streams.send.timeout", "3s");
            if (durable.redis().commandInfo("waitaof").get(0) == null) {
                assertThatThrownBy(builder::start).rootCause().hasMessageContainingAll(WAIT_FOR_AOF, "Redis 7.2");
                return;
            }
            try (App app = builder.start()) {
                assertThat(app.streams().send("orders", "on disk")).isNotBlank();

                durable.redis().configSet("appendfsync", "no");

                assertThatThrownBy(() -> app.streams().send("orders", "in a buffer"))
                        .isInstanceOf(SendUnconfirmedException.class);
            }
        }
    }

    private App.Builder app() {
        return App.on(redis.properties());
    }

    private void limitMemory(String policy) {
        redis.redis().configSet("maxmemory", "100mb");
        redis.redis().configSet("maxmemory-policy", policy);
    }

    private static void startTwiceAndSend(App.Builder builder) {
        try (App app = builder.start()) {
            app.context().stop();
            app.context().start();
            assertThat(app.streams().send("orders", "1")).isNotBlank();
        }
    }
}
