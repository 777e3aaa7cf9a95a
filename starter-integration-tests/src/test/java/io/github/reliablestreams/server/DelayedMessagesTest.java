package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.awaitHandled;
import static io.github.reliablestreams.server.Steps.listening;
import static io.github.reliablestreams.server.Steps.payloads;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class DelayedMessagesTest {

    private static final String DUE_TIMES = "{orders}:delayed";

    @AutoClose
    private final RedisNode redis = RedisNode.start("--appendonly", "yes", "--appendfsync", "always");

    private final TestStream orders = new TestStream(redis, "orders");
    private final Recorder billing = new Recorder();

    @Test
    void aMessageSurvivesARestartOfRedis() {
        try (App app = listening(redis.properties(), orders, billing).start()) {
            sendForLater(app);
            redis.kill();
            redis.restart();
            await("Redis has loaded").until(() -> redis.redis().zcard(DUE_TIMES) == 1);
            makeDue();

            awaitHandled(billing, "later");
            assertThat(payloads(orders)).containsExactly("later");
        }
    }

    @Test
    void aFullServerStillReleasesWhatIsDue() {
        try (App app = listening(redis.properties(), orders, billing).start()) {
            app.streams().send(orders.name(), OutgoingMessage.of("later").delay(Duration.ofSeconds(2)));
            redis.redis().configSet("maxmemory", "1");

            awaitHandled(billing, "later");
            assertThat(redis.redis().exists(DUE_TIMES)).isZero();
        }
    }

    @Test
    void aDeniedCommandIsNamedAndAppendsNothingTwice(CapturedOutput output) {
        redis.command("ACL SETUSER shop on >secret ~* +@all -xdel");
        try (App app = listening(redis.properties(), orders, billing)
                .property("spring.data.redis.username", "shop")
                .property("spring.data.redis.password", "secret")
                .start()) {
            sendForLater(app);
            makeDue();
            await("the command is named").untilAsserted(() -> assertThat(output).contains("(in XDEL)"));
            redis.command("ACL SETUSER shop +xdel");

            awaitHandled(billing, "later");
            assertThat(payloads(orders)).containsExactly("later");
        }
    }

    @Test
    void aMessageThatAnotherClientDeletedIsLoggedAsLost(CapturedOutput output) {
        try (App app = listening(redis.properties(), orders, billing).start()) {
            sendForLater(app);
            redis.redis().del("{orders}:delayed-entries");
            makeDue();

            await("it is logged")
                    .untilAsserted(() -> assertThat(output).contains("delayed messages of 'orders' are lost"));
            assertThat(redis.redis().exists(DUE_TIMES)).isZero();
            assertThat(orders.length()).isZero();
        }
    }

    private void sendForLater(App app) {
        app.streams().send(orders.name(), OutgoingMessage.of("later").delay(Duration.ofHours(1)));
    }

    private void makeDue() {
        redis.redis().zadd(DUE_TIMES, 0, redis.redis().zrange(DUE_TIMES, 0, 0).get(0));
    }
}
