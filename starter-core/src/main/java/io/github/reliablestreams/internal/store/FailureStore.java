package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.config.RetrySettings;
import io.github.reliablestreams.internal.entry.EntryId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What all instances of a group have seen of its methods' failures, over all partitions. */
public final class FailureStore {

    /** So many different messages have to fail for an outage. {@code report-failures.lua} has the same number. */
    public static final int MESSAGES_FOR_AN_OUTAGE = 5;

    private static final Duration SHORTEST_RECORD = Duration.ofMinutes(10);

    private final Redis redis;
    private final Keys keys;
    private final String group;

    public FailureStore(Redis redis, String stream, String group) {
        this.redis = redis;
        this.keys = redis.keysOf(stream);
        this.group = group;
    }

    /** Adds this instance's reports, and returns the outage of each of their methods. */
    public List<Outage> report(List<Report> reports, boolean hasParked, RetrySettings retry) {
        // A record has to outlast the pause between two retries, and between two probes.
        long lasts = Math.max(
                SHORTEST_RECORD.toMillis(),
                2 * Math.max(retry.maxDelay().toMillis(), retry.outageAfter().toMillis()));
        List<List<?>> each = reports.stream()
                .<List<?>>map(report -> List.of(
                        report.method(),
                        report.succeeded() ? 1 : 0,
                        padded(report.lastSuccess()),
                        listOf(report.failedFirst()),
                        listOf(report.failedAgain()),
                        report.lastError()))
                .toList();
        return redis.run(
                        Script.REPORT_FAILURES,
                        List.of(keys.stream(), keys.failures(group)),
                        group,
                        retry.outageAfter().toMillis(),
                        retry.ridesOutOutages() ? retry.maxOutage().toMillis() : 0,
                        lasts,
                        hasParked ? 1 : 0,
                        each)
                .map(outage -> new Outage(outage.number(0), outage.number(1)));
    }

    /** Returns the methods that have failed lately, the latest first. */
    public List<Failing> read() {
        Reply reply = redis.run(Script.READ_FAILURES, List.of(keys.failures(group)));
        List<Reply> records = reply.get(1).items();
        List<Failing> failing = new ArrayList<>();
        for (int i = 0; i < records.size(); i += 2) {
            failing.add(Failing.of(records.get(i).text(), records.get(i + 1).text(), reply.number(0)));
        }
        failing.sort(Comparator.comparing(Failing::failedAt).reversed());
        return failing;
    }

    private String listOf(Collection<Failed> entries) {
        return entries.stream()
                .map(entry -> padded(entry.id()) + keys.suffixOf(entry.key()) + ",")
                .collect(Collectors.joining());
    }

    private static String padded(EntryId id) {
        return "%016x%016x".formatted(id.time(), id.sequence());
    }

    /**
     * What an instance has seen of one method since its last report. The failures came after the success, if any.
     *
     * @param lastError a kind and a reason, or empty
     */
    public record Report(
            String method,
            boolean succeeded,
            EntryId lastSuccess,
            List<Failed> failedFirst,
            List<Failed> failedAgain,
            String lastError) {}

    /** An entry that has failed. Its stream key is needed too, since two partitions can give out the same id. */
    public record Failed(String key, EntryId id) {}

    /** When a method's outage begins and ends, unless it succeeds first. Both are 0 if none is in sight. */
    public record Outage(long beginsInMillis, long endsInMillis) {}

    /**
     * A method's last failure.
     *
     * @param method the message types that it takes, or empty for the messages that no method takes
     * @param outageSince during an outage, when the method began to fail
     */
    public record Failing(
            String method,
            Instant failedAt,
            String kind,
            String reason,
            @Nullable Instant outageSince) {

        static Failing of(String method, String record, long now) {
            String[] parts = record.split(" ", 8);
            boolean outage = Long.parseLong(parts[2]) <= now && now < Long.parseLong(parts[3]);
            return new Failing(method, timeOf(parts[0]), parts[6], parts[7], outage ? timeOf(parts[1]) : null);
        }

        private static Instant timeOf(String millis) {
            return Instant.ofEpochMilli(Long.parseLong(millis));
        }
    }
}
