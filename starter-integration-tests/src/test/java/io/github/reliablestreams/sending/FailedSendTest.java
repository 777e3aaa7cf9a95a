package io.github.reliablestreams.sending;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendException;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.StreamFullException;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.Range;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A failed send tells the truth about whether its message may be stored. */
class FailedSendTest {

    private final RedisNode server = (RedisNode) Deployment.STANDALONE.shared();
    private final TestStream orders = TestStream.on(server);
    private final TcpProxy proxy = TcpProxy.to(server.port());

    @AfterEach
    void closeProxy() {
        proxy.close();
    }

    @Test
    void aMessageThatCannotBeStoredIsRejectedWithoutRedis() {
        proxy.refuse();
        try (App app = app().streamDefault("max-message-size", "1KB").start()) {
            StreamTemplate streams = app.streams();
            String large = "x".repeat(1024);

            assertRejected(() -> streams.send(orders.name(), large), "max-message-size is 1024");
            assertRejected(() -> streams.sendAll(orders.name(), List.of("fits", large)), "max-message-size");
            assertRejected(() -> streams.sendFields(orders.name(), Map.of("a", large)), "max-message-size");
            assertRejected(() -> streams.sendAfterCommit(orders.name(), large).join(), "max-message-size");
            assertRejected(() -> streams.sendFields(orders.name(), Map.of()), "0 fields");
            assertRejected(
                    () -> streams.send(orders.name(), OutgoingMessage.of("a").header("_id", "1")), "reserved field");
            assertRejected(() -> streams.send(orders.name(), new Unencodable("a")), "no secret");
            assertThatThrownBy(streams.sendAsync(orders.name(), large)::join)
                    .hasCauseInstanceOf(SendRejectedException.class);
            assertThat(app.sends("rejected")).isEqualTo(8);
        }
    }

    @Test
    void aSendThatNeverReachedRedisIsRejected() {
        proxy.refuse();
        try (App app = app().property("reliable-streams.send.timeout", "1s").start()) {
            assertRejected(() -> app.streams().send(orders.name(), "a"), "reliable-streams.send.timeout (1s)");

            assertThat(app.sends("rejected")).isOne();
            assertThat(orders.length()).isZero();
        }
    }

    @Test
    void aSendWithNoReplyIsUnconfirmedAndSafeToRepeatWithItsKey() {
        OutgoingMessage message = OutgoingMessage.of("b").idempotencyKey("1");
        try (App app = app().property("reliable-streams.send.timeout", "2s").start()) {
            sendUntilConfirmed(app, OutgoingMessage.of("a").idempotencyKey("0"));
            long unconfirmed = app.sends("unconfirmed");
            proxy.stall();

            assertThatThrownBy(() -> app.streams().send(orders.name(), message))
                    .isInstanceOf(SendUnconfirmedException.class)
                    .hasMessageContaining("may or may not be stored");
            assertThat(app.sends("unconfirmed")).isEqualTo(unconfirmed + 1);

            proxy.restore();
            sendUntilConfirmed(app, message);
            assertThat(orders.length()).isEqualTo(2);
        }
    }

    @Test
    void aKeyOfAnotherTypeRejectsTheSend() {
        orders.redis().set(orders.name(), "text");
        try (App app = app().start()) {
            assertRejected(() -> app.streams().send(orders.name(), "a"), "WRONGTYPE");
        }
    }

    @Test
    void sendAllTellsHowFarItGot() {
        try (App app = withRoomFor(600).start()) {
            assertStoresOnly(600, 1200, app);

            assertThatThrownBy(() -> app.streams().sendAll(orders.name(), List.of("a", "b")))
                    .isInstanceOf(StreamFullException.class);
        }
    }

    @Test
    void aRefusedMessageIsNotConfirmedWhenMakingRoomLosesItsConnection() {
        try (App app = withRoomFor(300)
                .property("reliable-streams.streams." + orders.name() + ".max-length", 100)
                .start()) {
            // Only trimming names this key. Just after a periodic trim, the next one is the send's own.
            proxy.dropReplyTo(":scratch").join();
            CompletableFuture<Void> trimCut = proxy.dropReplyTo(":scratch");

            assertStoresOnly(300, 400, app);
            assertThat(trimCut).isDone();
        }
    }

    private void sendUntilConfirmed(App app, OutgoingMessage message) {
        await("the send is confirmed")
                .ignoreExceptionsInstanceOf(SendException.class)
                .until(() -> app.streams().send(orders.name(), message) != null);
    }

    private void assertStoresOnly(int stored, int sent, App app) {
        List<String> payloads =
                IntStream.range(0, sent).mapToObj(String::valueOf).toList();
        assertThatThrownBy(() -> app.streams().sendAll(orders.name(), payloads))
                .isInstanceOfSatisfying(
                        SendUnconfirmedException.class,
                        failure -> assertThat(failure.confirmedIds())
                                .isEqualTo(orders.redis().xrange(orders.name(), Range.unbounded()).stream()
                                        .map(entry -> entry.getId())
                                        .toList()))
                .hasMessageContaining("The first %d of %d messages are stored", stored, sent);
        assertThat(orders.entries()).extracting(entry -> entry.get("payload")).isEqualTo(payloads.subList(0, stored));
    }

    private static void assertRejected(Runnable send, String reason) {
        assertThatThrownBy(send::run).isInstanceOf(SendRejectedException.class).hasMessageContaining(reason);
    }

    private App.Builder withRoomFor(int entries) {
        return app().streamDefault("max-length", 100).streamDefault("max-backlog", entries - 100);
    }

    private App.Builder app() {
        return App.on(proxy.properties());
    }

    record Unencodable(String secret) {
        @Override
        public String secret() {
            if (!secret.isEmpty()) {
                throw new IllegalStateException("no secret");
            }
            return secret;
        }
    }
}
