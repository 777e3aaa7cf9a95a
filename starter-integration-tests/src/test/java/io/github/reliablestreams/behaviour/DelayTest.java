package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamFullException;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@OnEveryDeployment
class DelayTest {

    private static final Duration LONG = Duration.ofHours(1);

    private final TestStream orders;
    private final Recorder billing = new Recorder();

    DelayTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
    }

    @Test
    void aDelayedMessageArrivesWholeAndNeverEarly() {
        try (App app = listener().start()) {
            Instant sentAt = serverTime();
            Instant time = sentAt.plusMillis(700).plusNanos(1);
            List<String> ids = app.streams()
                    .sendAll(
                            orders.name(),
                            List.of(
                                    OutgoingMessage.of("at").deliverAt(time),
                                    OutgoingMessage.of("after")
                                            .delay(Duration.ofMillis(400))
                                            .key("7")
                                            .header("tenant", "acme"),
                                    OutgoingMessage.of("never").delay(LONG),
                                    OutgoingMessage.of("overdue").deliverAt(Instant.MIN),
                                    "now"));

            await("four arrive").until(() -> billing.handled().size() == 4);
            assertThat(ids.subList(0, 4)).allMatch(id -> id.startsWith("delayed:"));
            assertThat(billing.handled()).containsExactlyInAnyOrder("now", "overdue", "after", "at");
            assertThat(appendedAt(received("at"))).isAfterOrEqualTo(time);
            assertThat(appendedAt(received("after"))).isAfterOrEqualTo(sentAt.plusMillis(400));
            assertThat(received("after").key()).isEqualTo("7");
            assertThat(received("after").headers()).isEqualTo(Map.of("tenant", "acme"));
        }
    }

    @Test
    void messagesOutliveTheirSenderAndAreAppendedOnceAndInOrderByManyInstances() {
        List<String> payloads =
                IntStream.range(0, 1200).mapToObj(String::valueOf).toList();
        try (App sender = App.on(orders.topology().properties()).start()) {
            Instant time = serverTime().plusSeconds(2);
            sender.streams()
                    .sendAll(
                            orders.name(),
                            payloads.stream()
                                    .map(payload -> OutgoingMessage.of(payload).deliverAt(time))
                                    .toList());
        }
        try (App one = listener().start();
                App two = listener().start()) {
            await("all arrive").until(() -> one.deliveries("success") + two.deliveries("success") >= payloads.size());

            assertThat(orders.entries()).extracting("payload").containsExactlyElementsOf(payloads);
            assertThat(orders.redis().exists(helper("delayed"), helper("delayed-entries")))
                    .isZero();
        }
    }

    @Test
    void aSenderAloneAppendsItsMessagesAndDeduplicatesThem() {
        try (App app = App.on(orders.topology().properties()).start()) {
            OutgoingMessage message =
                    OutgoingMessage.of("1").delay(Duration.ofMillis(200)).idempotencyKey("7");

            String ticket = app.streams().send(orders.name(), message);
            assertThat(app.streams().send(orders.name(), message)).isEqualTo(ticket);

            await("it is appended").until(() -> orders.redis().exists(helper("delayed")) == 0);
            assertThat(app.streams().send(orders.name(), message)).isEqualTo(ticket);
            assertThat(orders.entries()).containsExactly(Map.of("payload", "1", "_id", "7"));
        }
    }

    @Test
    void delayedMessagesCountTowardTheBacklog() {
        try (App app = limited().start()) {
            app.streams().send(orders.name(), "now");
            app.streams()
                    .sendAll(
                            orders.name(),
                            Collections.nCopies(5, OutgoingMessage.of("later").delay(LONG)));

            for (Object message : List.of("now", OutgoingMessage.of("later").delay(LONG))) {
                assertThatThrownBy(() -> app.streams().send(orders.name(), message))
                        .isInstanceOf(StreamFullException.class)
                        .hasMessageContainingAll("5 delayed messages", "max-backlog");
            }
        }
    }

    @Test
    void withDropOldestOnlyDelayedMessagesAreRefused() {
        try (App app = limited().streamDefault("retention", "drop-oldest").start()) {
            OutgoingMessage later = OutgoingMessage.of("later").delay(LONG);
            app.streams().sendAll(orders.name(), Collections.nCopies(5, later));

            assertThatThrownBy(() -> app.streams().send(orders.name(), later))
                    .isInstanceOf(StreamFullException.class)
                    .hasMessageContaining("5 delayed messages");
            assertThat(app.streams().sendAll(orders.name(), Collections.nCopies(20, "now")))
                    .hasSize(20);
            assertThat(orders.redis().xlen(helper("delayed-entries"))).isEqualTo(5);
        }
    }

    @Test
    void delayedMessagesLeaveMaxLengthToTheOthers() {
        try (App app = limited().streamDefault("max-length", 100).start()) {
            OutgoingMessage later = OutgoingMessage.of("later").delay(LONG);

            assertThatThrownBy(() -> app.streams().sendAll(orders.name(), Collections.nCopies(6, later)))
                    .hasMessageContainingAll("The first 5 of 6", "max-backlog");
            assertThat(app.streams().sendAll(orders.name(), Collections.nCopies(100, "now")))
                    .hasSize(100);
        }
    }

    private App.Builder listener() {
        return App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .with(billing);
    }

    private App.Builder limited() {
        return App.on(orders.topology().properties())
                .streamDefault("max-length", 1)
                .streamDefault("max-backlog", 5);
    }

    private String helper(String name) {
        return "{" + orders.name() + "}:" + name;
    }

    private StreamMessage<String> received(String payload) {
        return billing.started().stream()
                .filter(message -> message.payload().equals(payload))
                .findFirst()
                .orElseThrow();
    }

    private static Instant appendedAt(StreamMessage<String> message) {
        return Instant.ofEpochMilli(
                Long.parseLong(message.id().substring(0, message.id().indexOf('-'))));
    }

    private Instant serverTime() {
        List<String> time = orders.redis().time();
        return Instant.ofEpochSecond(Long.parseLong(time.get(0)), 1000 * Long.parseLong(time.get(1)));
    }
}
