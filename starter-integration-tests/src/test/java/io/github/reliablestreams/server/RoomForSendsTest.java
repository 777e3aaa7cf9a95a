package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.GROUP;
import static io.github.reliablestreams.server.Steps.listening;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamFullException;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.XReadArgs;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** How sends get room on a server with a memory limit, and what they say when there is none. */
class RoomForSendsTest {

    private static final String SMALL = "x".repeat(20_000);
    private static final String LARGE = "x".repeat(1 << 20);

    @AutoClose
    private final RedisNode redis = RedisNode.start("--maxmemory", "200mb", "--maxmemory-policy", "noeviction");

    private final TestStream orders = TestStream.on(redis);
    private final Billing billing = new Billing();

    @Test
    void handledMessagesLeaveTheServerFarFromFull() {
        try (App app = billing().start()) {
            for (int i = 0; i < 30; i++) {
                app.streams().sendAll(orders.name(), Collections.nCopies(500, SMALL));
                orders.awaitDrained(GROUP);

                assertThat(redis.statistic("used_memory")).isLessThan(120 << 20);
            }
            assertThat(orders.length()).isGreaterThan(2000);
        }
    }

    @Test
    void aLargeMessageMakesRoomThoughTheServerIsUnderItsLimitWithoutIt() {
        try (App app = billing().streamDefault("max-length", 100_000).start()) {
            for (int i = 0; i < 240; i++) {
                app.streams().send(orders.name(), LARGE);
                orders.awaitDrained(GROUP);
            }
        }
        assertThat(billing.handled).hasSize(240);
    }

    @Test
    void aHandlerThatFailsUntilTheServerIsFullAndThenHealsNeedsNoRestart() {
        billing.failing = true;
        try (App app = billing()
                .listenerDefault("retry.max-delay", "4s")
                .listenerDefault("retry.max-attempts", 1000)
                .start()) {
            Set<String> sent = ConcurrentHashMap.newKeySet();
            assertThatThrownBy(() -> {
                        while (sent.size() < 20_000) {
                            sent.add(app.streams().send(orders.name(), SMALL));
                        }
                    })
                    .isInstanceOf(StreamFullException.class)
                    .hasMessageContainingAll("maxmemory", "unfinished entries", orders.name());
            assertThat(sent).hasSizeGreaterThan(8000);

            billing.failing = false;
            orders.awaitDrained(GROUP);

            assertThat(billing.handled).isEqualTo(sent);
            app.streams().sendAll(orders.name(), Collections.nCopies(500, SMALL));
            await("new messages are handled").until(() -> billing.handled.size() == sent.size() + 500);
        }
    }

    @Test
    void aSendFreesTheFinishedEntriesOfOtherStreamsButNoDeadLetters() {
        TestStream returns = TestStream.on(redis);
        TestStream deadLetters = orders.deadLetters();
        try (App app = billing().start()) {
            app.streams().sendAll(orders.name(), Collections.nCopies(30, LARGE));
            app.streams().sendAll(deadLetters.name(), Collections.nCopies(5, LARGE));
            redis.redis().xgroupCreate(XReadArgs.StreamOffset.latest(deadLetters.name()), "audit");
            orders.awaitDrained(GROUP);
            limitTo(redis.statistic("used_memory") + (3 << 20));

            for (int i = 0; i < 10; i++) {
                app.streams().send(returns.name(), LARGE);
            }
            limitTo(1 << 20);
            assertThatThrownBy(() -> app.streams().send(deadLetters.name(), LARGE))
                    .isInstanceOf(StreamFullException.class);
        }
        assertThat(returns.length()).isEqualTo(10);
        assertThat(deadLetters.length()).isEqualTo(5);
    }

    @Test
    void aSendFindsFinishedEntriesBehindManyLargeOnesThatWaitToRetry() {
        billing.failing = true;
        try (App app = billing()
                .streamDefault("max-length", 100_000)
                .listenerDefault("retry.initial-delay", "5m")
                .start()) {
            app.streams().sendAll(orders.name(), Collections.nCopies(100, LARGE));
            await("all have failed").until(() -> app.deliveries("retry") == 100);
            billing.failing = false;

            for (int i = 1; i <= 120; i++) {
                app.streams().send(orders.name(), LARGE);
                int handled = i;
                await("it is handled").until(() -> billing.handled.size() == handled);
            }
            await("the retries still wait").until(() -> orders.pending(GROUP) == 100);
        }
        assertThat(orders.length()).isGreaterThanOrEqualTo(100);
    }

    @Test
    void theErrorNamesListenersIdempotencyKeys() {
        try (App app = listening(redis.properties(), orders, new Recorder())
                .property("test.key", "payload")
                .start()) {
            assertThat(refusalAfterFilling(app, text -> text))
                    .hasMessageContainingAll("listeners' idempotency keys", "idempotency-ttl")
                    .hasMessageNotContaining("catch up");
        }
    }

    @Test
    void theErrorNamesSendersIdempotencyKeys() {
        try (App app = billing().start()) {
            assertThat(refusalAfterFilling(app, text -> OutgoingMessage.of("").idempotencyKey(text)))
                    .hasMessageContainingAll("senders' idempotency keys", "dedup-window")
                    .hasMessageNotContaining("catch up");
        }
    }

    @Test
    void theErrorNamesDeadLetters() {
        for (int i = 0; i < 20; i++) {
            orders.deadLetters().add("payload", LARGE);
        }

        assertThat(refusalAt(10 << 20))
                .hasMessageContainingAll("dead letters", orders.deadLetters().name())
                .hasMessageNotContaining("catch up");
    }

    @Test
    void theErrorSaysWhenTheMemoryIsNotOurs() {
        for (int i = 0; i < 20; i++) {
            redis.redis().set("cache:" + i, LARGE);
        }

        assertThat(refusalAt(10 << 20)).hasMessageContaining("other data").hasMessageNotContaining("catch up");
    }

    @Test
    void aServerThatWontSayWhatHoldsItsMemoryStillRefusesClearly() {
        redis.command("ACL SETUSER default -memory -randomkey -info");

        assertThat(refusalAt(1))
                .hasMessageContainingAll("maxmemory", "unfinished entries", "dead letters", "idempotency keys");
    }

    private App.Builder billing() {
        return App.on(redis.properties()).listeningTo(orders, GROUP).with(billing);
    }

    private void limitTo(long bytes) {
        redis.redis().configSet("maxmemory", String.valueOf(bytes));
    }

    private Throwable refusalAt(long maxmemory) {
        try (App app = billing().start()) {
            limitTo(maxmemory);
            Throwable refusal = catchThrowable(() -> app.streams().send(orders.name(), "1"));
            assertThat(refusal).isInstanceOf(StreamFullException.class);
            return refusal;
        }
    }

    /** Sends messages that are each handled, until what they leave behind has filled the server. */
    private Throwable refusalAfterFilling(App app, Function<String, Object> message) {
        limitTo(5 << 20);
        for (int i = 0; i < 500; i++) {
            List<Object> batch = Stream.generate(() -> UUID.randomUUID().toString())
                    .limit(500)
                    .map(message)
                    .toList();
            Throwable refusal = catchThrowable(() -> app.streams().sendAll(orders.name(), batch));
            if (refusal != null) {
                assertThat(refusal).isInstanceOf(StreamFullException.class);
                return refusal;
            }
            orders.awaitDrained(GROUP);
        }
        throw new AssertionError("The server never filled");
    }

    /** Keeps ids alone, since the payloads would fill the heap. */
    static class Billing {

        final Set<String> handled = ConcurrentHashMap.newKeySet();
        volatile boolean failing;

        @StreamListener(stream = "${test.stream}", group = GROUP)
        void on(StreamMessage<String> message) {
            if (failing) {
                throw new IllegalStateException("the database is down");
            }
            handled.add(message.id());
        }
    }
}
