package io.github.reliablestreams.observing;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.autoconfigure.StreamHealthAutoConfiguration;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;

class HealthTest {

    /** Longer than a failure takes to show. */
    private static final Duration LONG_ENOUGH = Duration.ofSeconds(8);

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    private final TestStream orders = new TestStream(redis, "orders");

    @Test
    void listenersThatMayNotReadAreDownEvenWhileTheyTakeRetries() {
        orders.add("payload", "fails");
        try (App app = app(redis.properties(), new EachKind())
                .listenerDefault("retry.initial-delay", "500ms")
                .listenerDefault("retry.multiplier", 1)
                .listenerDefault("retry.max-attempts", 1000)
                .start()) {
            await("both groups retry").until(() -> orders.pending("plain") + orders.pending("ordered") == 2);
            redis.command("ACL SETUSER default -xreadgroup");

            assertThat(awaitDown(app, "plain", "ordered").values())
                    .allSatisfy(cause -> assertThat(cause)
                            .asString()
                            .contains("Reading")
                            .containsAnyOf("NOPERM", "ACL", "permissions", "can't run"));
            await("it stays down")
                    .during(Duration.ofSeconds(3))
                    .until(() -> health(app).getDetails().size() == 2);
            assertThat(redis.redis().ping()).isEqualTo("PONG");

            redis.command("ACL SETUSER default +xreadgroup");
            awaitUp(app);
        }
    }

    @Test
    void aKeyOfTheWrongTypeIsDownUntilItIsRemoved() {
        try (App app = app(redis.properties(), new EachKind()).start()) {
            redis.redis().set("orders", "text");

            assertThat(awaitDown(app, "plain", "ordered", "broadcast").values())
                    .allSatisfy(cause -> assertThat(cause).asString().contains("WRONGTYPE"));

            redis.redis().del("orders");
            awaitUp(app);
        }
    }

    @Test
    void aSilentNetworkIsDownUntilItAnswers() {
        try (TcpProxy proxy = TcpProxy.to(redis.port());
                App app = app(proxy.properties(), new EachKind()).start()) {
            proxy.stall();

            assertThat(awaitDown(app, "plain", "ordered", "broadcast").values())
                    .allSatisfy(cause -> assertThat(cause).asString().contains(":" + proxy.port()));

            proxy.restore();
            awaitUp(app);
        }
    }

    @Test
    void aReconnectIsNeverDown() {
        Recorder listener = new Recorder();
        try (TcpProxy proxy = TcpProxy.to(redis.port());
                App app = app(proxy.properties(), listener).start()) {
            for (Runnable fault : List.<Runnable>of(proxy::cutConnections, proxy::blackholeOpenConnections)) {
                int handled = listener.handled().size();
                fault.run();
                orders.add("payload", "next");

                await("the listener goes on")
                        .until(() -> isUpAnd(app, listener.handled().size() > handled));
                await("it is acknowledged").until(() -> isUpAnd(app, orders.pending("billing") == 0));
            }
        }
    }

    @Test
    void resultsAndDeadLettersThatCannotBeWrittenAreDownUntilTheyAre() {
        redis.redis().set("orders:dlq", "text");
        Recorder listener = new Recorder(message -> {
            if (message.payload().equals("bad")) {
                throw new NonRetryableException("bad");
            }
        });
        try (App app = app(redis.properties(), listener).start()) {
            orders.add("payload", "bad");
            assertThat(awaitDown(app, "orders-billing").get("orders-billing"))
                    .asString()
                    .contains("dead letters", "'orders:dlq'", "WRONGTYPE");

            redis.command("ACL SETUSER default -xack");
            redis.redis().del("orders:dlq");
            await("it names the acknowledgement")
                    .untilAsserted(() ->
                            assertThat(health(app).getDetails().toString()).contains("Acknowledging", "NOPERM"));

            redis.command("ACL SETUSER default +xack");
            awaitUp(app);
            orders.awaitDrained("billing");
        }
    }

    @Test
    void delayedMessagesThatCannotBeAppendedAreDownUntilTheyAre() {
        Recorder listener = new Recorder();
        try (App sender = App.on(redis.properties()).start()) {
            sender.streams().send("orders", OutgoingMessage.of("later").delay(Duration.ofHours(1)));
        }
        redis.command("ACL SETUSER default -xadd");
        redis.redis()
                .zadd(
                        "{orders}:delayed",
                        0,
                        redis.redis().zrange("{orders}:delayed", 0, 0).get(0));

        try (App app = app(redis.properties(), listener).start()) {
            assertThat(awaitDown(app, "orders-billing").get("orders-billing"))
                    .asString()
                    .contains("delayed messages", "XADD");

            redis.command("ACL SETUSER default +xadd");
            awaitUp(app);
            await("it arrives").until(listener::handled, List.of("later")::equals);
        }
    }

    @Test
    void workersThatAreStuckBeyondReplacementAreDownUntilTheyEnd() {
        Semaphore stuck = new Semaphore(0);
        try (App app = app(redis.properties(), new Recorder(message -> stuck.acquireUninterruptibly()))
                .listenerDefault("concurrency", 16)
                .listenerDefault("handler-timeout", "1s")
                .listenerDefault("retry.max-attempts", 1)
                .start()) {
            try {
                addEntries(16);
                await("all are replaced").until(() -> isUpAnd(app, app.deliveries("dead_letter") == 16));
                addEntries(16);

                assertThat(awaitDown(app, "orders-billing").get("orders-billing"))
                        .asString()
                        .contains("handler-timeout", "can't be replaced");
            } finally {
                stuck.release(32);
            }
            awaitUp(app);
        }
    }

    @Test
    void listenersThatHaveAReasonToDoNothingAreUp() {
        addEntries(3);
        Resting resting = new Resting();
        try (App first =
                app(redis.properties(), new Recorder.Ordered(message -> {})).start()) {
            orders.awaitDrained("billing");
            try (App app = app(redis.properties(), resting, new Recorder.Ordered(message -> {}))
                    .property("reliable-streams.listeners.orders-limited.rate-limit", "1/m")
                    .property("reliable-streams.listeners.orders-paused.auto-startup", false)
                    .listenerDefault("retry.initial-delay", "5m")
                    .start()) {
                try {
                    redis.command("XGROUP CREATE orders paused 0");
                    app.admin().pause("orders", "paused");
                    app.listeners().start("orders-paused");
                    app.listeners().stop("broken-stopped");
                    redis.redis().set("broken", "text");
                    await("the handlers have run").until(() -> resting.called.size() == 3);

                    await("both stay up").during(LONG_ENOUGH).until(() -> isUpAnd(app, isUpAnd(first, true)));
                    assertThat(resting.called).containsExactlyInAnyOrder("busy", "limited", "retrying");
                    assertThat(orders.owners("billing"))
                            .as("one instance stands by")
                            .hasSize(1);
                } finally {
                    resting.finish.countDown();
                }
            }
        }
    }

    @Test
    void itAnswersWhileAStartWaitsForRedis() {
        try (App app = app(redis.properties(), new Recorder()).start()) {
            // A start holds this lock while it asks Redis about partitions.
            synchronized (app.listeners()) {
                assertThat(CompletableFuture.supplyAsync(() -> health(app)))
                        .succeedsWithin(Duration.ofSeconds(30))
                        .isEqualTo(Health.up().build());
            }
        }
    }

    private App.Builder app(Map<String, String> connection, Object... beans) {
        return App.on(connection)
                .listeningTo(orders, "billing")
                .with(Indicator.class)
                .with(beans);
    }

    private void addEntries(int count) {
        for (int i = 0; i < count; i++) {
            orders.add("payload", "entry " + i);
        }
    }

    private static Health health(App app) {
        return app.context()
                .getBean("reliableStreamsHealthIndicator", HealthIndicator.class)
                .health();
    }

    /** Fails at once if the application is down. */
    private static boolean isUpAnd(App app, boolean condition) {
        assertThat(health(app)).isEqualTo(Health.up().build());
        return condition;
    }

    private static Map<String, Object> awaitDown(App app, String... ids) {
        Health down = await("the listeners are down")
                .until(() -> health(app), health -> health.getDetails().keySet().equals(Set.of(ids)));
        assertThat(down.getStatus()).isEqualTo(Status.DOWN);
        return down.getDetails();
    }

    private static void awaitUp(App app) {
        await("it is up again").until(() -> health(app), Health.up().build()::equals);
    }

    @ImportAutoConfiguration(StreamHealthAutoConfiguration.class)
    static class Indicator {}

    static class EachKind {

        @StreamListener(id = "plain", stream = "orders", group = "plain")
        void plain(String payload) {
            throw new IllegalStateException("declined");
        }

        @StreamListener(id = "ordered", stream = "orders", group = "ordered", ordered = true)
        void ordered(String payload) {
            throw new IllegalStateException("declined");
        }

        @StreamListener(id = "broadcast", stream = "orders", broadcast = true)
        void broadcast(String payload) {}
    }

    static class Resting {

        final Set<String> called = ConcurrentHashMap.newKeySet();
        final CountDownLatch finish = new CountDownLatch(1);

        @StreamListener(stream = "quiet", group = "idle")
        void idle(String payload) {
            called.add("idle");
        }

        @StreamListener(stream = "orders", group = "busy")
        void busy(String payload) throws InterruptedException {
            called.add("busy");
            finish.await();
        }

        @StreamListener(stream = "orders", group = "paused")
        void paused(String payload) {
            called.add("paused");
        }

        @StreamListener(stream = "orders", group = "limited")
        void limited(String payload) {
            called.add("limited");
        }

        @StreamListener(stream = "orders", group = "retrying")
        void retrying(String payload) {
            called.add("retrying");
            throw new IllegalStateException("declined");
        }

        @StreamListener(stream = "broken", group = "stopped")
        void stopped(String payload) {
            called.add("stopped");
        }
    }
}
