package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.Consumer;
import io.lettuce.core.XReadArgs;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@OnEveryDeployment
class ListenerIdempotencyTest {

    private final TestStream orders;

    ListenerIdempotencyTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeyOnTwoInstancesSucceedsOnceAndIsMarkedOnlyThen(boolean firstRunThrows) {
        CountDownLatch proceed = new CountDownLatch(1);
        List<String> marks = new CopyOnWriteArrayList<>();
        Recorder billing = new Recorder(message -> {
            proceed.await();
            marks.addAll(completedKeys().isEmpty() ? orders.redis().hvals(reservations()) : List.of("done"));
            if (firstRunThrows && message.attempt() == 1) {
                throw new IllegalStateException("declined");
            }
        });
        try (App one = listener(billing).start();
                App two = listener(billing).start()) {
            String first = one.streams().send(orders.name(), keyed("first", "7"));
            await("the first runs").until(() -> billing.started().size() == 1);
            one.streams().send(orders.name(), keyed("second", "7"));
            await("the second waits").until(() -> one.deliveries("waiting") + two.deliveries("waiting") > 0);
            proceed.countDown();

            orders.awaitDrained("billing");
            assertThat(billing.handled()).containsExactly("first");
            assertThat(billing.attemptsAt("second")).isEmpty();
            assertThat(marks).hasSize(firstRunThrows ? 2 : 1).containsOnly(first);
            assertThat(one.admin().hasHandled(orders.name(), "billing", null, "7"))
                    .isTrue();
            assertThat(orders.redis().exists(reservations())).isZero();
            assertThat(one.deliveries("duplicate") + two.deliveries("duplicate"))
                    .isOne();
        }
    }

    @Test
    void aKeyCountsForOneTypeAndOneGroup() {
        Recorder billing = new Recorder();
        Recorder shipping = new Recorder();
        try (App one = listener(billing).start();
                App two = listener(shipping).listeningTo(orders, "shipping").start()) {
            for (String type : List.of("created", "paid", "created", "paid")) {
                one.streams().send(orders.name(), keyed(type, "7").type(type));
            }

            orders.awaitDrained("billing");
            orders.awaitDrained("shipping");
            assertThat(billing.handled()).containsExactly("created", "paid");
            assertThat(shipping.handled()).containsExactly("created", "paid");
            assertThat(two.deliveries("duplicate")).isEqualTo(2);
        }
    }

    @Test
    void ofTwoWithOneKeyInOneFetchOnlyOneRuns() {
        orders.add("payload", "first", "_key", "7");
        orders.add("payload", "second", "_key", "7");
        CountDownLatch proceed = new CountDownLatch(1);
        Recorder billing = new Recorder(message -> proceed.await());
        try (App app = listener(billing).listenerDefault("concurrency", 4).start()) {
            await("the second waits").until(() -> app.deliveries("waiting") > 0);
            proceed.countDown();

            orders.awaitDrained("billing");
            assertThat(billing.started()).extracting(StreamMessage::payload).containsExactly("first");
            assertThat(app.deliveries("duplicate")).isOne();
        }
    }

    @Test
    void aWaitingEntryTakesOverFromADeadLetterAtNoCostInAttempts() {
        CountDownLatch proceed = new CountDownLatch(1);
        Recorder billing = new Recorder(message -> {
            proceed.await();
            if (message.payload().equals("first")) {
                throw new NonRetryableException("malformed");
            }
        });
        try (App app = listener(billing).listenerDefault("concurrency", 2).start()) {
            app.streams().sendAll(orders.name(), List.of(keyed("first", "7"), keyed("second", "7")));
            await("the second waits").until(() -> app.deliveries("waiting") > 0);
            proceed.countDown();

            orders.awaitDrained("billing");
            assertThat(billing.handled()).containsExactly("second");
            assertThat(billing.attemptsAt("second")).containsExactly(1);
            assertThat(orders.deadLetters().entries()).extracting("payload").containsExactly("first");
        }
    }

    @Test
    void anOperatorForgetsASendersKeyAndThenAListeners() {
        Recorder billing = new Recorder();
        OutgoingMessage message = keyed("paid", "7").idempotencyKey("A-1");
        try (App app = listener(billing).streamDefault("partitions", 3).start()) {
            String id = app.streams().send(orders.name(), message);
            await("it succeeds").until(() -> app.admin().hasHandled(orders.name(), "billing", null, "7"));
            assertThat(app.admin().sentId(orders.name(), null, "A-1")).contains(id);
            assertThat(app.admin().forgetHandled(orders.name(), "billing", "Paid", "7"))
                    .isFalse();

            assertThat(app.admin().forgetSent(orders.name(), null, "A-1")).isTrue();
            assertThat(app.admin().forgetHandled(orders.name(), "billing", null, "7"))
                    .isTrue();
            assertThat(app.streams().send(orders.name(), message)).isNotEqualTo(id);

            await("it is handled again").until(() -> billing.handled().size() == 2);
        }
    }

    @Test
    void aKeyIsForgottenAfterItsTtl() {
        Recorder billing = new Recorder();
        try (App app =
                listener(billing).listenerDefault("idempotency-ttl", "300ms").start()) {
            app.streams().send(orders.name(), keyed("first", "7"));
            orders.awaitDrained("billing");
            await("the key expires").until(() -> completedKeys().isEmpty());
            app.streams().send(orders.name(), keyed("second", "7"));

            orders.awaitDrained("billing");
            assertThat(billing.handled()).containsExactly("first", "second");
        }
    }

    @Test
    void everyOutcomeIsTimedUnderItsTagsAndLeavesOnlyKeysThatExpire() {
        Recorder billing = new Recorder(message -> {
            if (message.payload().equals("bad")) {
                throw new IllegalStateException("declined");
            }
        });
        try (App app =
                listener(billing).listenerDefault("retry.max-attempts", 3).start()) {
            app.streams().sendAll(orders.name(), List.of(keyed("good", "1"), keyed("bad", "2")));
            orders.awaitDrained("billing");
            app.streams().send(orders.name(), keyed("again", "1"));
            orders.awaitDrained("billing");

            assertThat(app.meters().get("reliable.streams.delivery").timers())
                    .filteredOn(timer -> timer.count() > 0)
                    .extracting(timer -> Tags.of(timer.getId().getTags()), Timer::count)
                    .containsExactlyInAnyOrder(
                            tuple(tags("success"), 1L),
                            tuple(tags("retry"), 2L),
                            tuple(tags("dead_letter"), 1L),
                            tuple(tags("duplicate"), 1L));
        }
        assertThat(orders.redis().keys("{" + orders.name() + "*}*"))
                .filteredOn(key -> key.startsWith("{" + orders.name() + "}") || key.contains(orders.name() + ":dlq"))
                .allSatisfy(key -> assertThat(orders.redis().pttl(key)).as(key).isNotEqualTo(-1));
        assertThat(completedKeys())
                .isNotEmpty()
                .allSatisfy(key -> assertThat(Duration.ofMillis(orders.redis().pttl(key)))
                        .isBetween(Duration.ofHours(23), Duration.ofHours(31)));
    }

    private Tags tags(String outcome) {
        return Tags.of("stream", orders.name(), "group", "billing", "outcome", outcome);
    }

    @Test
    void aDuplicateWaitsAsLongAsTheFirstEntryDoes() {
        Recorder failing = new Recorder(message -> {
            throw new IllegalStateException("declined");
        });
        String due = "{" + orders.name() + "}:due:billing";
        try (App app = App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .property("test.key", "key")
                .listenerDefault("retry.initial-delay", "20s")
                .with(failing)
                .start()) {
            String first = app.streams().send(orders.name(), keyed("first", "7"));
            await("the first is parked").until(() -> orders.redis().zcard(due) == 1);
            String second = app.streams().send(orders.name(), keyed("second", "7"));
            await("the second is parked").until(() -> orders.redis().zcard(due) == 2);

            assertThat(orders.redis().zscore(due, second))
                    .isGreaterThan(orders.redis().zscore(due, first));
        }
    }

    @Test
    void reservationsOfEntriesThatAreGoneAreRemovedWhileTheGroupIsBusy() {
        CountDownLatch proceed = new CountDownLatch(1);
        try (App app = App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .property("test.key", "key")
                .with(new Recorder(message -> proceed.await()))
                .start()) {
            String running = app.streams().send(orders.name(), keyed("first", "7"));
            await("it is reserved").until(() -> orders.redis().hlen(reservations()) == 1);

            orders.redis().hset(reservations(), Map.of(key("8"), "1-1", key("9"), "1-2"));

            await("the others are removed").until(() -> orders.redis().hlen(reservations()) == 1);
            assertThat(orders.redis().hvals(reservations())).containsExactly(running);
            proceed.countDown();
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void anEntryThatHoldsItsKeyRunsEvenWhenItsDuplicateIsFetchedFirst() {
        String duplicate = orders.add("payload", "duplicate", "_key", "7");
        String holder = orders.add("payload", "holder", "_key", "7");
        Queue<String> handled = new ConcurrentLinkedQueue<>();
        try (App app = App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .listenerDefault("concurrency", 2)
                .listenerDefault("auto-startup", false)
                .property("test.key", "key")
                .with(new Recorder(message -> handled.add(message.payload())))
                .start()) {
            orders.redis().xgroupCreate(XReadArgs.StreamOffset.from(orders.name(), "0"), "billing");
            // Parked, as after a failed run, so that the reservation stands and one claim gets both.
            orders.redis()
                    .xreadgroup(
                            Consumer.from("billing", "rs:parked"), XReadArgs.StreamOffset.lastConsumed(orders.name()));
            orders.redis().zadd("{" + orders.name() + "}:due:billing", 1, duplicate);
            orders.redis().zadd("{" + orders.name() + "}:due:billing", 2, holder);
            orders.redis().hset("{" + orders.name() + "}:reserved:billing", key("7"), holder);
            app.listeners().start(orders.name() + "-billing");

            orders.awaitDrained("billing");
            assertThat(handled).containsExactly("holder");
            assertThat(app.deliveries("duplicate")).isOne();
        }
    }

    private String reservations() {
        return "{" + orders.name() + "}:held:billing";
    }

    private List<String> completedKeys() {
        return orders.redis().keys("{" + orders.name() + "}:handled:*");
    }

    /** Returns an idempotency key's name in format 1. */
    private String key(String value) {
        return "{" + orders.name() + "}:handled:billing::" + value;
    }

    private static OutgoingMessage keyed(String payload, String key) {
        return OutgoingMessage.of(payload).key(key);
    }

    private App.Builder listener(Recorder listener) {
        return App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .property("test.key", "key")
                .listenerDefault("retry.initial-delay", "20ms")
                .with(listener);
    }
}
