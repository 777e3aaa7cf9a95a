package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.GROUP;
import static io.github.reliablestreams.server.Steps.awaitHandled;
import static io.github.reliablestreams.server.Steps.listening;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.Sequences;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.util.Assert;

class OrderThroughOutagesTest {

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    @AutoClose
    private final TcpProxy proxy = TcpProxy.to(redis.port());

    private final TestStream orders = TestStream.on(redis);
    private final Sequences sequences = new Sequences();
    private final Recorder billing = new Recorder.Ordered(sequences.around(message -> {}));

    @Test
    void entriesWhoseReadGotNoReplyAreNotOvertaken() {
        try (App app = instance(billing).listenerDefault("auto-startup", false).start()) {
            app.streams().sendAll(orders.name(), Sequences.messages(2, 0, 10));
            app.listeners().start(orders.name() + "-" + GROUP);
            orders.awaitDrained(GROUP);

            CompletableFuture<Void> dropped = proxy.dropReplyTo("\r\nXREADGROUP\r\n");
            Sequences.messages(2, 10, 20).forEach(this::add);
            await("a reply is lost").until(dropped::isDone);
            orders.awaitDrained(GROUP);
        }

        assertThat(billing.handled()).hasSize(40);
        assertThat(sequences.violations()).isEmpty();
    }

    @Test
    void connectionsThatAreCutAgainAndAgainRepeatAndReorderNothing() {
        List<OutgoingMessage> messages = Sequences.messages(20, 0, 100);
        try (App app = instance(billing)
                .streamDefault("partitions", 2)
                .listenerDefault("lease", "5s")
                .start()) {
            for (int from = 0; from < messages.size(); from += 200) {
                app.streams().sendAll(orders.name(), messages.subList(from, from + 200));
                int some = from + 20;
                await("work is under way")
                        .pollInterval(Duration.ofMillis(1))
                        .until(() -> billing.handled().size() >= some);
                proxy.cutConnections();
            }
            orders.partitions(2).forEach(partition -> partition.awaitDrained(GROUP));
        }

        assertThat(billing.handled()).hasSize(messages.size());
        assertThat(sequences.violations()).isEmpty();
    }

    @Test
    void readingGoesOnAfterASilentConnectionAndAfterRedisLostItsData() {
        try (App app = instance(billing).streamDefault("partitions", 2).start()) {
            app.streams().send(orders.name(), Sequences.message("k", 0));
            awaitHandled(billing, "k/0");

            proxy.blackholeOpenConnections();
            app.streams().send(orders.name(), Sequences.message("k", 1));
            awaitHandled(billing, "k/1");

            redis.restartEmpty();
            app.streams().send(orders.name(), Sequences.message("k", 2));
            awaitHandled(billing, "k/2");
            await("the count is on record again")
                    .until(() -> "2".equals(redis.redis().get("{" + orders.name() + "}:partitions")));
        }

        assertThat(sequences.violations()).isEmpty();
    }

    @Test
    void aKeyWaitsWhileItsDeadLetterCannotBeWritten() {
        Recorder failing =
                new Recorder.Ordered(message -> Assert.state(!message.payload().equals("k0/0"), "never"));
        redis.redis().set(orders.deadLetters().name(), "in the way");
        try (App app =
                instance(failing).listenerDefault("retry.max-attempts", 1).start()) {
            app.streams().sendAll(orders.name(), Sequences.messages(2, 0, 2));
            await("the next is parked")
                    .until(() -> failing.handled().size() == 2
                            && app.deliveries("queued") >= 1
                            && redis.redis().zcard("{" + orders.name() + "}:due:" + GROUP) == 1);
            assertThat(failing.attemptsAt("k0/1")).isEmpty();

            redis.redis().del(orders.deadLetters().name());

            awaitHandled(failing, "k0/1");
            assertThat(orders.deadLetters().length()).isOne();
        }
    }

    @Test
    void aResultThatAFailoverUndidIsWrittenAgainSoThatItsMessageDoesNotRunLast() {
        Semaphore permits = new Semaphore(0);
        Recorder gated = new Recorder.Ordered(message -> permits.acquire());
        try (RedisNode replica = RedisNode.start();
                App app = instance(gated).start()) {
            replica.follow(redis);
            TestStream copy = new TestStream(replica, orders.name());
            app.streams().sendAll(orders.name(), Sequences.messages(1, 0, 2));
            await("the replica has the reads").until(() -> copy.pending(GROUP) == 2);
            replica.redis().replicaofNoOne();
            permits.release();
            await("the second starts").until(() -> gated.started().size() == 2);

            proxy.retarget(replica.port());
            proxy.cutConnections();
            permits.release(10);
            copy.awaitDrained(GROUP);
        }

        assertThat(gated.handled()).containsOnlyOnce("k0/0").endsWith("k0/1");
    }

    @Test
    void aMessageWhoseDeadLetterAFailoverUndidIsNotAcknowledgedAgain() {
        Semaphore permits = new Semaphore(0);
        Recorder failing = new Recorder.Ordered(message -> {
            permits.acquire();
            throw new NonRetryableException("declined");
        });
        try (RedisNode replica = RedisNode.start();
                App app = instance(failing)
                        .property("reliable-streams.send.wait-for-replicas", 0)
                        .start()) {
            replica.follow(redis);
            TestStream copy = new TestStream(replica, orders.name());
            app.streams().send(orders.name(), Sequences.message("k", 0));
            await("the replica has the read").until(() -> copy.pending(GROUP) == 1);
            replica.redis().replicaofNoOne();
            permits.release(10);
            orders.awaitDrained(GROUP);

            proxy.retarget(replica.port());
            proxy.cutConnections();
            copy.awaitDrained(GROUP);

            assertThat(copy.deadLetters().length()).isOne();
        }
    }

    @Test
    void anEntryThatIsDeletedWhileItRunsHoldsItsKeyThroughAReconnect() {
        CountDownLatch gate = new CountDownLatch(1);
        Recorder gated = new Recorder.Ordered(sequences.around(message -> {
            if (message.payload().equals("k0/0")) {
                gate.await();
            }
        }));
        try (App app = instance(gated).start()) {
            List<String> ids = app.streams().sendAll(orders.name(), Sequences.messages(1, 0, 2));
            await("the first runs").until(() -> gated.started().size() == 1);
            orders.redis().xdel(orders.name(), ids.get(0));
            proxy.cutConnections();

            for (int number = 0; number < 3; number++) {
                add(Sequences.message("other", number));
                awaitHandled(gated, "other/" + number);
            }
            gate.countDown();
            orders.awaitDrained(GROUP);
        }

        assertThat(sequences.violations()).isEmpty();
    }

    private void add(OutgoingMessage message) {
        orders.add("payload", (String) message.payload(), "_key", message.key());
    }

    private App.Builder instance(Recorder listener) {
        return listening(proxy.properties(), orders, listener).listenerDefault("concurrency", 4);
    }
}
