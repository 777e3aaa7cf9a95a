package io.github.reliablestreams.container;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.github.reliablestreams.autoconfigure.StreamHealthAutoConfiguration;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.StreamOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamReadRequest;
import org.springframework.data.redis.stream.Subscription;

/** What each way of registering a listener does, in a container that is already running. */
class HandWrittenListenersTest extends ContainerTestBase {

    private static App app;

    private final StreamMessageListenerContainer<String, MapRecord<String, String, String>> container =
            containerOf(app);
    private final StreamOperations<String, String, String> operations =
            app.context().getBean(StringRedisTemplate.class).opsForStream();
    private final Queue<Throwable> errors = new ConcurrentLinkedQueue<>();

    @BeforeAll
    static void start() {
        app = newApp().with(Health.class)
                .listenerDefault("foreign-lease", "2s")
                .property("reliable-streams.streams.parted.partitions", 3)
                .property("reliable-streams.streams.tailed.partitions", 2)
                .start();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void withAutoAcknowledgeReturningAcknowledgesAndThrowingRetries() {
        container.receiveAutoAck(CONSUMER, unread, this::noteAndFailFirst);
        orders.add("n", "1");
        orders.awaitDrained(GROUP);

        assertThat(seen).containsExactly("1", "1");
        assertThat(orders.deadLetters().length()).isZero();
        await("the meters count both attempts").until(() -> deliveries("retry") == 1 && deliveries("success") == 1);
    }

    @Test
    void aRecordHasEveryFieldAsItWasWritten() {
        CompletableFuture<MapRecord<String, String, String>> received = new CompletableFuture<>();
        container.receiveAutoAck(CONSUMER, unread, received::complete);
        String entryId = orders.add("_type", "Order", "a", "", "a.b", "Grüße", "list.[x", "{", "_class", "Order");

        assertThat(received).succeedsWithin(PATIENCE).satisfies(record -> {
            assertThat(record.getStream()).isEqualTo(orders.name());
            assertThat(record.getId().getValue()).isEqualTo(entryId);
            assertThat(record.getValue())
                    .containsExactly(
                            entry("_type", "Order"),
                            entry("a", ""),
                            entry("a.b", "Grüße"),
                            entry("list.[x", "{"),
                            entry("_class", "Order"));
        });
    }

    @Test
    void anEntryThatTheListenerLeavesPendingIsNeverAcknowledgedForIt() {
        container.receive(CONSUMER, unread, record -> {
            note(record);
            if (record.getValue().get("n").equals("acknowledged")) {
                operations.acknowledge(GROUP, record);
            }
        });
        orders.add("n", "forgotten");
        orders.add("n", "acknowledged");
        orders.awaitDrained(GROUP);

        assertThat(seen).containsExactlyInAnyOrder("forgotten", "acknowledged", "forgotten");
        assertThat(orders.deadLetters().entries())
                .singleElement()
                .satisfies(letter -> assertThat(letter).containsEntry("n", "forgotten"));
    }

    @Test
    void theListenerMayAcknowledgeAfterItHasReturned() {
        Queue<MapRecord<String, String, String>> received = new ConcurrentLinkedQueue<>();
        try (App patient = newApp().start()) {
            containerOf(patient).receive(CONSUMER, unread, received::add);
            orders.add("n", "1");
            orders.add("n", "2");
            await("it has both").until(() -> received.size() == 2);
        }

        assertThat(orders.pending(GROUP)).isEqualTo(2);
        received.forEach(
                record -> assertThat(operations.acknowledge(GROUP, record)).isOne());
        assertThat(orders.pending(GROUP)).isZero();
    }

    @Test
    void theErrorHandlerIsToldAndCannotPreventTheRetry() {
        Subscription subscription = container.register(
                StreamReadRequest.builder(unread)
                        .consumer(CONSUMER)
                        .autoAcknowledge(true)
                        .errorHandler(failure -> {
                            errors.add(failure);
                            throw new IllegalArgumentException("The error handler is broken too");
                        })
                        .build(),
                this::noteAndFailFirst);
        orders.add("n", "1");
        orders.awaitDrained(GROUP);

        assertThat(seen).containsExactly("1", "1");
        assertThat(errors).extracting(Throwable::getMessage).containsExactly("The provider is down");
        assertThat(subscription.isActive()).isTrue();
    }

    @Test
    void consumersOfOneGroupRunSideBySideUnderOneId() {
        CompletableFuture<Void> release = new CompletableFuture<>();
        List<Subscription> consumers = Stream.of("a", "b", "c")
                .map(name -> container.receiveAutoAck(Consumer.from(GROUP, name), unread, record -> {
                    seen.add(name);
                    release.join();
                }))
                .toList();
        await("all three are at work").until(() -> {
            orders.add("n", "1");
            return seen.size() == 3;
        });
        assertThat(seen).containsExactlyInAnyOrder("a", "b", "c");
        release.complete(null);
        orders.awaitDrained(GROUP);
        assertThat(seen).hasSize((int) orders.length());

        app.listeners().stop(id);
        assertThat(consumers).noneMatch(Subscription::isActive);
        app.listeners().start(id);
        container.remove(consumers.get(0));
        assertThat(consumers).extracting(Subscription::isActive).containsExactly(false, true, true);
        assertThat(app.listeners().isRunning(id)).isTrue();
    }

    @Test
    void theListenersOwnAcknowledgementReachesEachPartition() {
        TestStream parted = new TestStream(orders.topology(), "parted");
        container.receive(CONSUMER, StreamOffset.create("parted", ReadOffset.lastConsumed()), record -> {
            seen.add(record.getStream() + " " + operations.acknowledge(GROUP, record));
        });
        parted.partitions(3).forEach(partition -> partition.add("n", "1"));

        await("each is acknowledged")
                .untilAsserted(
                        () -> assertThat(seen).containsExactlyInAnyOrder("parted:0 1", "parted:1 1", "parted:2 1"));
    }

    @Test
    void aListenerThatCannotReadShowsInTheHealthCheck() {
        HealthIndicator health = app.context().getBean(HealthIndicator.class);
        orders.redis().set(orders.name(), "not a stream");
        Subscription subscription = container.receiveAutoAck(CONSUMER, unread, this::note);
        await("it is reported").until(() -> health.health().getDetails().containsKey(id));

        container.remove(subscription);

        assertThat(health.health().getDetails()).doesNotContainKey(id);
        assertThat(app.listeners().ids()).doesNotContain(id);
    }

    @Test
    void withoutAConsumerAnErrorNeitherRetriesNorCancels() throws InterruptedException {
        orders.add("n", "1");
        orders.add("n", "2");
        Subscription subscription = container.register(
                StreamReadRequest.builder(StreamOffset.fromStart(orders.name()))
                        .errorHandler(errors::add)
                        .build(),
                this::noteAndFailFirst);
        assertThat(subscription.await(PATIENCE)).isTrue();
        orders.add("n", "3");

        await("it reads on").untilAsserted(() -> assertThat(seen).containsExactly("1", "2", "3"));
        assertThat(errors).hasSize(1);
        assertThat(orders.redis().xinfoGroups(orders.name())).isEmpty();
        container.remove(subscription);
        await("it ends").until(() -> !subscription.isActive());
    }

    @Test
    void withoutAConsumerAFailedReadIsTriedAgain() {
        orders.redis().set(orders.name(), "not a stream");
        container.register(
                StreamReadRequest.builder(StreamOffset.fromStart(orders.name()))
                        .errorHandler(errors::add)
                        .build(),
                this::note);
        await("a read fails").until(() -> !errors.isEmpty());
        orders.redis().del(orders.name());
        orders.add("n", "1");

        await("it reads again").until(() -> seen.contains("1"));
    }

    @Test
    void withoutAConsumerEveryPartitionIsRead() {
        new TestStream(orders.topology(), "tailed").partitions(2).forEach(key -> key.add("n", key.name()));
        container.receive(StreamOffset.fromStart("tailed"), this::note);

        await("both arrive").untilAsserted(() -> assertThat(seen).containsExactlyInAnyOrder("tailed:0", "tailed:1"));
    }

    @Test
    @SuppressWarnings("unchecked") // Spring Data's read takes generic varargs.
    void anExplicitOffsetReadsWhatTheNamedConsumerHolds() {
        operations.add(orders.name(), Map.of("n", "held"));
        operations.createGroup(orders.name(), ReadOffset.from("0"), GROUP);
        operations.read(CONSUMER, unread);
        orders.add("n", "unread");

        Subscription subscription = container.receive(CONSUMER, StreamOffset.fromStart(orders.name()), this::note);
        await("it gets its own entry").until(() -> !seen.isEmpty());
        container.remove(subscription);

        assertThat(seen).containsExactly("held");
        assertThat(orders.pending(GROUP)).isOne();
    }

    @Test
    void aListenerCanCancelItself() throws InterruptedException {
        CompletableFuture<Subscription> own = new CompletableFuture<>();
        AtomicBoolean returned = new AtomicBoolean();
        own.complete(container.receiveAutoAck(CONSUMER, unread, record -> {
            own.join().cancel();
            returned.set(true);
        }));
        assertThat(own.join().await(Duration.ZERO)).isTrue();
        orders.add("n", "1");
        orders.awaitDrained(GROUP);

        assertThat(returned).isTrue();
        assertThat(own.join().isActive()).isFalse();
        assertThat(app.listeners().isRunning(id)).isFalse();
    }

    private long deliveries(String outcome) {
        return app.meters()
                .get("reliable.streams.delivery")
                .tags("stream", orders.name(), "group", GROUP, "outcome", outcome)
                .timer()
                .count();
    }

    @ImportAutoConfiguration(StreamHealthAutoConfiguration.class)
    static class Health {}
}
