package io.github.reliablestreams.sending;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.core.env.Environment;

class SenderLifecycleTest {

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());

    @Test
    void aBeanCanSendWhileTheContextIsStarting() {
        try (App app =
                app().listeningTo(orders, "billing").with(EarlySender.class).start()) {
            assertThat(orders.entries()).containsExactly(Map.of("payload", "early"));
            assertThat(app.sends("success")).isOne();
        }
    }

    @Test
    void sendsAreRejectedAfterAStopAndWorkAfterAStart() {
        try (App app = app().start()) {
            StreamTemplate streams = app.streams();
            streams.send(orders.name(), "a");
            app.context().stop();

            assertThatThrownBy(() -> streams.send(orders.name(), "b"))
                    .isInstanceOf(SendRejectedException.class)
                    .hasMessageContaining("has stopped");
            assertThatThrownBy(streams.sendAsync(orders.name() + "-new", "b")::join)
                    .hasCauseInstanceOf(SendRejectedException.class);

            app.context().start();
            streams.send(orders.name(), "c");
            assertThat(orders.entries())
                    .extracting(entry -> entry.get("payload"))
                    .containsExactly("a", "c");
        }
    }

    @Test
    void shutdownFlushesQueuedSends() {
        List<CompletableFuture<String>> sends;
        try (App app = app().start()) {
            StreamTemplate streams = app.streams();
            sends = IntStream.range(0, 5000)
                    .mapToObj(i -> streams.sendAsync(orders.name(), "m" + i))
                    .toList();
        }

        assertThat(orders.length()).isEqualTo(5000);
        assertThat(sends.stream().map(CompletableFuture::join)).doesNotHaveDuplicates();
    }

    @Test
    void callbacksMaySendAndWait() {
        try (App app = app().start()) {
            StreamTemplate streams = app.streams();
            CompletableFuture<?>[] chains = IntStream.range(0, 50)
                    .mapToObj(i -> streams.sendAsync(orders.name(), "first")
                            .thenApply(id -> streams.send(orders.name(), "second"))
                            .thenApply(id ->
                                    streams.sendAsync(orders.name(), "third").join()))
                    .toArray(CompletableFuture<?>[]::new);

            assertThat(CompletableFuture.allOf(chains)).succeedsWithin(Duration.ofMinutes(1));
            assertThat(orders.length()).isEqualTo(150);
        }
    }

    @Test
    void moreCallbacksMayWaitForTheirOwnSendsThanThereAreThreads() {
        try (TcpProxy proxy = TcpProxy.to(((RedisNode) orders.topology()).port());
                App app = App.on(proxy.properties()).start()) {
            StreamTemplate streams = app.streams();
            streams.send(orders.name(), "connects");
            proxy.stall();
            CompletableFuture<?>[] chains = IntStream.range(0, 600)
                    .mapToObj(i -> streams.sendAsync(orders.name(), "first")
                            .thenApply(id -> streams.sendAsync(orders.name(), "second")
                                    .thenApply(String::length)
                                    .join()))
                    .toArray(CompletableFuture<?>[]::new);
            // Every thread is waiting by the time that the first of their sends is confirmed.
            proxy.delay(Duration.ofMillis(250));
            proxy.restore();

            assertThat(CompletableFuture.allOf(chains)).succeedsWithin(Duration.ofSeconds(30));
            assertThat(orders.length()).isEqualTo(1 + 2 * 600);
        }
    }

    @Test
    void aCallbackRunsWhileEarlierOnesWaitForIt() {
        Semaphore lastHasRun = new Semaphore(0);
        try (RedisNode redis = RedisNode.start();
                App app = App.on(redis.properties()).start()) {
            redis.pauseWrites();
            CompletableFuture<?>[] waiting = IntStream.range(0, 8)
                    .mapToObj(
                            i -> app.streams().sendAsync("orders", "early").thenRun(lastHasRun::acquireUninterruptibly))
                    .toArray(CompletableFuture<?>[]::new);
            CompletableFuture<Void> last =
                    app.streams().sendAsync("orders", "last").thenRun(() -> lastHasRun.release(8));
            redis.resumeWrites();

            assertThat(CompletableFuture.allOf(waiting).thenCompose(done -> last))
                    .succeedsWithin(Duration.ofSeconds(30));
        }
    }

    private App.Builder app() {
        return App.on(orders.topology().properties());
    }

    static class EarlySender {
        EarlySender(StreamTemplate streams, Environment environment) {
            streams.send(environment.getRequiredProperty("test.stream"), "early");
        }
    }
}
