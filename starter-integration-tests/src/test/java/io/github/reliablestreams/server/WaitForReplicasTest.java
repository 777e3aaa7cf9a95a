package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.complaints;
import static io.github.reliablestreams.server.Steps.payloads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.ReplicatedRedis;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class WaitForReplicasTest {

    private static final String WAIT_FOR = "reliable-streams.send.wait-for-replicas";
    private static final String TIMEOUT = "reliable-streams.send.timeout";

    @AutoClose
    private final ReplicatedRedis redis = ReplicatedRedis.start();

    private final TestStream orders = TestStream.on(redis);

    @Test
    void aSilentReplicaMakesSendsUnconfirmedUntilItAnswers() {
        try (App app = sender().property(TIMEOUT, "2s").start()) {
            app.streams().send(orders.name(), "1");
            assertThat(redis.replica().redis().xlen(orders.name())).isEqualTo(1);

            redis.replica().pauseWrites();
            assertUnconfirmed(app);

            redis.replica().resumeWrites();
            app.streams().send(orders.name(), "3");
            assertThat(redis.replica().redis().xlen(orders.name())).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"+@all", "+@all -@dangerous"})
    void aReplicaThatShutsDownOnlyDelaysSends(String rights) {
        try (App app = senderWith(rights).start()) {
            app.streams().send(orders.name(), "1");

            redis.replica().stop();
            app.streams().send(orders.name(), "2");
            app.streams().send(orders.name(), "3");

            assertThat(payloads(orders)).containsExactly("1", "2", "3");
        }
    }

    @Test
    void aSendWaitsForTheReplicaEvenWhereInfoIsDenied() {
        try (App app = senderWith("+@all -@dangerous").property(TIMEOUT, "2s").start()) {
            app.streams().send(orders.name(), "1");

            redis.replica().pauseWrites();

            assertUnconfirmed(app);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"+@all -wait", "+@all -wait -info"})
    void aServerWithoutWaitGetsOneLogLine(String rights, CapturedOutput output) {
        redis.replica().pauseWrites();
        try (App app = senderWith(rights).start()) {
            app.streams().send(orders.name(), "1");
            app.streams().send(orders.name(), "2");

            assertThat(complaints(output)).singleElement().asString().contains("refuses the WAIT command", WAIT_FOR);
        }
    }

    @ParameterizedTest
    @CsvSource({"WAIT, 1, 2s", "WAIT, 1000, 2s", "INFO, 1000, 8s"})
    void aPassingErrorNeitherConfirmsASendNorEndsTheWaiting(
            String command, int times, String timeout, CapturedOutput output) {
        try (TcpProxy proxy = TcpProxy.to(redis.primary().port());
                App app = App.on(proxy.properties()).property(TIMEOUT, timeout).start()) {
            app.streams().send(orders.name(), "1");
            redis.replica().pauseWrites();

            proxy.answerWithError(command + "\r\n", times, "ERR internal error");
            assertUnconfirmed(app);

            proxy.stopAnswering();
            redis.replica().resumeWrites();
            app.streams().send(orders.name(), "3");
            assertThat(redis.replica().redis().xlen(orders.name())).isEqualTo(3);
            assertThat(output).doesNotContain("refuses the WAIT command");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "1"})
    void aPassingErrorAtStartUpIsNoRefusal(String replicas) {
        try (TcpProxy proxy = TcpProxy.to(redis.primary().port())) {
            proxy.answerWithError("WAIT\r\n", Integer.MAX_VALUE, "ERR internal error");
            try (App app = App.on(proxy.properties())
                    .property(WAIT_FOR, replicas)
                    .property(TIMEOUT, "1s")
                    .start()) {
                proxy.stopAnswering();
                redis.replica().pauseWrites();

                assertUnconfirmed(app);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"+@all", "+@all -info"})
    void sendsGoOnWhileWaitIsDeniedAndWaitAgainOnceItIsAllowed(String rights, CapturedOutput output) {
        try (App app = senderWith(rights).property(TIMEOUT, "2s").start()) {
            redis.primary().command("ACL SETUSER shop -wait");
            await("a send meets the refusal").until(() -> sendAndSee(app, output, "refuses the WAIT command"));

            redis.primary().command("ACL SETUSER shop +wait");
            await("a send tries again").until(() -> sendAndSee(app, output, "allows WAIT again"));
            redis.replica().pauseWrites();

            assertUnconfirmed(app);
        }
    }

    @Test
    void aNumberOnAServerWithoutWaitStopsStartUp() {
        assertThatThrownBy(() -> senderWith("+@all -wait").property(WAIT_FOR, 1).start())
                .rootCause()
                .hasMessageContainingAll(WAIT_FOR, "refuses the WAIT command");
    }

    @Test
    void aNumberIsNeverLowered() {
        try (App app = sender().property(WAIT_FOR, 1).property(TIMEOUT, "7s").start()) {
            app.streams().send(orders.name(), "1");

            redis.replica().stop();

            assertUnconfirmed(app);
        }
    }

    @Test
    void aNumberCountsEveryReplica() {
        try (App app = sender().property(WAIT_FOR, 2).property(TIMEOUT, "1s").start()) {
            assertUnconfirmed(app);
        }
    }

    @Test
    void oneSilentReplicaOfTwoOnlyDelaysSends() {
        try (RedisNode second = RedisNode.start()) {
            second.follow(redis.primary());
            try (App app = sender().start()) {
                app.streams().send(orders.name(), "1");
                assertThat(second.redis().xlen(orders.name())).isOne();

                second.pauseWrites();
                app.streams().send(orders.name(), "2");
                app.streams().send(orders.name(), "3");

                assertThat(redis.replica().redis().xlen(orders.name())).isEqualTo(3);
            }
        }
    }

    @Test
    void aReplicaThatStaysWithTheOldPrimaryConfirmsNothingAfterAPromotion() {
        try (RedisNode second = RedisNode.start();
                TcpProxy address = TcpProxy.to(redis.primary().port())) {
            second.follow(redis.primary());
            try (App app = App.on(address.properties()).property(TIMEOUT, "30s").start()) {
                app.streams().send(orders.name(), "before");

                redis.promoteReplica();
                address.retarget(redis.primary().port());
                app.streams().send(orders.name(), "after");

                assertThat(payloads(orders)).containsExactly("before", "after");
            }
        }
    }

    private App.Builder sender() {
        return App.on(redis.primary().properties());
    }

    private App.Builder senderWith(String rights) {
        redis.primary().command("ACL SETUSER shop on >secret ~* " + rights);
        return sender().property("spring.data.redis.username", "shop").property("spring.data.redis.password", "secret");
    }

    private boolean sendAndSee(App app, CapturedOutput output, String text) {
        app.streams().send(orders.name(), "another");
        return output.getAll().contains(text);
    }

    private void assertUnconfirmed(App app) {
        assertThatThrownBy(() -> app.streams().send(orders.name(), "in doubt"))
                .isInstanceOf(SendUnconfirmedException.class)
                .hasMessageContaining("replica");
    }
}
