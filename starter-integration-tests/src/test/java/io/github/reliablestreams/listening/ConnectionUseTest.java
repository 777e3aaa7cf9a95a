package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;

class ConnectionUseTest {

    private final Billing billing = Billing.onSharedServer();
    private final Recorder listener = new Recorder();

    @AutoClose
    private final TcpProxy proxy = billing.proxy();

    @ParameterizedTest
    @ValueSource(strings = {"", "payload"})
    void drainingTakesFarFewerRoundTripsThanMessages(String idempotencyKey) {
        billing.add(Billing.numbered("", 10_000));
        try (App app = throughProxy().property("test.key", idempotencyKey).start()) {
            billing.awaitDrained();

            assertThat(app.deliveries("success")).isEqualTo(10_000);
            assertThat(proxy.roundTrips()).isLessThan(1000);
        }
    }

    @Test
    void skippingDuplicatesTakesFarFewerRoundTripsThanMessages() {
        billing.add(Collections.nCopies(10_001, "the same"));
        try (App app = throughProxy().property("test.key", "payload").start()) {
            billing.awaitDrained();

            assertThat(app.deliveries("duplicate")).isEqualTo(10_000);
            assertThat(proxy.roundTrips()).isLessThan(1000);
        }
    }

    @Test
    void withoutAPoolBurstsOpenNoConnections() {
        try (App app = throughProxy()
                .property("spring.data.redis.lettuce.pool.enabled", false)
                .start()) {
            List<Long> opened = new ArrayList<>();
            for (int burst = 0; burst < 10; burst++) {
                app.streams().sendAll(billing.orders().name(), Billing.numbered(burst + "-", 1000));
                billing.awaitDrained();
                opened.add(proxy.connections());
            }

            assertThat(listener.handled()).hasSize(10_000);
            assertThat(opened).allSatisfy(count -> assertThat(count).isLessThanOrEqualTo(5));
            assertThat(opened.subList(1, 10)).containsOnly(opened.get(1));
        }
    }

    @Test
    void twentyIdleListenersLeaveAPoolOfFourToTheApplication() {
        try (RedisNode redis = RedisNode.start();
                App app = App.on(redis.properties())
                        .listeningTo(new TestStream(redis, "orders"), "${random.uuid}")
                        .property("spring.data.redis.lettuce.pool.max-active", 4)
                        .property("spring.data.redis.lettuce.pool.max-wait", "1ms")
                        .with(Stream.generate(Recorder::new).limit(20).toArray())
                        .start()) {
            await("all block").until(() -> redis.redis().info("clients").contains("blocked_clients:20"));

            // The factory's shared connection is the pool's fourth. Borrowing fails if it has to wait.
            RedisConnectionFactory factory = app.context().getBean(RedisConnectionFactory.class);
            List<RedisConnection> own =
                    Stream.generate(factory::getConnection).limit(3).toList();
            assertThat(own.get(0).stringCommands().get("absent".getBytes(UTF_8)))
                    .isNull();
            own.forEach(RedisConnection::multi);
            app.streams().send("orders", "1");
            await("all listen while the pool is empty").until(() -> app.deliveries("success") == 20);

            await("the application has all four")
                    .untilAsserted(() -> assertThat(redis.redis().clientList().lines())
                            .filteredOn(client -> client.contains(" cmd=multi ") || client.contains(" cmd=get "))
                            .hasSize(4));
            own.forEach(RedisConnection::discard);
            own.forEach(RedisConnection::close);
        }
    }

    private App.Builder throughProxy() {
        return App.on(proxy.properties())
                .listeningTo(billing.orders(), Billing.GROUP)
                .with(listener);
    }
}
