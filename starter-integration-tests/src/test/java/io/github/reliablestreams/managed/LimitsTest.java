package io.github.reliablestreams.managed;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.managed.ServicesTest.numbered;
import static io.github.reliablestreams.managed.Shop.GROUP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.ScriptOutputType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What happens at single limits of the services, beyond a day's work. */
@ExtendWith(OutputCaptureExtension.class)
class LimitsTest {

    private static final String WAIT_FOR = "reliable-streams.send.wait-for-replicas";
    private static final String TIMEOUT = "reliable-streams.send.timeout";

    private static final String EVICT = """
            for _, key in ipairs(redis.call('KEYS', '*')) do
              if redis.call('PTTL', key) >= 0 then redis.call('DEL', key) end
            end
            """;

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    private final TestStream orders = new TestStream(redis, "orders");
    private final Shop shop = new Shop();

    @Test
    void keysThatAreLongOrHaveBracesAndWereStoredInFormat1StillCount() {
        // As commit 2136822 named them.
        redis.command("SET {orders}:handled:billing::{done} 1 PX 600000");
        String longKey = "x".repeat(5000);
        redis.command("SET {orders}:handled:billing::" + longKey + " 1 PX 600000");
        redis.command("SET {orders}:sent:Order{v2}:{pay-1} 1798782455685-0 PX 600000");
        try (Imitation service = Service.MEMORYDB.before(redis);
                App app = shop.on(service, orders).start()) {
            OutgoingMessage repeat =
                    OutgoingMessage.of("repeat").type("Order{v2}").idempotencyKey("{pay-1}");

            List<String> ids =
                    app.streams().sendAll("orders", List.of(repeat, "{done}", longKey, "{new}", "%7Bdone%7D"));

            orders.awaitDrained(GROUP);
            assertThat(ids.get(0)).isEqualTo("1798782455685-0");
            assertThat(shop.billed).containsExactly("{new}", "%7Bdone%7D");
            for (String key : List.of("{done}", longKey, "{new}")) {
                assertThat(app.admin().forgetHandled("orders", GROUP, null, key))
                        .isTrue();
                assertThat(app.admin().hasHandled("orders", GROUP, null, key)).isFalse();
            }
            assertThat(app.admin().sentId("orders", "Order{v2}", "{pay-1}")).contains(ids.get(0));
        }
    }

    @Test
    void aStreamWithAHashTagWorksAndOtherBracesInANameAreExplained(CapturedOutput output) {
        try (Imitation service = Service.REDIS_CLOUD.before(redis)) {
            try (App app = shop.on(service, new TestStream(redis, "{eu}orders")).start()) {
                app.streams().sendAll("{eu}orders", List.of("flaky {1}"));
                await("it is retried").until(() -> shop.billed.contains("flaky {1}"));

                assertThatThrownBy(() -> app.streams().send("a}b", "1"))
                        .isInstanceOf(SendRejectedException.class)
                        .hasMessageContaining("a stream name with one pair");
            }
            try (App app =
                    shop.on(service, orders).property("test.group", "{billing}").start()) {
                await("the name is blamed").until(() -> output.getAll().contains("a group name without braces"));
                assertThat(app.deliveries("success")).isZero();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"time", "zadd", "xclaim", "hset"})
    void aListenerThatCouldNotRetrySaysSoAtStartUpAndReadsNothing(String command, CapturedOutput output) {
        orders.add("payload", "flaky");
        redis.command("ACL SETUSER default -" + command);
        try (Imitation service = new Imitation(redis);
                App app = shop.on(service, orders).start()) {
            await("the command is named")
                    .until(() -> output.getAll()
                            .lines()
                            .anyMatch(
                                    line -> line.matches("(?i).* WARN .*Reading for .*answered: .*" + command + ".*")));
            await("the group has nothing pending").until(() -> orders.pending(GROUP) == 0);

            redis.command("ACL SETUSER default +" + command);
            await("it is retried").until(() -> app.deliveries("success") == 1);
        }
    }

    @Test
    void aReplicaBehindAPlaceholderIsWaitedForUntilWaitHasAnsweredZeroForAWhile() {
        try (RedisNode replica = RedisNode.start();
                Imitation service = Service.AZURE_MANAGED_REDIS.before(redis)) {
            replica.follow(redis);
            try (App app = service.app().property(TIMEOUT, "30s").start()) {
                app.streams().send("orders", "1");

                replica.pauseWrites();
                CompletableFuture<String> held = app.streams().sendAsync("orders", "2");
                await("the send waits for the replica")
                        .until(() -> orders.length() == 2
                                && redis.redis()
                                        .clientList()
                                        .lines()
                                        .anyMatch(client -> client.matches(".* flags=b .*cmd=wait .*")));
                assertThat(held).isNotDone();
                replica.resumeWrites();
                held.join();
                assertThat(replica.redis().xlen("orders")).isEqualTo(2);

                service.answering("WAIT", "0");

                app.streams().send("orders", "3");
                assertThat(orders.length()).isEqualTo(3);
            }
        }
    }

    @Test
    void aSendThatNoReplicaConfirmsNamesTheSetting() {
        try (Imitation service = new Imitation(redis).answering("WAIT", "0");
                App app = service.app()
                        .property(WAIT_FOR, 1)
                        .property(TIMEOUT, "1s")
                        .start()) {
            assertThatThrownBy(() -> app.streams().send("orders", "1"))
                    .isInstanceOf(SendUnconfirmedException.class)
                    .hasMessageContaining(WAIT_FOR);
        }
    }

    @Test
    void aLimitOnPendingEntriesOnlySlowsTheReading(CapturedOutput output) {
        List<String> payloads = numbered("order", 600);
        try (Imitation service = new Imitation(redis).withPendingLimit(150);
                App app = shop.on(service, orders).start()) {
            sendToBothListeners(app, payloads);

            await("all are handled")
                    .until(() -> shop.billed.containsAll(payloads) && shop.tracked.containsAll(payloads));
            assertThat(shop.tracked).containsExactlyElementsOf(payloads);
            assertThat(output).doesNotContain("Pending Entries List").contains("waits whenever it is at the limit");
        }
    }

    @Test
    void moreRetriesMayWaitThanOneConsumerMayRead() {
        List<String> payloads = numbered("flaky", 600);
        try (Imitation service = new Imitation(redis).withPendingLimit(150);
                App app = shop.on(service, orders)
                        .listenerDefault("retry.initial-delay", "1h")
                        .listenerDefault("retry.max-delay", "1h")
                        .start()) {
            app.streams().sendAll(orders.name(), payloads);
            await("all wait for their retry")
                    .until(() ->
                            app.admin().stats(orders.name()).groups().get(0).retrying() == payloads.size());

            app.admin().retryNow(orders.name(), GROUP, false);
            await("all are handled").until(() -> shop.billed.containsAll(payloads));
        }
    }

    @ParameterizedTest
    @CsvSource({"partitions, 1, true", "max-length, 5000, false"})
    void aServerThatCannotMeasureIsNamedAtStartUpIfAnyStreamHasAMaxSize(
            String setting, int value, boolean warns, CapturedOutput output) {
        try (Imitation service = new Imitation(redis).without("MEMORY")) {
            service.app().streamDefault(setting, value).start().close();

            assertThat(output.getAll().contains(service.address() + " refuses the MEMORY command"))
                    .isEqualTo(warns);
        }
    }

    @Test
    void evictingEveryKeyWithAnExpiryLosesNoMessageAndKeepsTheOrder() {
        List<String> payloads = numbered("flaky", 20);
        try (Imitation service = Service.ELASTICACHE.before(redis);
                App app =
                        shop.on(service, orders).listenerDefault("lease", "2s").start()) {
            sendToBothListeners(app, payloads);

            await("all are handled").until(() -> {
                redis.redis().eval(EVICT, ScriptOutputType.STATUS);
                return shop.billed.containsAll(payloads) && shop.tracked.containsAll(payloads);
            });
            assertThat(shop.tracked.stream().distinct()).containsExactlyElementsOf(payloads);
        }
    }

    private void sendToBothListeners(App app, List<String> payloads) {
        app.streams().sendAll("orders", payloads);
        app.streams()
                .sendAll(
                        Shop.eventsOf(orders),
                        payloads.stream()
                                .map(payload -> OutgoingMessage.of(payload).key("a"))
                                .toList());
    }
}
