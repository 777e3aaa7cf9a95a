package io.github.reliablestreams.sending;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages share round trips and arguments on their way to Redis, and none of that shows in the stream. */
class BatchedAppendTest {

    private final RedisNode redis = (RedisNode) Deployment.STANDALONE.shared();
    private final TestStream orders = TestStream.on(redis);

    @ParameterizedTest
    @ValueSource(strings = {"keep-unfinished", "drop-oldest"})
    void anyMixOfShapesIsStoredAsItWasSent(String retention) {
        Random random = new Random(20_240_229);
        List<OutgoingMessage> messages = new ArrayList<>();
        List<Map<String, String>> expected = new ArrayList<>();
        while (messages.size() < 3000) {
            int shape = random.nextInt(8);
            int variety = 1 + random.nextInt(3);
            for (int left = 1 + random.nextInt(6); left > 0; left--) {
                String payload = "p".repeat(random.nextInt(variety));
                OutgoingMessage message = OutgoingMessage.of(payload);
                Map<String, String> fields = new HashMap<>(Map.of("payload", payload));
                if ((shape & 1) != 0) {
                    fields.put("_key", "k" + random.nextInt(variety));
                    message = message.key(fields.get("_key"));
                }
                if ((shape & 2) != 0) {
                    String name = "h" + random.nextInt(variety);
                    fields.put(name, "v" + random.nextInt(variety));
                    message = message.header(name, fields.get(name));
                }
                if ((shape & 4) != 0) {
                    fields.put("_id", "id" + messages.size());
                    message = message.idempotencyKey(fields.get("_id"));
                }
                messages.add(message);
                expected.add(fields);
            }
        }
        try (App app =
                App.on(redis.properties()).streamDefault("retention", retention).start()) {
            assertThat(app.streams().sendAll(orders.name(), messages))
                    .hasSameSizeAs(messages)
                    .doesNotHaveDuplicates();

            assertThat(orders.entries()).isEqualTo(expected);
        }
    }

    @Test
    void aThousandMessagesTakeAFewRoundTrips() {
        try (TcpProxy proxy = TcpProxy.to(redis.port());
                App app = App.on(proxy.properties()).start()) {
            long before = proxy.roundTrips();

            app.streams().sendAll(orders.name(), Collections.nCopies(20_000, "an order"));

            assertThat(orders.length()).isEqualTo(20_000);
            assertThat((proxy.roundTrips() - before) / 20)
                    .as("round trips per 1,000")
                    .isLessThanOrEqualTo(5);
        }
    }

    @Test
    void aCallThatArrivesAfterItsResendAddsNothing() {
        try (TcpProxy slow = TcpProxy.to(redis.port());
                TcpProxy address = TcpProxy.to(slow.port());
                App app = App.on(address.properties()).start()) {
            app.streams().send(orders.name(), "first");
            slow.stall();
            address.retarget(redis.port());

            String id = app.streams().send(orders.name(), "late");
            slow.restore();

            await("the late call has run")
                    .until(() -> !orders.redis().xinfoStream(orders.name()).contains(id));
            assertThat(orders.entries()).extracting("payload").containsExactly("first", "late");
        }
    }

    @Test
    void aCallbackMayWaitForALaterMessageOfItsOwnBatch() {
        try (TcpProxy proxy = TcpProxy.to(redis.port());
                App app = App.on(proxy.properties()).start()) {
            // No connection for sending can be made meanwhile, so both go out together.
            proxy.stall();
            CompletableFuture<String> first = app.streams().sendAsync(orders.name(), "first");
            CompletableFuture<String> second = app.streams().sendAsync(orders.name(), "second");
            CompletableFuture<String> both = first.thenApply(id -> second.join());
            proxy.restore();

            assertThat(both).succeedsWithin(Duration.ofSeconds(60)).isEqualTo(second.join());
        }
    }

    @Test
    void callbacksThatSendToAStalledServerHoldBoundedMemory() {
        String megabyte = "x".repeat(1 << 20);
        try (TcpProxy proxy = TcpProxy.to(redis.port());
                App app = App.on(proxy.properties())
                        .property("reliable-streams.send.timeout", "60s")
                        .start()) {
            AtomicInteger queued = new AtomicInteger();
            AtomicReference<Thread> callback = new AtomicReference<>();
            proxy.stall();
            CompletableFuture<Void> flood = app.streams()
                    .sendAsync(orders.name(), "first")
                    .thenRun(() -> {
                        proxy.stall();
                        callback.set(Thread.currentThread());
                        while (queued.get() < 100) {
                            assertThat(app.streams().sendAsync(orders.name(), megabyte))
                                    .isNotCompletedExceptionally();
                            queued.incrementAndGet();
                        }
                    });
            proxy.restore();

            await("the callback has to wait")
                    .until(() -> flood.isDone()
                            || (queued.get() > 0 && callback.get().getState() == Thread.State.TIMED_WAITING));
            assertThat(queued.get()).isLessThanOrEqualTo(65);
            proxy.restore();
            assertThat(flood).succeedsWithin(Duration.ofSeconds(60));
        } finally {
            orders.redis().del(orders.name());
        }
    }
}
