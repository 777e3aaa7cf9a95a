package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.GROUP;
import static io.github.reliablestreams.server.Steps.awaitHandled;
import static io.github.reliablestreams.server.Steps.listening;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.StreamAdmin.Unfinished;
import io.github.reliablestreams.StreamFullException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.XAddArgs;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** What becomes of a dead letter that Redis won't take. */
class WaitingDeadLettersTest {

    private static final Recorder.Handler PICKY = message -> {
        if (message.payload().startsWith("bad")) {
            throw new NonRetryableException("no such order: " + message.payload());
        }
    };

    @AutoClose
    private final RedisNode redis = RedisNode.start("--maxmemory-policy", "noeviction");

    private final TestStream orders = TestStream.on(redis);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onAFullServerTheGoodMessagesBehindThemAreHandledAndMakeRoom(boolean ordered) {
        // One key in order gets a round trip for each message.
        int bad = ordered ? 300 : 15_000;
        Recorder billing = ordered ? new Recorder.Ordered(PICKY) : new Recorder(PICKY);
        try (App sender = App.on(redis.properties()).start()) {
            sender.streams().sendAll(orders.name(), bad(bad));
            sender.streams().sendAll(orders.name(), Collections.nCopies(600, "x".repeat(100_000)));
        }
        redis.redis().configSet("maxmemory", String.valueOf(redis.statistic("used_memory") - (5 << 20)));

        try (App app = listening(redis.properties(), orders, billing)
                .property("reliable-streams.streams." + orders.name() + ".max-length", 100_000)
                .start()) {
            orders.awaitDrained(GROUP);

            assertThat(app.deliveries("success")).isEqualTo(600);
            assertThat(billing.started()).hasSize(bad + 600);
            app.streams().send(orders.name(), "one more");
        }
        List<Map<String, String>> letters = orders.deadLetters().entries();
        assertThat(letters.stream().map(letter -> letter.get("payload")).sorted())
                .isEqualTo(bad(bad).stream().sorted().toList());
        assertThat(letters).allSatisfy(letter -> {
            assertThat(letter.get("error_reason")).endsWith("no such order: " + letter.get("payload"));
            assertThat(letter.get("error_trace")).contains(letter.get("payload") + "\n", "WaitingDeadLettersTest");
        });
    }

    @ParameterizedTest
    @CsvSource({"100, 200000, 6000000", "500, 20000, -1000000", "3000, 500, -100000"})
    void onAServerThatTheyFillThemselvesTheyTakeTheRoomOfTheirOriginals(int count, int size, long room) {
        try (App sender = App.on(redis.properties()).start()) {
            sender.streams().sendAll(orders.name(), Collections.nCopies(count, "bad" + "x".repeat(size)));
        }
        long before = redis.statistic("used_memory");
        redis.redis().configSet("maxmemory", String.valueOf(before + room));

        try (App app = listening(redis.properties(), orders, new Recorder(PICKY))
                .property("reliable-streams.streams." + orders.name() + ".max-length", 100_000)
                .start()) {
            orders.awaitDrained(GROUP);

            assertThat(app.admin().stats(orders.name()).deadLetters()).isEqualTo(count);
            // A letter is a little larger than its entry, and the allocator rounds that up by as much as a fifth.
            assertThat(redis.statistic("used_memory")).isLessThan(before * 5 / 4 + Math.max(room, 0) + (4 << 20));

            app.admin().delete(orders.name(), DeadLetterFilter.all());
            await("sends work again")
                    .ignoreExceptionsInstanceOf(StreamFullException.class)
                    .until(() -> !app.streams().send(orders.name(), "good").isEmpty());
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aStopLeavesItInRedisAndAnotherInstanceWritesItWithoutRunningIt(CapturedOutput output) {
        Recorder billing = new Recorder(PICKY);
        blockDeadLetters();
        String id = orders.add("payload", "bad", "tenant", "acme");
        try (App app = listening(redis.properties(), orders, billing).start()) {
            awaitWaiting(app, 1);
            assertThat(app.admin().stats(orders.name()).group(GROUP).orElseThrow())
                    .satisfies(group -> assertThat(group.inFlight()).isZero())
                    .satisfies(group -> assertThat(group.pending()).isOne());
        }
        assertThat(output).doesNotContain("could not be written to Redis");

        redis.redis().del(orders.deadLetters().name());
        try (App app = listening(redis.properties(), orders, billing).start()) {
            orders.awaitDrained(GROUP);
            await("nothing is left behind")
                    .until(() -> redis.redis().keys("{" + orders.name() + "}*").isEmpty());
            assertThat(app.deliveries("dead_letter")).isZero();
        }
        assertThat(billing.attemptsAt("bad")).containsExactly(1);
        assertThat(orders.deadLetters().entries())
                .singleElement()
                .satisfies(letter -> assertThat(letter)
                        .containsEntry("tenant", "acme")
                        .containsEntry("original_id", id)
                        .containsEntry("original_stream", orders.name())
                        .containsEntry("original_group", GROUP)
                        .containsEntry("delivery_count", "1")
                        .containsEntry("error_kind", "non_retryable")
                        .containsKey("failed_at"));
    }

    @Test
    void onAFullServerItHoldsUpNeitherItsKeyNorItsIdempotencyKeyAlsoAfterARestart() {
        Recorder billing = new Recorder.Ordered(PICKY);
        App.Builder ordered = listening(redis.properties(), orders, billing).property("test.key", "headers.order");
        orders.add("payload", "bad", "_key", "k", "order", "1");
        orders.add("payload", "mended", "_key", "k", "order", "1");
        blockDeadLetters();
        redis.redis().configSet("maxmemory", "1");
        try (App app = ordered.start()) {
            awaitHandled(billing, "mended");
            awaitWaiting(app, 1);
        }
        try (App app = ordered.start()) {
            for (int order = 2; order < 5; order++) {
                addPastTheLimit("good " + order, order);
                awaitHandled(billing, "good " + order);
            }
            awaitWaiting(app, 1);
        }
        assertThat(billing.attemptsAt("bad")).containsExactly(1);
    }

    @Test
    void twoInstancesWriteEachOnce() {
        Recorder billing = new Recorder(PICKY);
        blockDeadLetters();
        try (App one = listening(redis.properties(), orders, billing).start();
                App other = listening(redis.properties(), orders, billing).start()) {
            one.streams().sendAll(orders.name(), bad(1000));
            awaitWaiting(other, 1000);

            redis.redis().del(orders.deadLetters().name());
            orders.awaitDrained(GROUP);
        }
        assertThat(billing.started()).hasSize(1000);
        assertThat(orders.deadLetters().length()).isEqualTo(1000);
    }

    /** A stream that has used up its ids refuses every entry, until it is deleted. */
    private void blockDeadLetters() {
        String last = "18446744073709551615-18446744073709551615";
        redis.redis().xadd(orders.deadLetters().name(), new XAddArgs().id(last), "payload", "last");
    }

    /** A script that has begun with a write which a full server allows may go on to any other. */
    private void addPastTheLimit(String payload, int order) {
        String script = "redis.call('XACK', KEYS[1], '', '0-0')"
                + " return redis.call('XADD', KEYS[1], '*', 'payload', ARGV[1], '_key', 'k', 'order', ARGV[2])";
        redis.redis()
                .eval(script, ScriptOutputType.VALUE, new String[] {orders.name()}, payload, String.valueOf(order));
    }

    private void awaitWaiting(App app, int letters) {
        await("the dead letters wait")
                .untilAsserted(() -> assertThat(app.admin().unfinished(orders.name(), GROUP, 1000))
                        .extracting(Unfinished::state)
                        .isEqualTo(Collections.nCopies(letters, Unfinished.State.FAILED)));
    }

    private static List<String> bad(int count) {
        return IntStream.range(0, count).mapToObj(i -> "bad " + i).toList();
    }
}
