package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.github.reliablestreams.FoundMessage;
import io.github.reliablestreams.MessageQuery;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StoredEntry;
import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.Searches;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each test covers a stream without partitions and one with, since applications are slow to start. */
@OnEveryDeployment
class ScheduleIdTest {

    private static final Duration LONG = Duration.ofHours(1);
    private static final int PARTITIONS = 4;

    private final TestStream plain;
    private final TestStream partitioned;

    ScheduleIdTest(Deployment deployment) {
        this.plain = TestStream.on(deployment.shared());
        this.partitioned = TestStream.on(deployment.shared());
    }

    @Test
    void aWaitingMessageIsReplacedOrCancelledWhateverItsKey() {
        try (App app = app().start()) {
            for (TestStream stream : List.of(plain, partitioned)) {
                replacesAndCancels(app, stream.name());
                aRepeatUndoesNothing(app, stream.name());
                isShownToOperators(app, stream);
                aMessageThatIsDueAtOnceReplacesToo(app, stream.name());
                assertNothingIsLeft(stream);
            }
            assertThat(app.sends("success"))
                    .as("messages, without cancellations")
                    .isEqualTo(2 * 12);
            assertThatIllegalArgumentException().isThrownBy(() -> app.streams().cancel(plain.name(), " "));
            assertThatIllegalArgumentException().isThrownBy(() -> later("a", ""));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> later("a", "x".repeat(1001)))
                    .withMessageContaining("at most 1000 characters");
        }
    }

    @Test
    void dueMessagesReachThePartitionsOfTheirKeysOnceAndInOrderWithoutTheirSender() {
        List<OutgoingMessage> messages = IntStream.range(0, 1200)
                .mapToObj(i -> OutgoingMessage.of(String.valueOf(i)).key("customer-" + i % 9))
                .toList();
        try (App sender = app().start()) {
            sender.streams().sendAll(partitioned.name(), messages);
            Instant time = sender.admin().stats(partitioned.name()).time().plusSeconds(1);
            sender.streams()
                    .sendAll(
                            partitioned.name(),
                            messages.stream()
                                    .map(message -> message.deliverAt(time).scheduleId("id" + message.payload()))
                                    .toList());
        }
        try (App one = listener(new Recorder()).start();
                App two = listener(new Recorder()).start()) {
            await("all arrive").until(() -> one.deliveries("success") + two.deliveries("success") >= 2400);

            for (TestStream partition : partitioned.partitions(PARTITIONS)) {
                List<Map<String, String>> entries = partition.entries();
                int half = entries.size() / 2;
                assertThat(entries.subList(half, entries.size())).isEqualTo(entries.subList(0, half));
            }
            assertNothingIsLeft(partitioned);
        }
    }

    @Test
    void noMessageIsBothCancelledAndDeliveredOrDeliveredTwiceInARaceWithItsDueTime() {
        Recorder billing = new Recorder();
        ExecutorService threads = Executors.newFixedThreadPool(8);
        try (App one = listener(billing).start();
                App two = listener(billing).start()) {
            for (TestStream stream : List.of(plain, partitioned)) {
                Race race = new Race(stream.name(), one.streams(), two.streams());
                IntStream.range(0, 400)
                        .mapToObj(i -> CompletableFuture.runAsync(() -> race.run(i), threads))
                        .toList()
                        .forEach(CompletableFuture::join);
                await("nothing waits")
                        .until(() -> one.admin().stats(stream.name()).delayed() == 0);

                List<String> appended = appended(one, stream.name());
                assertThat(appended)
                        .doesNotHaveDuplicates()
                        .containsAll(race.owed)
                        .doesNotContainAnyElementsOf(race.cancelled);
                assertNothingIsLeft(stream);
                if (stream.equals(partitioned)) {
                    await("all are handled").until(() -> billing.handled().size() >= appended.size());
                    assertThat(billing.handled()).containsExactlyInAnyOrderElementsOf(appended);
                }
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private static void replacesAndCancels(App app, String stream) {
        StreamTemplate streams = app.streams();
        String id = ":{ü} 1";
        streams.send(stream, later("first", id).key("a"));
        streams.sendAll(stream, List.of(later("second", id).key("b"), later("other", "other"), later("third", id)));
        assertThat(waiting(app, stream)).containsExactly("other", "third");

        assertThat(streams.cancel(stream, id)).isTrue();
        assertThat(streams.cancel(stream, id)).isFalse();
        assertThat(waiting(app, stream)).containsExactly("other");

        CompletableFuture<String> queued = streams.sendAsync(stream, later("queued", "other"));
        streams.cancelAfterCommit(stream, "other").join();
        assertThat(queued.join()).startsWith("delayed:");
        assertThat(waiting(app, stream)).isEmpty();
    }

    private static void aRepeatUndoesNothing(App app, String stream) {
        StreamTemplate streams = app.streams();
        OutgoingMessage first = later("first", "id").idempotencyKey("once");
        String ticket = streams.send(stream, first);
        streams.send(stream, later("second", "id"));

        assertThat(streams.send(stream, first)).isEqualTo(ticket);
        assertThat(waiting(app, stream)).containsExactly("second");
        assertThat(streams.cancel(stream, "id")).isTrue();
        assertThat(streams.send(stream, first)).isEqualTo(ticket);
        assertThat(waiting(app, stream)).isEmpty();
    }

    private static void isShownToOperators(App app, TestStream shown) {
        String stream = shown.name();
        StreamAdmin admin = app.admin();
        Instant time = Instant.parse("2100-01-01T00:00:00Z");
        app.streams().send(stream, OutgoingMessage.of("unnamed").deliverAt(time.plusSeconds(1)));
        app.streams().send(stream, later("named", "id").key("customer").deliverAt(time));

        StreamAdmin.Page<FoundMessage> page = admin.delayed(stream, null, 1);
        List<FoundMessage> found = new ArrayList<>(page.items());
        found.addAll(admin.delayed(stream, page.next(), 5).items());
        assertThat(found)
                .extracting(FoundMessage::scheduleId, FoundMessage::dueAt)
                .containsExactly(tuple("id", time), tuple(null, time.plusSeconds(1)));
        assertThat(admin.stats(stream).nextDelayedAt()).isEqualTo(time);
        assertThat(Searches.of(app, shown, MessageQuery.key("customer")).items())
                .containsExactly(found.get(0));

        for (FoundMessage each : found) {
            StoredEntry message = each.message();
            assertThat(admin.cancelDelayed(stream, message.id(), message.partition()))
                    .isTrue();
            assertThat(admin.cancelDelayed(stream, message.id(), message.partition()))
                    .isFalse();
        }
        assertThat(app.streams().cancel(stream, "id")).isFalse();
    }

    private static void aMessageThatIsDueAtOnceReplacesToo(App app, String stream) {
        app.streams()
                .sendAll(
                        stream,
                        List.of(
                                later("replaced", "id"),
                                OutgoingMessage.of("now").scheduleId("id")));
        app.streams().send(stream, later("overdue", "past").deliverAt(Instant.MIN));

        assertThat(app.streams().cancel(stream, "past")).isFalse();
        await("nothing waits").until(() -> app.admin().stats(stream).delayed() == 0);
        assertThat(appended(app, stream)).containsExactlyInAnyOrder("now", "overdue");
    }

    private static void assertNothingIsLeft(TestStream stream) {
        List<String> keys = Stream.concat(Stream.of(stream), stream.partitions(PARTITIONS).stream())
                .flatMap(key -> Stream.of("delayed", "delayed-entries", "schedule-ids", "transfer", "accepted-transfer")
                        .map(helper -> "{" + key.name() + "}:" + helper))
                .toList();
        await("every helper key is gone or expires")
                .untilAsserted(
                        () -> assertThat(keys).noneMatch(key -> stream.redis().pttl(key) == -1));
    }

    private static OutgoingMessage later(String payload, String scheduleId) {
        return OutgoingMessage.of(payload).scheduleId(scheduleId).delay(LONG);
    }

    private static List<String> waiting(App app, String stream) {
        return app.admin().delayed(stream, null, 10).items().stream()
                .map(found -> found.message().payload())
                .toList();
    }

    private static List<String> appended(App app, String stream) {
        return app.admin().entries(stream, StreamAdmin.Browse.oldest(1000)).items().stream()
                .map(StoredEntry::payload)
                .toList();
    }

    private App.Builder app() {
        return App.on(plain.topology().properties())
                .property("reliable-streams.streams." + partitioned.name() + ".partitions", PARTITIONS);
    }

    private App.Builder listener(Recorder recorder) {
        return app().listeningTo(partitioned, "billing").with(recorder);
    }

    /** Sends from one instance, and replaces or cancels from the other, with delays of about the time that this takes. */
    private static final class Race {

        final Set<String> owed = ConcurrentHashMap.newKeySet();
        final Set<String> cancelled = ConcurrentHashMap.newKeySet();
        private final String stream;
        private final List<StreamTemplate> instances;

        Race(String stream, StreamTemplate... instances) {
            this.stream = stream;
            this.instances = List.of(instances);
        }

        void run(int number) {
            StreamTemplate sender = instances.get(number % 2);
            StreamTemplate rival = instances.get(1 - number % 2);
            String id = "id" + number;
            // Some first messages are surely cancelled or replaced in time, and some surely too late.
            boolean inTime = number == 0 || number % 12 == 2;
            boolean tooLate = number == 1 || number % 12 == 5;
            Duration delay = Duration.ofMillis(number % 13);
            OutgoingMessage first =
                    later("first" + number, id).key("a" + number).delay(inTime ? LONG : delay);
            sender.send(stream, tooLate ? first.deliverAt(Instant.EPOCH) : first);
            if (inTime || tooLate) {
                (inTime ? cancelled : owed).add("first" + number);
            }

            String last = "first" + number;
            if (number % 3 == 2) {
                last = "second" + number;
                rival.send(stream, later(last, id).key("b" + number).delay(delay));
            }
            (number % 5 != 4 && rival.cancel(stream, id) ? cancelled : owed).add(last);
        }
    }
}
