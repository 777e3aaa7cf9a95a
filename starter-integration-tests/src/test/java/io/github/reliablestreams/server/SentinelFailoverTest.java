package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.awaitHandled;
import static io.github.reliablestreams.server.Steps.listening;
import static io.github.reliablestreams.server.Steps.payloads;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.SentinelRedis;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.KillArgs;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SentinelFailoverTest {

    @AutoClose
    private final SentinelRedis redis = SentinelRedis.start();

    private final TestStream orders = TestStream.on(redis);
    private final Recorder billing = new Recorder();

    @Test
    void aKilledPrimaryLosesNoSendThatReturned() {
        try (App app = listening(redis.properties(), orders, billing).start();
                Load load = new Load(app, orders)) {
            redis.killPrimary();
            redis.awaitFailover();

            load.finishAndAwaitHandling(billing);
            assertThat(payloads(orders)).containsAll(load.confirmed()).doesNotHaveDuplicates();
        }
    }

    @Test
    void aManualFailoverWithPasswordsLosesNoSendThatReturned() {
        redis.requirePasswords("of-servers", "of-sentinel");
        try (App app = listening(redis.properties(), orders, billing)
                        .property("spring.data.redis.password", "of-servers")
                        .property("spring.data.redis.sentinel.password", "of-sentinel")
                        .start();
                Load load = new Load(app, orders)) {
            redis.failOverByHand();

            load.finishAndAwaitHandling(billing);
            assertThat(payloads(orders)).containsAll(load.confirmed()).doesNotHaveDuplicates();
        }
    }

    @Test
    void sentinelsThatAreDownAreSkipped() {
        try (TcpProxy down = TcpProxy.to(redis.sentinels().get(0).port())) {
            down.refuse();
            String nodes = "localhost:" + down.port() + "," + redis.sentinels().get(0) + ",127.0.0.1:" + down.port();
            try (App app = listening(redis.properties(), orders, billing)
                    .property("spring.data.redis.sentinel.nodes", nodes)
                    .start()) {
                app.streams().send(orders.name(), "1");

                awaitHandled(billing, "1");
            }
        }
    }

    @Test
    void aSendThatWaitsAtAReplacedPrimaryMovesToTheNewOne() {
        try (App app = App.on(redis.properties())
                .property("reliable-streams.send.wait-for-replicas", 2)
                .property("reliable-streams.send.timeout", "60s")
                .start()) {
            RedisNode old = redis.primary();
            // Keeps the Sentinel from demoting it, as a partition between the two would.
            old.command("ACL SETUSER default -slaveof -replicaof");
            CompletableFuture<String> sent = app.streams().sendAsync(orders.name(), "waiting");
            await("the send waits for a second replica").until(() -> orders.length() == 1);

            redis.failOverByHand();
            RedisNode promoted = redis.primary();
            try (RedisNode first = RedisNode.start();
                    RedisNode second = RedisNode.start()) {
                first.redis().replicaof(promoted.host(), promoted.port());
                second.redis().replicaof(promoted.host(), promoted.port());

                assertThat(sent).succeedsWithin(Duration.ofSeconds(30));
                assertThat(payloads(orders)).containsExactly("waiting");
            }
        }
    }

    @Test
    void losingEverySentinelStopsNoTrafficToAHealthyPrimary() {
        try (TcpProxy sentinel = TcpProxy.to(redis.sentinels().get(0).port());
                App app = listening(redis.properties(), orders, billing)
                        .property("spring.data.redis.sentinel.nodes", "127.0.0.1:" + sentinel.port())
                        .start()) {
            long before = sentinel.connections();
            sentinel.refuse();
            await("lookups fail").until(() -> sentinel.connections() >= before + 2);

            app.streams().send(orders.name(), "1");

            awaitHandled(billing, "1");
        }
    }

    @Test
    void manyConnectionsThatFallSilentTogetherCostOneTimeoutAndNotOneEach() {
        List<TcpProxy> sentinels = Stream.generate(
                        () -> TcpProxy.to(redis.sentinels().get(0).port()))
                .limit(6)
                .toList();
        String nodes =
                sentinels.stream().map(proxy -> "127.0.0.1:" + proxy.port()).collect(Collectors.joining(","));
        try (App app = App.on(redis.properties())
                .property("spring.data.redis.sentinel.nodes", nodes)
                .property("reliable-streams.send.timeout", "14s")
                .start()) {
            // Each lost connection to the primary makes the next Sentinel be asked.
            await("each has been asked").until(() -> {
                redis.redis().clientKill(KillArgs.Builder.typeNormal());
                app.streams().send(orders.name(), "before");
                return sentinels.stream().allMatch(proxy -> proxy.openConnections() > 0);
            });
            sentinels.forEach(TcpProxy::blackholeOpenConnections);
            redis.redis().clientKill(KillArgs.Builder.typeNormal());

            app.streams().send(orders.name(), "after");

            assertThat(payloads(orders)).endsWith("after");
        } finally {
            sentinels.forEach(TcpProxy::close);
        }
    }
}
