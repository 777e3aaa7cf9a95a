package io.github.reliablestreams.internal.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.config.StreamSettings.Retention;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** One producer's view of a stream's key in Redis: appending and trimming. */
public final class StreamStore {

    /** The cursor that starts a search for finished entries at the head of the stream. */
    public static final String START = "-";

    /** Scripts compare batch numbers as text, in the server's locale. Only digits sort alike in all of those. */
    private static final long SIXTEEN_DIGITS = 1_000_000_000_000_000L;

    private final Redis redis;
    private final Keys keys;
    private final StreamSettings settings;
    private final PartitionRecord record;
    private final DelayStore delayed;
    private final List<byte[]> ownKeys;
    private final byte[] receiptTtl;
    private final byte[] refuseAt;
    private final List<byte[]> options;
    private final AtomicLong lastNumber = new AtomicLong();

    /** Takes the time for which a batch may be sent again. */
    public StreamStore(
            Redis redis,
            String key,
            StreamSettings settings,
            PartitionRecord record,
            String producer,
            Duration resendWindow) {
        this.redis = redis;
        this.keys = new Keys(key);
        this.settings = settings;
        this.record = record;
        this.delayed = new DelayStore(redis, keys);
        this.ownKeys = List.of(keys.stream(), keys.receipt(producer), keys.partitionCount());
        this.receiptTtl = ascii(resendWindow.plusSeconds(60).toMillis());
        boolean dropsOldest = settings.retention() == Retention.DROP_OLDEST;
        this.refuseAt = ascii(dropsOldest ? StreamSettings.UNLIMITED : settings.maxLength() + settings.maxBacklog());
        this.options = dropsOldest
                ? List.of(ascii("MAXLEN"), ascii("~"), ascii(settings.maxLength()), Runs.NEW_ID)
                : List.of(Runs.NEW_ID);
    }

    public DelayStore delayed() {
        return delayed;
    }

    /** Connects first, so that the caller knows that nothing was sent when that fails. */
    public <T> T withAppender(Function<Appender, T> work) {
        return redis.exclusively(
                keys.stream(),
                connection -> work.apply((number, entries, stillWanted) -> {
                    checkPartitions();
                    Receipt receipt = append(connection, number, entries);
                    redis.durability().confirm(connection, stillWanted);
                    return receipt;
                }));
    }

    /** Takes one bounded step toward the stream's limits. */
    public Trim trim(String cursor) {
        Connection connection = redis.shared(keys.stream());
        Duration maxAge = settings.maxAge();
        Consumer<Request> limits =
                request -> request.add(settings.maxLength()).add(maxAge == null ? 0 : maxAge.toMillis());
        if (settings.retention() == Retention.DROP_OLDEST) {
            Reply dropped = Script.DROP_OLDEST.run(connection, List.of(keys.stream()), limits);
            if (dropped.get(0).number() > 0 || dropped.get(1).number() == 0) {
                Map<String, Long> unread = byGroup(dropped.get(2), Reply::number);
                return new Trim(dropped.get(0).number(), dropped.get(1).number(), START, "", unread);
            }
        }
        Reply reply = Script.TRIM.run(
                connection,
                List.of(keys.stream(), keys.scratch()),
                limits.andThen(request -> request.add(toleratedExcess()).add(cursor)));
        return new Trim(
                reply.get(0).number(),
                reply.get(1).number(),
                reply.get(2).text(),
                reply.get(3).text(),
                Map.of());
    }

    public Head head() {
        Reply reply = Script.HEAD.run(redis.shared(keys.stream()), List.of(keys.stream()), request -> {});
        return new Head(
                reply.get(0).number(),
                EntryId.ifAny(reply.get(1)),
                byGroup(reply.get(2), id -> EntryId.parse(id.text())));
    }

    private static <T> Map<String, T> byGroup(Reply pairs, Function<Reply, T> value) {
        Map<String, T> values = new HashMap<>();
        pairs.items().forEach(pair -> values.put(pair.get(0).text(), value.apply(pair.get(1))));
        return values;
    }

    /** A key that is the whole stream is checked by the scripts, in one step with the append. */
    private void checkPartitions() {
        try {
            if (settings.partitions() > 1) {
                record.ensure();
            }
        } catch (RedisFailure failure) {
            // Whatever became of the check, nothing was appended.
            throw failure.isPassing()
                    ? new RedisFailure(RedisFailure.Kind.UNAVAILABLE, String.valueOf(failure.getMessage()), failure)
                    : failure;
        }
    }

    /** Deleting single entries costs more than trimming the head, so it starts only at a real excess. */
    private long toleratedExcess() {
        return Math.min(Math.max(settings.maxLength() / 2, 200), settings.maxBacklog() / 2);
    }

    private Receipt append(Connection connection, long number, List<NewEntry> entries) {
        String batch = Long.toString(SIXTEEN_DIGITS + number);
        boolean firstTry = lastNumber.getAndSet(number) != number;
        // The quick script doesn't count delayed messages toward the backlog.
        Reply reply = firstTry
                        && entries.size() == 1
                        && entries.get(0).idempotencyKey() == null
                        && entries.get(0).due() == null
                        && !delayed.isInUse()
                ? appendOne(connection, batch, entries.get(0).fields())
                : null;
        if (reply == null || reply.isNil()) {
            reply = appendAny(connection, batch, entries);
        }
        if (reply.isNil()) {
            record.check();
            throw new RedisFailure(RedisFailure.Kind.UNAVAILABLE, "The stream's partition count is changing", null);
        }
        List<String> words = Arrays.asList(reply.text().split(" ", -1));
        Assert.state(words.get(0).equals(batch), "Redis answered with the receipt of another batch");
        return new Receipt(words.subList(1, words.size()));
    }

    private @Nullable Reply appendOne(Connection connection, String batch, Fields fields) {
        try {
            return Script.APPEND_ONE.run(connection, ownKeys, request -> {
                request.add(batch).add(receiptTtl).add(refuseAt);
                options.forEach(request::add);
                fields.addTo(request);
            });
        } catch (RedisFailure failure) {
            if (failure.kind() == RedisFailure.Kind.REFUSED) {
                return null;
            }
            throw failure;
        }
    }

    private Reply appendAny(Connection connection, String batch, List<NewEntry> entries) {
        List<byte[]> scriptKeys = new ArrayList<>(ownKeys);
        Collections.addAll(scriptKeys, keys.delayedDueTimes(), keys.delayedEntries());
        for (NewEntry entry : entries) {
            if (entry.due() != null) {
                delayed.noteUse();
            }
            IdempotencyKey key = entry.idempotencyKey();
            if (key != null) {
                scriptKeys.add(keys.sent(key.type(), key.value()));
            }
        }
        return Script.APPEND.run(connection, scriptKeys, request -> {
            request.add(batch)
                    .add(receiptTtl)
                    .add(settings.dedupWindow().toMillis())
                    .add(refuseAt)
                    .add(settings.maxBacklog());
            Runs.addTo(request, options, entries);
        });
    }

    private static byte[] ascii(Object value) {
        return value.toString().getBytes(US_ASCII);
    }

    public interface Appender {

        /**
         * Appends entries and waits until they are durable. A producer numbers its batches upward, and one that it
         * sends again appends nothing.
         */
        Receipt append(long number, List<NewEntry> entries, BooleanSupplier stillWanted);
    }

    /** What became of each entry of a batch. */
    public record Receipt(List<String> results) {

        public boolean isRefused(int index) {
            return results.get(index).equals("!");
        }

        public boolean isRepeat(int index) {
            return results.get(index).startsWith("=");
        }

        public boolean hasDelayed() {
            for (String result : results) {
                if (result.startsWith("delayed:")) {
                    return true;
                }
            }
            return false;
        }

        public String id(int index) {
            return results.get(index).substring(isRepeat(index) ? 1 : 0);
        }
    }

    /**
     * One step of trimming.
     *
     * @param cursor where the next step goes on; {@link #START} once the search has reached the end
     * @param slowestGroup the group that is furthest behind, or empty if there is none
     * @param unread how many of the removed entries each group had not read
     */
    public record Trim(long removed, long length, String cursor, String slowestGroup, Map<String, Long> unread) {}

    /** Where the stream begins, and the last id that each group has read. */
    public record Head(long length, @Nullable EntryId first, Map<String, EntryId> positions) {

        public boolean startsAfter(EntryId position) {
            return first != null && first.isAfter(position);
        }
    }
}
