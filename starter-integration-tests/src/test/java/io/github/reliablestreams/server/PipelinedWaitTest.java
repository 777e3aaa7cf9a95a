package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.payloads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.ReplicatedRedis;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Once a replica has confirmed a send, the next one's WAIT leaves with its append. */
class PipelinedWaitTest {

    private static final String IN_DOUBT = "in doubt";

    @AutoClose
    private final ReplicatedRedis redis = ReplicatedRedis.start();

    @AutoClose
    private final TcpProxy proxy = TcpProxy.to(redis.primary().port());

    private final TestStream orders = TestStream.on(redis);

    @Test
    void aSendSpeaksToThePrimaryOnce() {
        try (App app = afterOneSend("auto", "10s")) {
            long before = proxy.roundTrips();

            for (int i = 0; i < 100; i++) {
                app.streams().send(orders.name(), "plain");
                app.streams().send(orders.name(), OutgoingMessage.of("keyed").idempotencyKey("key " + i));
                assertThat(redis.replica().redis().xlen(orders.name())).isEqualTo(2 * i + 3);
            }

            assertThat(proxy.roundTrips() - before).as("for 200 sends").isLessThan(380); // Two each would make 400.
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theWaitBehindAScriptThatIsMissingOrRefusedDoesNotCountForTheNextScript(boolean missing) {
        try (App app = afterOneSend("auto", "2s")) {
            if (missing) {
                redis.primary().redis().scriptFlush();
            } else {
                proxy.answerWithError(IN_DOUBT, 1, "ERR refused");
            }
            await("a WAIT that follows no write would succeed").until(this::replicaHasReportedAll);
            redis.replica().pauseWrites();

            assertUnconfirmed(app);
        }
    }

    @Test
    void aResendThatAppendsNothingWaitsForTheFirstTrysEntry() {
        try (App app = afterOneSend("auto", "2s")) {
            redis.replica().pauseWrites();
            CompletableFuture<Void> cut = proxy.dropReplyTo(IN_DOUBT);

            assertUnconfirmed(app);
            assertThat(cut).isDone();
        }
    }

    @Test
    void aReplicaThatHasJoinedSinceTheLastSendIsWaitedForToo() {
        try (RedisNode second = RedisNode.start();
                App app = afterOneSend("auto", "2s")) {
            second.follow(redis.primary());
            AtomicInteger censuses = count("INFO", "replication");
            await("one census is complete, as the next has begun").until(() -> censuses.get() >= 2);
            second.pauseWrites();

            assertUnconfirmed(app);
            assertThat(redis.replica().redis().xlen(orders.name())).isEqualTo(2);
        }
    }

    @Test
    void aRefusedWaitLetsASendGoOnOnlyUnderAuto() {
        try (App auto = afterOneSend("auto", "10s");
                App one = afterOneSend("1", "2s")) {
            redis.primary().command("ACL SETUSER default -wait");

            auto.streams().send(orders.name(), "unreplicated");
            assertThatThrownBy(() -> one.streams().send(orders.name(), IN_DOUBT))
                    .isInstanceOf(SendUnconfirmedException.class);

            assertThat(payloads(orders)).containsExactly("first", "first", "unreplicated", IN_DOUBT);
        }
    }

    @Test
    void aRefusedAppendIsRejectedAndLeavesNoConnectionBlocked() {
        try (App app = afterOneSend("1", "10s")) {
            AtomicInteger waits = count("WAIT", "1");
            redis.replica().stop();
            proxy.answerWithError("unwanted", Integer.MAX_VALUE, "ERR refused");
            Runnable rejectedSend = () -> assertThatThrownBy(() -> app.streams().send(orders.name(), "unwanted"))
                    .isInstanceOf(SendRejectedException.class);

            rejectedSend.run();
            assertThat(redis.primary().statistic("blocked_clients")).isZero();
            assertThat(waits.getAndSet(0)).isPositive();

            rejectedSend.run();
            assertThat(waits).as("waits that hold the next refusal up").hasValue(0);
        }
    }

    /** On a busy machine the first send may outlast a short timeout, so it has a key and is repeated. */
    private App afterOneSend(String replicas, String timeout) {
        App app = App.on(proxy.properties())
                .property("reliable-streams.send.wait-for-replicas", replicas)
                .property("reliable-streams.send.timeout", timeout)
                .start();
        OutgoingMessage first = OutgoingMessage.of("first").idempotencyKey(replicas);
        await("a send is confirmed")
                .ignoreExceptions()
                .until(() -> app.streams().send(orders.name(), first) != null);
        return app;
    }

    private AtomicInteger count(String command, String firstArgument) {
        AtomicInteger count = new AtomicInteger();
        proxy.rewrite(words -> {
            if (words.size() > 1 && words.subList(0, 2).equals(List.of(command, firstArgument))) {
                count.incrementAndGet();
            }
            return words;
        });
        return count;
    }

    private boolean replicaHasReportedAll() {
        long written = redis.primary().statistic("master_repl_offset");
        return redis.primary().redis().info("replication").contains(",offset=" + written + ",");
    }

    private void assertUnconfirmed(App app) {
        assertThatThrownBy(() -> app.streams().send(orders.name(), IN_DOUBT))
                .isInstanceOf(SendUnconfirmedException.class);
        await("the primary has it once")
                .untilAsserted(() -> assertThat(payloads(orders)).containsExactly("first", IN_DOUBT));
    }
}
