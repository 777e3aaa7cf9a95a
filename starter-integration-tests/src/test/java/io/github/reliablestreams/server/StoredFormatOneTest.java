package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.ScriptOutputType;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.json.JsonMapper;

/** Today's code finishes the work that an earlier version left in Redis, which {@code format-1.redis} describes. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StoredFormatOneTest {

    private static final Pattern WORD = Pattern.compile("\"(?:\\\\.|[^\"])*\"|\\S+");

    private final RedisNode server = RedisNode.start();
    private final Listeners listeners = new Listeners(server);
    private long loadedAt;
    private App app;

    @BeforeAll
    void loadAndStart() throws IOException {
        loadedAt = timeOn(server);
        new ClassPathResource("format-1.redis")
                .getContentAsString(UTF_8)
                .lines()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .forEach(this::execute);
        app = App.on(server.properties())
                .property("reliable-streams.streams.events.partitions", 2)
                .listenerDefault("concurrency", 4)
                .with(listeners)
                .start();
    }

    @AfterAll
    void stop() {
        try (server) {
            app.close();
        }
    }

    @Test
    void retriesHeldEntriesDelaysIdempotencyKeysAndDeadLettersCarryOn() {
        TestStream orders = stream("orders");
        OutgoingMessage repeat = OutgoingMessage.of("sent again");
        assertThat(app.streams().send("orders", repeat.idempotencyKey("payment-1")))
                .isEqualTo("1798782455685-0");
        assertThat(app.streams().send("orders", repeat.idempotencyKey("reminder-7")))
                .isEqualTo("delayed:1798782458385-000000");
        assertThat(app.admin().replay("orders", DeadLetterFilter.all()).done()).isOne();

        await("the delayed message runs")
                .until(() -> listeners.payloads("billing").contains("delayed"));
        orders.awaitDrained("billing");
        orders.awaitDrained("mail");

        assertThat(listeners.runs("billing"))
                .extracting(Run::payload, run -> run.message().attempt())
                .containsExactlyInAnyOrder(
                        tuple("held", 1),
                        tuple("failed once", 2),
                        tuple("unread", 1),
                        tuple("delayed", 1),
                        tuple("rejected and replayed", 1),
                        tuple("rejected", 1));
        assertThat(listeners.payloads("mail")).containsExactlyInAnyOrder("duplicate of the paid", "unread", "delayed");
        assertThat(listeners.run("billing", "rejected").message().headers()).containsEntry("tenant", "acme");
        assertThat(listeners.run("billing", "failed once").time()).isGreaterThanOrEqualTo(loadedAt + 5366);
        assertThat(listeners.run("billing", "delayed").time()).isGreaterThanOrEqualTo(loadedAt + 3836);
        assertThat(orders.deadLetters().entries()).isEmpty();
        assertNothingWaits("orders");
    }

    @Test
    void eachKeyOfAPartitionedStreamKeepsItsOrder() {
        assertThat(app.admin().replay("events", DeadLetterFilter.all()).done()).isOne();

        await("the delayed message runs")
                .until(() -> listeners.payloads("tracking").contains("a/4 delayed"));
        stream("events").partitions(2).forEach(partition -> partition.awaitDrained("tracking"));

        List<String> handled = listeners.payloads("tracking");
        assertThat(handled).hasSize(9).contains("d/1 rejected");
        assertThat(handled).containsSubsequence("a/1 held", "a/2", "a/3", "a/4 delayed");
        assertThat(handled).containsSubsequence("e/1 failed once", "e/2", "e/3", "e/4");
        assertThat(listeners.runs("tracking"))
                .allMatch(run -> run.message().attempt() == (run.payload().contains("failed once") ? 2 : 1));
        assertThat(stream("events").deadLetters().entries()).isEmpty();
        assertNothingWaits("events*");
    }

    @Test
    void pausesHoldAndCrashRecordsStillCount() {
        stream("jobs").awaitDrained("work");
        stream("reports").awaitDrained("work");
        assertThat(listeners.payloads("work")).containsExactly("crashed twice and not yet reclaimed");

        for (String paused : List.of("imports", "exports")) {
            app.admin().resume(paused, "work");
            stream(paused).awaitDrained("work");
        }

        assertThat(listeners.payloads("work"))
                .containsExactlyInAnyOrder(
                        "crashed twice and not yet reclaimed", "crashed twice and waits", "sent during the pause");
        assertThat(listeners.runs("work")).allMatch(run -> run.message().attempt() == 1);
        for (String harmless : List.of("jobs", "imports")) {
            assertThat(stream(harmless).deadLetters().entries()).isEmpty();
            assertNothingWaits(harmless);
        }
        for (String guilty : List.of("reports", "exports")) {
            assertThat(stream(guilty).deadLetters().entries())
                    .as(guilty)
                    .extracting("error_kind")
                    .containsExactly("crash");
            assertNothingWaits(guilty);
        }
    }

    private void assertNothingWaits(String streams) {
        assertThat(server.redis().keys("{" + streams + "}:*"))
                .noneMatch(key -> key.matches(".*}:(due|crashes|reserved|held|delayed).*"));
        assertThat(app.lost()).isZero();
    }

    private TestStream stream(String name) {
        return new TestStream(server, name);
    }

    private void execute(String command) {
        String[] words = WORD.matcher(command)
                .results()
                .map(word -> valueOf(word.group()))
                .toArray(String[]::new);
        server.redis().eval("redis.call(unpack(ARGV))", ScriptOutputType.VALUE, new String[0], words);
    }

    private String valueOf(String word) {
        if (word.startsWith("NOW")) {
            return String.valueOf(loadedAt + Long.parseLong(word.substring("NOW".length())));
        }
        return word.startsWith("\"") ? JsonMapper.shared().readValue(word, String.class) : word;
    }

    private static long timeOn(RedisNode server) {
        List<String> time = server.redis().time();
        return Long.parseLong(time.get(0)) * 1000 + Long.parseLong(time.get(1)) / 1000;
    }

    /** One call of a handler, at a time in the server's milliseconds. */
    private record Run(String group, StreamMessage<String> message, long time) {

        String payload() {
            return message.payload();
        }
    }

    /** The listeners of the application that stored the data. Their handlers now succeed. */
    static class Listeners {

        private final Queue<Run> runs = new ConcurrentLinkedQueue<>();
        private final RedisNode server;

        Listeners(RedisNode server) {
            this.server = server;
        }

        @StreamListener(stream = "orders", group = "billing", idempotencyKey = "key")
        void bill(StreamMessage<String> message) {
            note("billing", message);
        }

        @StreamListener(stream = "orders", group = "mail")
        void mail(StreamMessage<String> message) {
            note("mail", message);
        }

        @StreamListener(stream = "events", group = "tracking", ordered = true)
        void track(StreamMessage<String> message) {
            note("tracking", message);
        }

        @StreamListener(stream = "jobs", group = "work")
        void job(StreamMessage<String> message) {
            note("work", message);
        }

        @StreamListener(stream = "imports", group = "work")
        void importFile(StreamMessage<String> message) {
            note("work", message);
        }

        @StreamListener(stream = "reports", group = "work")
        void report(StreamMessage<String> message) {
            note("work", message);
        }

        @StreamListener(stream = "exports", group = "work")
        void exportFile(StreamMessage<String> message) {
            note("work", message);
        }

        private void note(String group, StreamMessage<String> message) {
            runs.add(new Run(group, message, timeOn(server)));
        }

        private List<Run> runs(String group) {
            return runs.stream().filter(run -> run.group().equals(group)).toList();
        }

        private List<String> payloads(String group) {
            return runs(group).stream().map(Run::payload).toList();
        }

        private Run run(String group, String payload) {
            return runs(group).get(payloads(group).indexOf(payload));
        }
    }
}
