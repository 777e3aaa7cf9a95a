package io.github.reliablestreams.benchmark;

import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.Findings;
import io.github.reliablestreams.MessageQuery;
import io.github.reliablestreams.StreamAdmin;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.springframework.util.Assert;

/** What an operator's longest reads cost Redis: how long each holds it at a time, and how much it transfers. */
final class Admin {

    private static final int MESSAGES = 1_000_000;
    private static final int LETTERS = 100_000;
    private static final int TRIES = 3;

    /** Each letter has about 2.2 KB, most of it the trace. */
    private static final String ADD_LETTERS = """
            for i = 1, 1000 do
              redis.call('XADD', KEYS[1], '*', 'payload', ARGV[1], '_type', 'Order', 'original_id', i .. '-0',
                'original_stream', 'orders', 'original_group', 'billing', 'delivery_count', 10,
                'failed_at', '2026-01-01T00:00:00Z', 'error_kind', 'handler',
                'error_reason', 'java.io.IOException: HTTP 503 for order ' .. i, 'error_trace', ('x'):rep(1750))
            end""";

    /** The runs of large entries follow small ones, where a reader that sizes its pages is caught out. */
    private static final String ADD_MIXED = """
            for i = 1, 1020 do redis.call('XADD', KEYS[1], '*', 'payload', i > 1000 and ARGV[1]:rep(5000) or ARGV[1]) end""";

    private final Server server;
    private final Report report;
    private final RedisCommands<String, byte[]> redis;

    private Admin(Server server, Report report, RedisCommands<String, byte[]> redis) {
        this.server = server;
        this.report = report;
        this.redis = redis;
    }

    static void measure(Server server, Report report) {
        try (Starter starter = new Starter(server, Starter.SenderOnly.class);
                StatefulRedisConnection<String, byte[]> connection = server.connect()) {
            new Admin(server, report, connection.sync()).measure(starter.admin());
        }
    }

    private void measure(StreamAdmin admin) {
        server.prepareBacklog(Traffic.of(MESSAGES).keyed(Traffic.Keys.THOUSAND_AT_RANDOM));
        server.clearTemplates();
        time(
                "Find one message among 1,000,000 by its text",
                () -> find(admin, Order.numbered(0).orderId()));

        time(
                "Look there for an id that has been trimmed",
                () -> admin.find(Order.STREAM, MessageQuery.id("1-0"), null));

        server.prepareQuietStream();
        repeat(5, ADD_MIXED, Order.STREAM);
        time(
                "Find one among 5,000 small messages and 100 of 1 MB",
                () -> find(admin, Order.numbered(0).orderId()));

        server.prepareQuietStream();
        repeat(LETTERS / 1000, ADD_LETTERS, Order.STREAM + ":dlq");
        time("Count 100,000 dead letters for a replay", () -> count(admin, DeadLetterFilter.all()));
        time(
                "Count them by their error",
                () -> count(admin, DeadLetterFilter.all().error("HTTP 503")));
        server.clear();
    }

    private static void find(StreamAdmin admin, String text) {
        int found = 0;
        String next = null;
        do {
            Findings step = admin.find(Order.STREAM, MessageQuery.text(text), next);
            found += step.items().size();
            next = step.next();
            Assert.state(next != null || (step.complete() && found == 1), "The search went wrong");
        } while (next != null);
    }

    private static void count(StreamAdmin admin, DeadLetterFilter filter) {
        Assert.state(admin.replay(Order.STREAM, filter, true).done() == LETTERS, "The count is wrong");
    }

    private void repeat(int times, String script, String key) {
        for (int i = 0; i < times; i++) {
            redis.eval(
                    script,
                    ScriptOutputType.VALUE,
                    new String[] {key},
                    Order.numbered(1).encode());
        }
    }

    private void time(String name, Runnable work) {
        List<Cost> tries = new ArrayList<>();
        List<Double> millis = new ArrayList<>();
        for (int i = 0; i < TRIES; i++) {
            millis.add(server.longestCommandDuring(() -> tries.add(costOf(work))));
        }
        Series longest = new Series(millis);
        report.figure(
                name,
                String.format(
                        Locale.ROOT,
                        "%.1f s and %.2f MB transferred; longest command %.1f ms (%.1f to %.1f in %d tries); goal of at most 10 ms: %s",
                        Series.of(tries, Cost::seconds).median(),
                        Series.of(tries, Cost::bytes).median() / 1e6,
                        longest.median(),
                        longest.min(),
                        longest.max(),
                        TRIES,
                        longest.median() <= 10 ? "met" : "**missed**"));
    }

    private Cost costOf(Runnable work) {
        long bytesBefore = transferred();
        long start = System.nanoTime();
        work.run();
        return new Cost((System.nanoTime() - start) / 1e9, transferred() - bytesBefore);
    }

    private long transferred() {
        return Long.parseLong(server.info("total_net_input_bytes"))
                + Long.parseLong(server.info("total_net_output_bytes"));
    }

    private record Cost(double seconds, long bytes) {}
}
