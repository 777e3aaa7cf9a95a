package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.StreamFullException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.internal.store.MemoryUse;
import io.github.reliablestreams.internal.store.Redis;
import io.lettuce.core.Range;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ScheduleIdUnderFaultsTest {

    private static final double TO_TRANSFER = Math.pow(2, 43);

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
    void aTransferThatStopsHalfwayIsFinishedByAnotherInstanceEvenOnAFullServer() {
        List<OutgoingMessage> messages = IntStream.range(0, 30)
                .mapToObj(i -> later("m" + i).key("customer-" + i))
                .toList();
        String ticket;
        try (TcpProxy proxy = TcpProxy.to(redis.port());
                App app = App.on(proxy.properties())
                        .streamDefault("partitions", 3)
                        .start()) {
            ticket = app.streams().sendAll("orders", messages).get(0);
            CompletableFuture<Void> cut =
                    proxy.cutBefore("{orders:2}:accepted-transfer").thenRun(proxy::refuse);
            Object[] allDue = redis.redis().zrange("{orders:0}:delayed", 0, -1).stream()
                    .flatMap(id -> Stream.of(TO_TRANSFER, id))
                    .toArray();
            redis.redis().zadd("{orders:0}:delayed", allDue);
            await("the transfer has begun").until(cut::isDone);
        }
        assertThat(redis.redis().exists("{orders:1}:accepted-transfer")).isOne();
        assertNoSlowClockLetsItBeCancelled("id-m0", ticket);
        redis.redis().configSet("maxmemory", "1");

        try (App other = partitioned().start()) {
            assertThat(other.streams().cancel("orders", "id-m0")).isFalse();
            await("nothing waits").until(() -> other.admin().stats("orders").delayed() == 0);

            assertThat(orders.partitions(3))
                    .flatExtracting(TestStream::entries)
                    .extracting("payload")
                    .containsExactlyInAnyOrderElementsOf(
                            messages.stream().map(OutgoingMessage::payload).toList());
        }
    }

    /** After a failover, the server's clock may say that a message in an open transfer is not yet due. */
    private void assertNoSlowClockLetsItBeCancelled(String scheduleId, String ticket) {
        String holdsTheTransferOpen = "{orders:2}:accepted-transfer";
        redis.redis().hset(holdsTheTransferOpen, "wrong", "type");
        redis.redis().zadd("{orders:0}:delayed", TO_TRANSFER + serverMillis() + 3_600_000, idOf(ticket));
        try (App app = partitioned().start()) {
            assertThat(app.admin().cancelDelayed("orders", ticket, 0)).isFalse();
            assertThat(app.streams().cancel("orders", scheduleId)).isFalse();
        }
        redis.redis().zadd("{orders:0}:delayed", TO_TRANSFER, idOf(ticket));
        redis.redis().del(holdsTheTransferOpen);
    }

    @Test
    void aTransferIsLeftForASecondToTheInstanceThatBeganIt() {
        try (App app = partitioned().start()) {
            String id = idOf(app.streams().send("orders", later("a")));
            long begunAt = serverMillis();
            redis.redis().set("{orders:0}:transfer", begunAt + "000 3 " + id);
            redis.redis().zadd("{orders:0}:delayed", TO_TRANSFER, id);
            app.streams().send("orders", later("wakes the timer"));

            await("it is taken over").until(() -> app.admin().stats("orders").length() == 1);
            assertThat(serverMillis() - begunAt).isGreaterThan(900);
        }
    }

    @Test
    void aLargeTransferThatAnOlderInstanceBeganIsFinishedWhole() {
        try (App app = partitioned().start()) {
            List<String> ids = Stream.of("a", "b", "c")
                    .map(name -> OutgoingMessage.of(name.repeat(300_000))
                            .delay(Duration.ofHours(1))
                            .scheduleId(name))
                    .map(message -> idOf(app.streams().send("orders", message)))
                    .toList();
            String number = (serverMillis() - 2000) + "000";
            IntStream.range(0, 3).forEach(i -> redis.redis().set("{orders:" + i + "}:accepted-transfer", number));
            redis.redis().set("{orders:0}:transfer", number + " 3 " + String.join(" ", ids));
            Object[] allDue =
                    ids.stream().flatMap(id -> Stream.of(TO_TRANSFER, id)).toArray();
            redis.redis().zadd("{orders:0}:delayed", allDue);
            app.streams().send("orders", later("wakes the timer"));

            await("it has ended").until(() -> redis.redis().zcard("{orders:0}:delayed") == 1);
            assertThat(redis.redis().get("{orders:0}:transfer"))
                    .as("no second transfer has repeated a message")
                    .isEqualTo(number);
        }
    }

    @Test
    void aFailingTransferIsNotTheFailureOfASend() {
        redis.redis().hset("{orders:0}:transfer", "wrong", "type");
        try (App app = partitioned().streamDefault("max-backlog", 1).start()) {
            app.streams().send("orders", later("a").deliverAt(Instant.EPOCH));

            assertThatThrownBy(() -> app.streams().send("orders", later("b"))).isInstanceOf(StreamFullException.class);

            redis.redis().del("{orders:0}:transfer");
            await("it arrives").until(() -> app.admin().stats("orders").length() == 1);
        }
    }

    @Test
    void newScheduleIdsAreRefusedWhileAnyPartitionIsFull() {
        TestStream stuck = orders.partition(2);
        try (App app = partitioned()
                .streamDefault("max-length", 1)
                .streamDefault("max-backlog", 20)
                .start()) {
            app.streams().send("orders", later("waiting"));
            IntStream.range(0, 21).forEach(i -> stuck.add("payload", "unread"));
            Runnable sendANewId = () -> {
                app.streams().send("orders", later("new"));
                app.streams().cancel("orders", "id-new");
            };

            await("a sweep finds the full partition")
                    .untilAsserted(() -> assertThatThrownBy(sendANewId::run)
                            .isInstanceOf(StreamFullException.class)
                            .hasMessageContainingAll("'orders:2'", "No group has read it"));
            assertThat(app.streams().send("orders", later("waiting"))).startsWith("delayed:");
            assertThat(app.streams().cancel("orders", "id-waiting")).isTrue();
            // The CRC-32 of this key picks partition 0.
            app.streams()
                    .send(
                            "orders",
                            OutgoingMessage.of("no schedule id").key("a").delay(Duration.ofHours(1)));

            redis.redis().xtrim(stuck.name(), 0);
            await("there is room again")
                    .untilAsserted(() -> assertThatCode(sendANewId::run).doesNotThrowAnyException());
        }
    }

    @Test
    void aCancellationLeavesALoneSendItsQuickScript() {
        try (TcpProxy proxy = TcpProxy.to(redis.port())) {
            List<List<String>> requests = new CopyOnWriteArrayList<>();
            proxy.rewrite(request -> {
                requests.add(request);
                return request;
            });
            try (App app = App.on(proxy.properties()).start()) {
                app.streams().cancel("orders", "id-a");
                app.streams().send("orders", "lone");
            }

            assertThat(requests)
                    .filteredOn(request -> request.contains("lone"))
                    .isNotEmpty()
                    .noneMatch(request -> request.contains("{orders}:delayed"));
        }
    }

    @Test
    void scheduleIdsCountAsTheMemoryOfDelayedMessages() {
        try (App app = App.on(redis.properties()).start()) {
            app.streams().send("orders", later("a").scheduleId("x".repeat(1000)));

            assertThat(new MemoryUse(app.context().getBean(Redis.class), "orders").delayed("orders"))
                    .isGreaterThan(redis.redis().memoryUsage("{orders}:schedule-ids")
                            + redis.redis().memoryUsage("{orders}:delayed-entries"));
        }
    }

    @Test
    void anIdThatAnOlderInstanceHasLeftGoesWhileOtherMessagesWait() {
        try (App app = App.on(redis.properties()).start()) {
            List<String> tickets = app.streams().sendAll("orders", List.of(later("a"), later("b")));
            redis.redis().zrem("{orders}:delayed", idOf(tickets.get(0)));
            redis.redis().xdel("{orders}:delayed-entries", idOf(tickets.get(0)));
            app.streams().send("orders", later("wakes the timer"));

            await("two ids are left").until(() -> redis.redis().hlen("{orders}:schedule-ids") == 4);
            assertThat(app.streams().cancel("orders", "id-b")).isTrue();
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

    private App.Builder partitioned() {
        return App.on(redis.properties()).property("reliable-streams.streams.orders.partitions", 3);
    }

    private long serverMillis() {
        List<String> time = redis.redis().time();
        return Long.parseLong(time.get(0)) * 1000 + Long.parseLong(time.get(1)) / 1000;
    }

    private static String idOf(String ticket) {
        return ticket.substring("delayed:".length());
    }

    private static OutgoingMessage later(String name) {
        return OutgoingMessage.of(name).delay(Duration.ofHours(1)).scheduleId("id-" + name);
    }
}
