package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.RetryAfterException;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.Sequences;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.XReadArgs;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.util.Assert;

@OnEveryDeployment
class OrderTest {

    private final TestStream orders;
    private final Sequences sequences = new Sequences();

    OrderTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
    }

    @Test
    void eachKeyRunsInOrderAcrossInstancesPartitionsRetriesAndDeadLetters() {
        Recorder billing = ordered(message -> {
            int luck = Math.floorMod(message.payload().hashCode(), 50);
            if (luck == 0) {
                throw new NonRetryableException("declined");
            }
            Assert.state(luck > 5 || message.attempt() > luck / 2, "not yet");
        });
        List<OutgoingMessage> messages = Sequences.messages(40, 0, 50);
        App.Builder instance = billing(billing).streamDefault("partitions", 4);
        try (App one = instance.start()) {
            one.streams().sendAll(orders.name(), messages.subList(0, 1000));
            try (App two = instance.start()) {
                two.streams().sendAll(orders.name(), messages.subList(1000, 2000));
                orders.partitions(4).forEach(partition -> partition.awaitDrained("billing"));
            }
        }

        assertThat(sequences.violations()).isEmpty();
        assertThat(orders.deadLetters().length())
                .isPositive()
                .isEqualTo(2000 - billing.handled().size());
        assertThat(orders.owners("billing")).isEmpty();
    }

    @Test
    void otherKeysRunInParallelUpToTheConcurrency() {
        CountDownLatch together = new CountDownLatch(4);
        Recorder billing = ordered(message -> {
            together.countDown();
            together.await();
        });
        try (App app = billing(billing).start()) {
            // Three keys have their first message behind thousands of a key whose handler is slow.
            app.streams().sendAll(orders.name(), Sequences.messages(1, 0, 3000));
            Stream.of("a", "b", "c").forEach(key -> app.streams().send(orders.name(), Sequences.message(key, 0)));

            await("four keys run at once").until(() -> together.getCount() == 0);
            await("the slow key goes on").until(() -> billing.handled().size() > 200);
        }

        assertThat(sequences.violations()).isEmpty();
    }

    @Test
    void aKeyThatWaitsToRetryHoldsBackOnlyItselfEvenAcrossARestart() {
        AtomicBoolean mended = new AtomicBoolean();
        Recorder billing = ordered(
                message -> Assert.state(mended.get() || !message.payload().equals("k0/1"), "not yet"));
        App.Builder instance = billing(billing).listenerDefault("retry.max-attempts", 10_000);
        try (App app = instance.start()) {
            app.streams().sendAll(orders.name(), Sequences.messages(2, 0, 10));
            await("the other key is done").until(() -> billing.handled().contains("k1/9"));
        }
        try (App app = instance.start()) {
            app.streams().sendAll(orders.name(), Sequences.messages(2, 10, 20));
            await("the other key is done again").until(() -> billing.handled().contains("k1/19"));
            assertThat(billing.handled()).hasSize(21);

            mended.set(true);
            orders.awaitDrained("billing");
        }

        assertThat(billing.handled()).hasSize(40);
        assertThat(sequences.violations()).isEmpty();
        assertThat(billing.attemptsAt("k0/2")).containsExactly(1);
    }

    @Test
    void messagesWithNoKeyShareOneLane() {
        Recorder billing = new Recorder.Ordered(message ->
                Assert.state(message.attempt() > 1 || !message.payload().endsWith("7"), "not yet"));
        List<String> payloads =
                IntStream.range(0, 100).mapToObj(String::valueOf).toList();
        try (App app = billing(billing).start()) {
            app.streams().sendAll(orders.name(), payloads);
            orders.awaitDrained("billing");
        }

        assertThat(billing.handled()).isEqualTo(payloads);
    }

    @Test
    void anIdempotencyKeyIsReservedOnlyWhenItsMessageHasItsTurn() {
        Recorder billing =
                new Recorder.Ordered(message -> Assert.state(!message.payload().equals("stuck"), "not yet"));
        try (App app = billing(billing)
                .property("test.key", "payload")
                .listenerDefault("retry.max-attempts", 10_000)
                .start()) {
            app.streams().send(orders.name(), OutgoingMessage.of("stuck").key("a"));
            app.streams().send(orders.name(), OutgoingMessage.of("twice").key("a"));
            app.streams().send(orders.name(), OutgoingMessage.of("twice").key("b"));

            await("the free key's copy runs").until(() -> billing.handled().contains("twice"));
        }

        assertThat(billing.started())
                .filteredOn("payload", "twice")
                .extracting(StreamMessage::key)
                .containsExactly("b");
    }

    @Test
    void aKeyGoesOnOnceAnOperatorAcknowledgesWhatBlocksItAndSkipsWhatWasDeleted() {
        Recorder billing =
                new Recorder.Ordered(message -> Assert.state(!message.payload().equals("k0/0"), "never"));
        try (App app = billing(billing)
                .listenerDefault("retry.initial-delay", "1h")
                .listenerDefault("retry.max-delay", "1h")
                .start()) {
            List<String> ids = app.streams().sendAll(orders.name(), Sequences.messages(1, 0, 3));
            await("all are parked").until(() -> orders.redis().zcard("{" + orders.name() + "}:due:billing") == 3);

            orders.redis().xdel(orders.name(), ids.get(1));
            orders.redis().xack(orders.name(), "billing", ids.get(0));

            orders.awaitDrained("billing");
            assertThat(billing.handled()).containsExactly("k0/2");
            assertThat(app.lost()).isEqualTo(1);
        }
    }

    @Test
    void aGroupCanSwitchOrderOnAndOffWithMessagesUnfinished() {
        Recorder failing = new Recorder(message -> Assert.state(false, "down"));
        try (App app =
                billing(failing).listenerDefault("retry.max-attempts", 10_000).start()) {
            app.streams().sendAll(orders.name(), Sequences.messages(2, 0, 10));
            await("all are pending").until(() -> orders.pending("billing") == 20);
        }
        Recorder inOrder = ordered(message -> Assert.state(!message.payload().equals("k0/5"), "down"));
        try (App app =
                billing(inOrder).listenerDefault("retry.max-attempts", 10_000).start()) {
            await("all that can run has").until(() -> app.deliveries("success") == 15);
        }
        Recorder anyOrder = new Recorder();
        try (App app = billing(anyOrder).start()) {
            await("the rest has run").until(() -> app.deliveries("success") == 5);
            orders.awaitDrained("billing");
        }

        assertThat(sequences.violations()).isEmpty();
        assertThat(anyOrder.handled()).containsExactlyInAnyOrder("k0/5", "k0/6", "k0/7", "k0/8", "k0/9");
    }

    @Test
    void aMessageDoesNotWaitForACopyBehindItThatReservedTheirKeyBeforeOrderWasOn() {
        Seed seed = new Seed(orders).group("billing", "0");
        String first = orders.add("payload", "same", "_key", "k");
        orders.add("payload", "same", "_key", "k");
        seed.read("billing", "dead", 1);

        assertThat(switchOrderOnOnceReserved(1)).extracting(StreamMessage::id).containsExactly(first);
    }

    @Test
    void twoKeysDoNotWaitForEachOthersCopiesThatReservedBeforeOrderWasOn() {
        List<Seed> partitions = new Seed(orders).partitions(2);
        List<String> payloads = List.of("x", "y");
        for (int i = 0; i < 2; i++) {
            Seed partition = partitions.get(i).group("billing", "0");
            partition.stream().add("payload", payloads.get(i), "_key", "k" + i);
            partition.stream().add("payload", payloads.get(1 - i), "_key", "k" + i);
            partition.read("billing", "dead", 1);
        }

        assertThat(switchOrderOnOnceReserved(2))
                .extracting(StreamMessage::payload)
                .containsExactlyInAnyOrder("x", "y");
    }

    @Test
    void aPayloadThatInterruptsTheThreadThatReadsItsIdempotencyKeyStopsNothing() {
        IntStream.range(0, 3).forEach(number -> orders.add("payload", "{\"number\":" + number + "}", "_key", "k"));
        Interrupting billing = new Interrupting();
        try (App app = billing(billing).start()) {
            orders.awaitDrained("billing");
        }

        assertThat(billing.numbers).containsExactly(0, 1, 2);
    }

    @Test
    void aGroupThatIsMovedBackByHandRunsInOrderAgain() {
        AtomicBoolean mended = new AtomicBoolean();
        Recorder billing = new Recorder.Ordered(message -> {
            if (message.payload().equals("k0/1") && !mended.get()) {
                throw new RetryAfterException(Duration.ofHours(1));
            }
        });
        try (App app = billing(billing).start()) {
            app.streams().sendAll(orders.name(), Sequences.messages(1, 0, 3));
            await("two are parked").until(() -> orders.redis().zcard("{" + orders.name() + "}:due:billing") == 2);

            mended.set(true);
            orders.redis().xgroupSetid(XReadArgs.StreamOffset.from(orders.name(), "0"), "billing");
            orders.awaitDrained("billing");
        }

        assertThat(billing.handled()).containsExactly("k0/0", "k0/0", "k0/1", "k0/2");
    }

    @Test
    void aBatchHasAtMostOneMessageOfEachKey() {
        Batches billing = new Batches();
        Sequences.messages(10, 0, 20)
                .forEach(message -> orders.add("payload", (String) message.payload(), "_key", message.key()));
        try (App app = billing(billing).listenerDefault("concurrency", 1).start()) {
            await("all have run").until(() -> app.deliveries("success") == 200);
        }

        assertThat(billing.batches)
                .anyMatch(batch -> batch.size() > 1)
                .allSatisfy(batch ->
                        assertThat(batch).extracting(StreamMessage::key).doesNotHaveDuplicates());
        assertThat(billing.batches.stream().flatMap(List::stream).filter(message -> "k3".equals(message.key())))
                .extracting(StreamMessage::payload)
                .isEqualTo(IntStream.range(0, 20)
                        .mapToObj(number -> "k3/" + number)
                        .toList());
    }

    /** Lets one entry of each partition reserve its key and fail, and returns what an ordered listener then runs. */
    private List<StreamMessage<String>> switchOrderOnOnceReserved(int partitions) {
        try (App unordered = billing(new Recorder(message -> Assert.state(false, "down")))
                .property("test.key", "payload")
                .streamDefault("partitions", partitions)
                .listenerDefault("retry.max-attempts", 10_000)
                .start()) {
            await("the later copies have reserved")
                    .until(() -> orders.reservations("billing").size() == partitions);
        }
        Recorder billing = new Recorder.Ordered(message -> {});
        try (App app = billing(billing)
                .property("test.key", "payload")
                .streamDefault("partitions", partitions)
                .listenerDefault("foreign-lease", "1s")
                .start()) {
            (partitions == 1 ? List.of(orders) : orders.partitions(partitions))
                    .forEach(key -> key.awaitDrained("billing"));
            assertThat(app.deliveries("duplicate")).isEqualTo(partitions);
        }
        return billing.started();
    }

    private Recorder ordered(Recorder.Handler handler) {
        return new Recorder.Ordered(sequences.around(handler));
    }

    private App.Builder billing(Object listener) {
        return App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .listenerDefault("concurrency", 4)
                .listenerDefault("retry.initial-delay", "20ms")
                .listenerDefault("retry.max-delay", "50ms")
                .with(listener);
    }

    static class Interrupting {

        final Queue<Integer> numbers = new ConcurrentLinkedQueue<>();

        @StreamListener(stream = "${test.stream}", group = "billing", ordered = true, idempotencyKey = "payload.key")
        void on(Payload payload) {
            numbers.add(payload.number());
        }

        public record Payload(int number) {

            public int key() {
                Thread.currentThread().interrupt();
                return number;
            }
        }
    }

    static class Batches {

        final Queue<List<StreamMessage<String>>> batches = new ConcurrentLinkedQueue<>();

        @StreamListener(stream = "${test.stream}", group = "billing", ordered = true, batch = true)
        void on(List<StreamMessage<String>> batch) {
            batches.add(batch);
        }
    }
}
