package io.github.reliablestreams.admin;

import static io.github.reliablestreams.DeadLetterFilter.all;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.StreamAdminException.Reason;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.ReplicatedRedis;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InterruptedReplayTest {

    private static final List<String> PAYLOADS =
            IntStream.rangeClosed(1, 150).mapToObj(String::valueOf).toList();

    @ParameterizedTest
    @ValueSource(strings = {"before _replayed_to", "after _replayed_to", "before XDEL", "after XDEL"})
    void aCutConnectionLosesNothingAndTheNextReplayFinishes(String cut) {
        try (RedisNode redis = RedisNode.start();
                TcpProxy proxy = TcpProxy.to(redis.port());
                App app = App.on(proxy.properties()).start()) {
            TestStream orders = seeded(new TestStream(redis, "orders"));
            String text = cut.substring(cut.indexOf(' ') + 1);
            CompletableFuture<Void> trap = cut.startsWith("before") ? proxy.cutBefore(text) : proxy.dropReplyTo(text);

            assertThatThrownBy(() -> app.admin().replay("orders", all()))
                    .hasFieldOrPropertyWithValue("reason", Reason.UNAVAILABLE)
                    .hasMessageContaining("Replaying the dead letters of 'orders'");
            trap.join();

            app.admin().replay("orders", all());
            assertThat(orders.entries())
                    .extracting(entry -> entry.get("payload"))
                    .containsAll(PAYLOADS);
            assertThat(orders.deadLetters().length()).isZero();
        }
    }

    @Test
    void aDeadLetterStaysUntilAReplicaHasItsMessage() {
        try (ReplicatedRedis redis = ReplicatedRedis.start();
                App app = App.on(redis.primary().properties())
                        .property("reliable-streams.send.wait-for-replicas", 1)
                        .property("reliable-streams.send.timeout", "1s")
                        .start()) {
            TestStream orders = seeded(new TestStream(redis, "orders"));
            redis.replica().pauseWrites();

            assertThatThrownBy(() -> app.admin().replay("orders", all())).hasMessageContaining("too few replicas");
            assertThat(orders.deadLetters().length()).isEqualTo(150);
            redis.replica().resumeWrites();
        }
    }

    @Test
    void onAFullServerAReplayChangesNothingAndPausingAndDeletingStillWork() {
        try (RedisNode redis = RedisNode.start();
                App app = App.on(redis.properties()).start()) {
            TestStream orders = seeded(new TestStream(redis, "orders"));
            redis.command("CONFIG SET maxmemory 1");

            assertThatThrownBy(() -> app.admin().replay("orders", all())).hasMessageContaining("OOM");
            app.admin().pause("orders", "billing");
            app.admin().seek("orders", "billing", "$");
            assertThat(app.admin().stats("orders"))
                    .extracting("length", "deadLetters")
                    .containsExactly(0L, 150L);
            assertThat(app.admin().delete("orders", all()).done()).isEqualTo(150);
            assertThat(orders.deadLetters().length()).isZero();
            app.admin().removeGroup("orders", "billing");
        }
    }

    private static TestStream seeded(TestStream orders) {
        new Seed(orders).group("billing", "0").deadLetters("billing", PAYLOADS.size());
        return orders;
    }
}
