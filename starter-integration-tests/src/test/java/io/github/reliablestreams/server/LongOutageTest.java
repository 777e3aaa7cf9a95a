package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.GROUP;
import static io.github.reliablestreams.server.Steps.awaitHandled;
import static io.github.reliablestreams.server.Steps.listening;
import static io.github.reliablestreams.server.Steps.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Redis is away for longer than the lease and every timeout, while handlers run on two instances. */
class LongOutageTest {

    @AutoClose
    private final RedisNode redis = RedisNode.start("--appendonly", "yes");

    @AutoClose
    private final TcpProxy proxy = TcpProxy.to(redis.port());

    private final TestStream orders = TestStream.on(redis);
    private final CountDownLatch away = new CountDownLatch(1);
    private final CountDownLatch longBack = new CountDownLatch(1);

    @Test
    void noHandlerRunsAgainAfterARestart() {
        outlast(redis::stop, redis::restart);
    }

    @Test
    void noHandlerRunsAgainAfterAStall() {
        outlast(proxy::stall, proxy::restore);
    }

    private void outlast(Runnable leave, Runnable comeBack) {
        Recorder billing = new Recorder(message -> (message.payload().startsWith("slow") ? longBack : away).await());
        try (App first = instance(billing)) {
            occupy(first, billing, "quick 1", "slow 1");
            try (App second = instance(billing)) {
                occupy(second, billing, "quick 2", "slow 2");

                leave.run();
                away.countDown();
                awaitHandled(billing, "quick 1", "quick 2");
                throughout(
                        Duration.ofSeconds(5),
                        () -> assertThat(billing.started()).hasSize(4));
                comeBack.run();

                await("the finished runs are acknowledged").until(() -> orders.pending(GROUP) == 2);
                // Long enough for each instance to start reclaiming again.
                throughout(
                        Duration.ofSeconds(6),
                        () -> assertThat(billing.started()).hasSize(4));
                longBack.countDown();
                second.streams().send(orders.name(), "later");

                orders.awaitDrained(GROUP);
                assertThat(billing.started())
                        .extracting(StreamMessage::payload)
                        .containsExactlyInAnyOrder("quick 1", "slow 1", "quick 2", "slow 2", "later");
            }
        }
    }

    private App instance(Recorder listener) {
        return listening(proxy.properties(), orders, listener)
                .property("spring.data.redis.timeout", "1s")
                .listenerDefault("lease", "3s")
                .listenerDefault("concurrency", 2)
                .start();
    }

    private void occupy(App instance, Recorder listener, String... payloads) {
        int target = listener.started().size() + payloads.length;
        instance.streams().sendAll(orders.name(), List.of(payloads));
        await("both workers are busy").until(() -> listener.started().size() == target);
    }
}
