package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.StreamFullException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.Range;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ScheduleIdUnderFaultsTest {

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    private final TestStream orders = new TestStream(redis, "orders");

    @Test
    void aRequestWhoseReplyIsLostIsCarriedOutOnce() {
        try (TcpProxy proxy = TcpProxy.to(redis.port());
                App app = App.on(proxy.properties()).start();
                App other = App.on(redis.properties()).start()) {
            app.streams().send("orders", later("a"));
            CompletableFuture<Void> lost = proxy.dropReplyTo("id-a");
            assertThat(app.streams().cancel("orders", "id-a")).isTrue();
            assertThat(lost).isDone();

            lost = proxy.dropReplyTo("id-b").thenRun(proxy::refuse);
            CompletableFuture<String> sent = app.streams().sendAsync("orders", later("b"));
            lost.join();
            assertThat(other.streams().cancel("orders", "id-b")).isTrue();
            proxy.restore();

            assertThat(sent.join()).startsWith("delayed:");
            assertThat(other.admin().stats("orders").delayed()).isZero();
        }
    }

    @Test
    void aCancellationIsUnconfirmedUntilAReplicaHasIt() {
        try (App app = App.on(redis.properties())
                .property("reliable-streams.send.wait-for-replicas", 1)
                .property("reliable-streams.send.timeout", "300ms")
                .start()) {
            await("it reaches the primary")
                    .untilAsserted(() -> assertThatThrownBy(() -> app.streams().cancel("orders", "id-a"))
                            .isInstanceOf(SendUnconfirmedException.class)
                            .hasMessageContaining("Cancelling 'id-a' failed"));
        }
    }

    @Test
    void aFullStreamOrServerTakesCancellationsAndNoMessagesWithThem() {
        try (App app =
                App.on(redis.properties()).streamDefault("max-backlog", 20).start()) {
            List<String> names =
                    IntStream.range(0, 20).mapToObj(String::valueOf).toList();
            names.forEach(name -> app.streams().send("orders", later(name)));
            assertThatThrownBy(() -> app.streams().send("orders", later("more")))
                    .isInstanceOf(StreamFullException.class);
            assertThat(app.streams().send("orders", later("0"))).startsWith("delayed:");

            redis.redis().configSet("maxmemory", "1");
            assertThat(app.streams().cancel("orders", "id-0")).isTrue();
            List<CompletableFuture<?>> sends = new ArrayList<>();
            List<CompletableFuture<?>> cancellations = new ArrayList<>();
            for (String name : names) {
                cancellations.add(app.streams().cancelAfterCommit("orders", "id-" + name));
                sends.add(app.streams().sendAsync("orders", "now"));
                sends.add(app.streams().sendAsync("orders", later("new")));
                cancellations.add(app.streams().cancelAfterCommit("orders", "id-new"));
            }

            cancellations.forEach(CompletableFuture::join);
            sends.forEach(send -> assertThatThrownBy(send::join).hasCauseInstanceOf(StreamFullException.class));
            assertThat(redis.redis().keys("{orders}:[ds]*")).isEmpty();
            assertThat(orders.length()).isZero();
        }
    }

    @Test
    void aMoveThatStopsHalfwayIsFinishedByAnotherInstanceEvenOnAFullServer() {
        List<OutgoingMessage> messages = IntStream.range(0, 30)
                .mapToObj(i -> later("m" + i).key("customer-" + i))
                .toList();
        try (TcpProxy proxy = TcpProxy.to(redis.port());
                App app = App.on(proxy.properties())
                        .streamDefault("partitions", 3)
                        .start()) {
            app.streams().sendAll("orders", messages);
            CompletableFuture<Void> cut =
                    proxy.cutBefore("{orders:2}:accepted-move").thenRun(proxy::refuse);
            Object[] allDue = redis.redis().zrange("{orders:0}:delayed", 0, -1).stream()
                    .flatMap(ticket -> Stream.of(Math.pow(2, 43), ticket))
                    .toArray();
            redis.redis().zadd("{orders:0}:delayed", allDue);
            await("it has begun to move").until(cut::isDone);
        }
        assertThat(redis.redis().exists("{orders:1}:accepted-move")).isOne();
        redis.redis().configSet("maxmemory", "1");

        try (App other = App.on(redis.properties())
                .property("reliable-streams.streams.orders.partitions", 3)
                .start()) {
            assertThat(other.streams().cancel("orders", "id-m0")).isFalse();
            await("nothing waits").until(() -> other.admin().stats("orders").delayed() == 0);

            assertThat(orders.partitions(3))
                    .flatExtracting(TestStream::entries)
                    .extracting("payload")
                    .containsExactlyInAnyOrderElementsOf(
                            messages.stream().map(OutgoingMessage::payload).toList());
        }
    }

    /** An instance that knows no schedule ids appends a due message, and removes only its entry and its due time. */
    @Test
    void aMessageThatAnOlderInstanceHasAppendedIsNotCancelledAndLeavesNothing() {
        try (App app = App.on(redis.properties()).start()) {
            app.streams().sendAll("orders", List.of(later("a"), later("b")));
            redis.redis().del("{orders}:delayed", "{orders}:delayed-entries");

            assertThat(app.streams().cancel("orders", "id-a")).isFalse();
            await("the ids are gone").until(() -> redis.redis().exists("{orders}:schedule-ids") == 0);
        }
    }

    @Test
    void aWaitingMessageHoldsThePartitionCountAndNoOlderInstanceFindsItDue() {
        try (App app = App.on(redis.properties()).streamDefault("partitions", 3).start()) {
            app.streams().send("orders", later("a"));
        }
        long inAHundredYears =
                System.currentTimeMillis() + Duration.ofDays(36_500).toMillis();
        assertThat(redis.redis().zcount("{orders:0}:delayed", Range.create(0, inAHundredYears)))
                .isZero();
        redis.redis().del("{orders}:partitions");

        assertThatThrownBy(App.on(redis.properties()).property("reliable-streams.streams.orders.partitions", 1)::start)
                .hasStackTraceContaining("delayed messages of the key 'orders:0'");
    }

    private static OutgoingMessage later(String name) {
        return OutgoingMessage.of(name).delay(Duration.ofHours(1)).scheduleId("id-" + name);
    }
}
