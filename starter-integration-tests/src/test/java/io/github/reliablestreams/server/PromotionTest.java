package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.GROUP;
import static io.github.reliablestreams.server.Steps.exerciseEveryOutcome;
import static io.github.reliablestreams.server.Steps.listening;
import static io.github.reliablestreams.server.Steps.payloads;
import static io.github.reliablestreams.server.Steps.pickyListener;
import static io.github.reliablestreams.server.Steps.withRetriesAndKeys;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.ReplicatedRedis;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.core.StringRedisTemplate;

/** A replica is promoted by hand, behind one address or in a static master/replica list. */
class PromotionTest {

    private static final String WAIT = "\r\nWAIT\r\n";

    @AutoClose
    private final ReplicatedRedis redis = ReplicatedRedis.start();

    @AutoClose
    private final TcpProxy proxy = TcpProxy.to(redis.primary().port());

    private final TestStream orders = TestStream.on(redis);
    private final Recorder billing = new Recorder();

    @Test
    void behindOneAddressEverySendThatReturnedIsHandled() {
        try (App app = listening(proxy.properties(), orders, billing).start();
                Load load = new Load(app, orders)) {
            redis.promoteReplica();
            proxy.retarget(redis.primary().port());
            redis.demoteOldPrimary();

            load.finishAndAwaitHandling(billing);
            assertThat(payloads(orders)).containsAll(load.confirmed()).doesNotHaveDuplicates();
        }
    }

    @Test
    void inAStaticListEverySendThatReturnedIsHandled() {
        try (App app = listening(redis.properties(), orders, billing).start();
                Load load = new Load(app, orders)) {
            redis.promoteReplica();
            redis.demoteOldPrimary();

            load.finishAndAwaitHandling(billing);
            assertThat(payloads(orders)).containsAll(load.confirmed()).doesNotHaveDuplicates();
        }
    }

    @Test
    void aDemotedServerHasNoSayInWhetherSendsWaitForAReplica() {
        try (App app = App.on(proxy.properties()).start()) {
            app.streams().send(orders.name(), "before");
            redis.promoteReplica();
            proxy.retarget(redis.primary().port());
            redis.demoteOldPrimary();
            app.streams().send(orders.name(), "after");

            await("only the test is still connected to the demoted server")
                    .until(() -> redis.replica()
                                    .redis()
                                    .clientList()
                                    .lines()
                                    .filter(client -> client.contains("flags=N"))
                                    .count()
                            == 1);
        }
    }

    @Test
    void meetingAReplicaDoesNotEndTheWaitForReplicas() {
        proxy.retarget(redis.replica().port());
        try (App app = App.on(proxy.properties())
                .property("reliable-streams.send.timeout", "3s")
                .start()) {
            proxy.retarget(redis.primary().port());
            await("the replica has reported its position")
                    .until(() -> orders.add("payload", "filler") != null
                            && redis.redis().waitForReplication(1, 100) == 1);
            redis.replica().pauseWrites();

            assertThatThrownBy(() -> app.streams().send(orders.name(), "unreplicated"))
                    .isInstanceOf(SendUnconfirmedException.class);
        }
    }

    @Test
    void aSendThatIsCutOffBeforeItsWaitIsRepeatedOnTheNewPrimary() {
        try (App app = App.on(proxy.properties())
                .property("reliable-streams.send.timeout", "30s")
                .start()) {
            app.streams().send(orders.name(), "before");
            redis.promoteReplica();
            proxy.retarget(redis.primary().port());
            CompletableFuture<Void> cut = proxy.cutBefore(WAIT);

            app.streams().send(orders.name(), "cut off");

            assertThat(cut).isDone();
            assertThat(redis.replica().redis().xlen(orders.name()))
                    .as("on the old primary")
                    .isEqualTo(2);
            assertThat(payloads(orders)).containsExactly("before", "cut off");
        }
    }

    @Test
    void aRepeatThatAppendsNothingIsNotConfirmedByAReplicaThatLacksTheEntry() {
        try (App app = App.on(proxy.properties())
                .property("reliable-streams.send.timeout", "3s")
                .start()) {
            app.streams().send(orders.name(), "before");
            redis.replica().pauseWrites();
            CompletableFuture<Void> cut = proxy.cutBefore(WAIT);

            assertThatThrownBy(() -> app.streams().send(orders.name(), "cut off"))
                    .isInstanceOf(SendUnconfirmedException.class);

            assertThat(cut).isDone();
            assertThat(payloads(orders)).containsExactly("before", "cut off");
            assertThat(redis.replica().redis().xlen(orders.name())).isEqualTo(1);
        }
    }

    @Test
    void replicaPreferredReadsNeverReachALaggingReplica() {
        Recorder picky = pickyListener();
        redis.replica().pauseWrites();
        try (App app = withRetriesAndKeys(listening(redis.properties(), orders, picky))
                .property("spring.data.redis.masterreplica.nodes", redis.replica() + "," + redis.primary())
                .property("spring.data.redis.lettuce.read-from", "replica-preferred")
                .property("reliable-streams.send.wait-for-replicas", 0)
                .start()) {
            exerciseEveryOutcome(app, orders, picky);
            orders.awaitDrained(GROUP);

            assertThat(redis.replica().redis().info("all")).doesNotContain("cmdstat_x", "cmdstat_eval", "READONLY");
            assertThat(app.context()
                            .getBean(StringRedisTemplate.class)
                            .opsForStream()
                            .size(orders.name()))
                    .as("what the application's own reads see")
                    .isZero();
        }
    }
}
