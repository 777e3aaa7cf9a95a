package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.StreamAdminException;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.Sequences;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.XAddArgs;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.util.Assert;

@OnEveryDeployment
class PartitionTest {

    private final TestStream orders;

    PartitionTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
    }

    @Test
    void aMessageGoesByTheChecksumOfItsKeyElseOfItsIdempotencyKeyElseInTurn() {
        try (App app = sender(4).start()) {
            // The CRC-32 of "123456789" is 0xCBF43926, and that of "a" is 0xE8B7BE43.
            app.streams()
                    .send(
                            orders.name(),
                            OutgoingMessage.of("keyed").key("123456789").idempotencyKey("a"));
            OutgoingMessage repeated = OutgoingMessage.of("repeated").idempotencyKey("a");
            assertThat(app.streams().send(orders.name(), repeated))
                    .isEqualTo(app.streams().send(orders.name(), repeated));
            app.streams().sendFields(orders.name(), Map.of("_key", "a", "payload", "flat"));
            app.streams().sendAll(orders.name(), Collections.nCopies(4, "any"));
        }

        assertThat(orders.partitions(4))
                .extracting(partition -> partition.entries().stream()
                        .map(entry -> entry.get("payload"))
                        .toList())
                .containsExactly(
                        List.of("any"), List.of("any"), List.of("keyed", "any"), List.of("repeated", "flat", "any"));
        assertThat(orders.redis().exists(orders.name())).isZero();
        assertThat(orders.redis().get(record())).isEqualTo("4");
    }

    @Test
    void retriesDelaysDeadLettersAndRetentionWorkOnEveryPartition() {
        Recorder billing = new Recorder(message -> {
            Assert.state(message.attempt() > 1 || !message.payload().equals("flaky"), "not yet");
            Assert.state(!message.payload().equals("bad"), "never");
        });
        try (App app = billing(billing, 3)
                .streamDefault("max-length", 100)
                .listenerDefault("retry.initial-delay", "20ms")
                .listenerDefault("retry.max-attempts", 2)
                .start()) {
            for (Object message :
                    List.of("flaky", "bad", OutgoingMessage.of("late").delay(Duration.ofMillis(200)))) {
                app.streams().sendAll(orders.name(), Collections.nCopies(3, message));
            }
            app.streams().sendAll(orders.name(), Collections.nCopies(3000, "plain"));

            await("all are done")
                    .until(() -> billing.handled().size() == 3006
                            && orders.deadLetters().length() == 3);
            await("all are trimmed").until(() -> orders.partitions(3).stream().allMatch(key -> key.length() <= 300));
        }

        List<String> keys = orders.partitions(3).stream().map(TestStream::name).toList();
        assertThat(orders.deadLetters().entries()).extracting("original_stream").hasSameElementsAs(keys);
        assertThat(billing.started())
                .filteredOn("payload", "late")
                .extracting(StreamMessage::stream)
                .hasSameElementsAs(keys);
    }

    @Test
    void aListenersIdempotencyKeyHoldsAcrossPartitionsAndPassesOnFromADeadLetter() {
        AtomicInteger runs = new AtomicInteger();
        Recorder billing = new Recorder(message -> {
            if (runs.incrementAndGet() == 1) {
                throw new NonRetryableException("declined");
            }
        });
        try (App app = billing(billing, 4)
                .property("test.key", "payload")
                .listenerDefault("concurrency", 4)
                .start()) {
            // The same id in each partition must not pass for one entry.
            orders.partitions(4)
                    .forEach(partition ->
                            partition.redis().xadd(partition.name(), new XAddArgs().id("1-1"), "payload", "A-1"));

            orders.partitions(4).forEach(partition -> partition.awaitDrained("billing"));
            assertThat(runs).hasValue(2);
            assertThat(app.deliveries("duplicate")).isEqualTo(2);
        }

        assertThat(orders.reservations("billing")).isEmpty();
    }

    @Test
    void aSlowHandlerTakesNoMoreFromManyPartitionsThanItHasWorkers() {
        CountDownLatch go = new CountDownLatch(1);
        Recorder slow = new Recorder(message -> go.await());
        Recorder quick = new Recorder();
        try (App one = billing(slow, 8).listenerDefault("lease", "1h").start()) {
            one.streams().sendAll(orders.name(), Collections.nCopies(16, "x"));
            await("one has started").until(() -> slow.started().size() == 1);
            try (App two = billing(quick, 8).start()) {
                await("the other instance gets the rest").until(() -> two.deliveries("success") == 15);
            }
            go.countDown();
        }

        assertThat(slow.handled()).hasSize(1);
    }

    @Test
    void aRateLimitHoldsAcrossPartitions() {
        try (App app = billing(new Recorder(), 4)
                .listenerDefault("rate-limit", "20/s")
                .listenerDefault("concurrency", 4)
                .start()) {
            long sentAt = System.nanoTime();
            app.streams().sendAll(orders.name(), Collections.nCopies(12, "x"));

            await("all are handled").until(() -> app.deliveries("success") == 12);
            assertThat(Duration.ofNanos(System.nanoTime() - sentAt)).isGreaterThan(Duration.ofMillis(540));
        }
    }

    @Test
    void aPartitionsKeyIsRefusedAsAStreamOfItsOwn() {
        App.Builder app = App.on(orders.topology().properties())
                .property("reliable-streams.streams." + orders.name() + ".partitions", 4)
                .listeningTo(orders.partition(3), "billing")
                .with(new Recorder());

        assertThatThrownBy(app::start).hasMessageContaining("one of the 4 partitions of '" + orders.name() + "'");
    }

    @Test
    void aPartitionsKeyIsRefusedAtRunTimeWithTheUsualExceptions() {
        String key = orders.partition(3).name();
        try (App app = sender(4).start()) {
            assertThatThrownBy(() -> app.streams().send(key, "lost"))
                    .isInstanceOf(SendRejectedException.class)
                    .hasMessageContaining("one of the 4 partitions");
            assertThatThrownBy(app.streams().sendAsync(key, "lost")::join)
                    .hasCauseInstanceOf(SendRejectedException.class);
            assertThatThrownBy(() -> app.admin().replay(key, DeadLetterFilter.all()))
                    .isInstanceOf(StreamAdminException.class)
                    .hasMessageContaining("one of the 4 partitions");
        }
        assertThat(orders.partition(3).length()).isZero();
    }

    @Test
    void anApplicationThatDisagreesWithTheRecordIsRefusedWithTheSteps() {
        billing(new Recorder(), 4).start().close();

        for (App.Builder other : List.of(
                billing(new Recorder(), 8),
                billing(new Recorder(), 1),
                sender(1).property("reliable-streams.streams." + orders.name() + ".partitions", 2))) {
            assertThatThrownBy(other::start)
                    .rootCause()
                    .hasMessageContainingAll(orders.name(), "has 4 on record", "stop every sender", "DEL '" + record());
        }
        for (int count : List.of(1, 2)) {
            try (App app = sender(count).start()) {
                assertThatThrownBy(() -> app.streams().send(orders.name(), "1"))
                        .isInstanceOf(SendRejectedException.class)
                        .hasMessageContaining("has 4 on record");
            }
        }
        assertThat(orders.partitions(4)).extracting(TestStream::length).containsOnly(0L);
        assertThat(orders.length()).isZero();
    }

    @Test
    void aStreamIsPartitionedOnlyOnceItIsFinishedAndThenTakesNoMoreEntries() {
        Recorder billing = new Recorder();
        try (App old = sender(1).start()) {
            old.streams().send(orders.name(), "before");
            assertThatThrownBy(billing(billing, 2)::start)
                    .rootCause()
                    .hasMessageContainingAll("nothing would read", "set to 1");
            try (App app = billing(billing, 1).start()) {
                await("it is finished").until(() -> app.deliveries("success") == 1);
            }

            try (App app = billing(billing, 2).start()) {
                assertThatThrownBy(() -> old.streams().send(orders.name(), "stranded"))
                        .isInstanceOf(SendRejectedException.class);
                app.streams().send(orders.name(), "after");
                await("the new message is handled")
                        .until(() -> billing.handled().contains("after"));
            }
        }

        assertThat(orders.length()).isEqualTo(1);
    }

    @Test
    void aDelayedMessageOfTheUnpartitionedStreamCountsAsUnread() {
        try (App old = sender(1).start()) {
            old.streams().send(orders.name(), OutgoingMessage.of("later").delay(Duration.ofHours(1)));
        }

        assertThatThrownBy(billing(new Recorder(), 2)::start).rootCause().hasMessageContaining("delayed messages");
    }

    @Test
    void deletingTheRecordLowersTheCountOnlyOnceTheSurplusIsFinished() {
        billing(new Recorder(), 4).start().close();
        orders.partition(3).add("payload", "unread");
        orders.redis().del(record());

        for (int count : List.of(1, 2)) {
            assertThatThrownBy(billing(new Recorder(), count)::start)
                    .rootCause()
                    .hasMessageContainingAll(orders.partition(3).name(), "set to 4");
        }

        try (App app = billing(new Recorder(), 4).start()) {
            await("it is finished").until(() -> app.deliveries("success") == 1);
        }
        orders.redis().del(record());
        billing(new Recorder(), 2).start().close();
        assertThat(orders.redis().get(record())).isEqualTo("2");

        orders.redis().del(record());
        billing(new Recorder(), 1).start().close();
        assertThat(orders.redis().keys("{" + orders.name() + "}:*partitions")).isEmpty();
    }

    @Test
    void sendAllReturnsTheIdsInTheOrderOfItsMessages() {
        List<OutgoingMessage> messages = Sequences.messages(7, 0, 200);
        Recorder billing = new Recorder();
        try (App app = billing(billing, 3).start()) {
            List<String> ids = app.streams().sendAll(orders.name(), messages);
            await("all are handled").until(() -> billing.handled().size() == ids.size());

            Map<Object, String> idByPayload =
                    billing.started().stream().collect(Collectors.toMap(StreamMessage::payload, StreamMessage::id));
            assertThat(messages.stream().map(message -> idByPayload.get(message.payload())))
                    .isEqualTo(ids);
        }
    }

    private String record() {
        return "{" + orders.name() + "}:partitions";
    }

    private App.Builder sender(int partitions) {
        return App.on(orders.topology().properties()).streamDefault("partitions", partitions);
    }

    private App.Builder billing(Recorder listener, int partitions) {
        return sender(partitions).listeningTo(orders, "billing").with(listener);
    }
}
