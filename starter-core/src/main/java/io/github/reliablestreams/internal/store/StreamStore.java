package io.github.reliablestreams.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.config.StreamSettings.Retention;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import io.github.reliablestreams.internal.entry.NewEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Appends one producer's entries to a stream's key in Redis. */
public final class StreamStore {

    /** Scripts compare batch numbers as text, in the server's locale. Only digits sort alike in all of those. */
    private static final long SIXTEEN_DIGITS = 1_000_000_000_000_000L;

    /** What a request has left beside a script's own keys and arguments. One entry always fits. */
    private static final long ARGUMENTS_FOR_ENTRIES = Request.MOST_ARGUMENTS - 20;

    private final Redis redis;
    private final Keys keys;
    private final StreamSettings settings;
    private final PartitionRecord record;
    private final DelayStore delayed;
    private final KeyTable sentKeys;
    private final List<byte[]> ownKeys;
    private final String receiptTtl;
    private final byte[] refuseAt;
    private final List<byte[]> options;
    private final AtomicLong lastNumber = new AtomicLong();

    private volatile boolean refusesNewScheduleIds;

    /** {@code resendWindow} is the time for which a batch may be sent again. */
    public StreamStore(
            Redis redis,
            String key,
            StreamSettings settings,
            PartitionRecord record,
            String producer,
            Duration resendWindow) {
        this.redis = redis;
        this.keys = redis.keysOf(key);
        this.settings = settings;
        this.record = record;
        this.delayed = new DelayStore(redis, keys);
        this.sentKeys = new KeyTable(keys.sentIndex(), settings.dedupWindow(), settings.partitions());
        this.ownKeys = List.of(keys.stream(), keys.receipt(producer), keys.partitionCount());
        this.receiptTtl = Long.toString(resendWindow.plusSeconds(60).toMillis());
        boolean dropsOldest = settings.retention() == Retention.DROP_OLDEST;
        this.refuseAt = ascii(dropsOldest ? StreamSettings.UNLIMITED : settings.maxLength() + settings.maxBacklog());
        this.options = dropsOldest
                ? List.of(ascii("MAXLEN"), ascii("~"), ascii(settings.maxLength()), Runs.NEW_ID)
                : List.of(Runs.NEW_ID);
    }

    /** Returns how many of some entries, from the first on, fit in one batch by their arguments and their cost to Redis. */
    public static int fitting(List<NewEntry> entries) {
        int count = AppendCost.fitting(entries);
        while (count > 1) {
            long arguments = Runs.mostArguments(entries.subList(0, count));
            if (arguments <= ARGUMENTS_FOR_ENTRIES) {
                break;
            }
            count = (int) Math.max(count * ARGUMENTS_FOR_ENTRIES / arguments, 1);
        }
        return count;
    }

    public DelayStore delayed() {
        return delayed;
    }

    /** While this is set, a message with a schedule id is stored only if it replaces another. */
    public void refuseNewScheduleIds(boolean refuse) {
        refusesNewScheduleIds = refuse;
    }

    public RelayStore relay() {
        return new RelayStore(redis, keys, this);
    }

    /**
     * Appends a batch and waits until it is durable. It connects before it asks for the batch, so that the caller knows
     * that nothing was sent when connecting fails.
     */
    public Receipt append(Supplier<Batch> next, BooleanSupplier stillWanted) {
        return redis.exclusively(keys.stream(), connection -> {
            Batch batch = next.get();
            checkPartitions();
            return redis.durability()
                    .write(connection, writer -> append(writer, batch.number(), batch.entries()), stillWanted);
        });
    }

    /** A key that is the whole stream is checked by the scripts, in one step with the append. */
    void checkPartitions() {
        try {
            if (settings.partitions() > 1) {
                record.ensureRecently();
            }
        } catch (RedisFailure failure) {
            // Whatever became of the check, nothing was appended.
            throw failure.isPassing()
                    ? new RedisFailure(RedisFailure.Kind.UNAVAILABLE, String.valueOf(failure.getMessage()), failure)
                    : failure;
        }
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
            reply = appendRuns(Script.APPEND, connection, ownKeys.get(1), batch, receiptTtl, entries);
        }
        List<String> words = Arrays.asList(reply.text().split(" ", -1));
        Assert.state(words.get(0).equals(batch), "Redis answered with the receipt of another batch");
        return new Receipt(words.subList(1, words.size()));
    }

    private @Nullable Reply appendOne(Connection connection, String batch, Fields fields) {
        try {
            return Script.APPEND_ONE.run(connection, ownKeys, batch, receiptTtl, refuseAt, options, fields);
        } catch (RedisFailure failure) {
            if (failure.kind() == RedisFailure.Kind.REFUSED) {
                return null;
            }
            throw failure;
        }
    }

    /** Runs a script that builds on {@code runs.lua}, with the one key and the two arguments that are its own. */
    Reply appendRuns(
            Script script, Connection connection, byte[] ownKey, String first, String second, List<NewEntry> entries) {
        List<byte[]> scriptKeys = new ArrayList<>();
        scriptKeys.addAll(delayed.scriptKeys());
        Collections.addAll(scriptKeys, ownKey, ownKeys.get(2));
        boolean hasScheduleIds = false;
        List<StoredKey> sent = new ArrayList<>();
        for (NewEntry entry : entries) {
            if (entry.due() != null && !entry.isCancellation()) {
                delayed.noteUse();
            }
            hasScheduleIds |= entry.scheduleId() != null;
            IdempotencyKey key = entry.idempotencyKey();
            if (key != null) {
                sent.add(keys.sent(key));
            }
        }
        scriptKeys.addAll(PlainKeys.of(connection, keys, sent));
        long time = hasScheduleIds ? connection.serverMicros() / 1000 : 0;
        Consumer<Request> arguments = request -> {
            request.add(first)
                    .add(second)
                    .add(refuseAt)
                    .add(settings.maxBacklog())
                    .add(time)
                    .add(settings.partitions() > 1 ? 1 : 0)
                    .add(refusesNewScheduleIds ? 1 : 0);
            Runs.addTo(request, options, entries);
        };
        Reply reply =
                sentKeys.start(script, connection, sent, scriptKeys, arguments).get();
        if (reply.isNil()) {
            record.check();
            throw RedisFailure.unavailable("The stream's partition count is changing");
        }
        return reply;
    }

    private static byte[] ascii(Object value) {
        return value.toString().getBytes(US_ASCII);
    }

    /** A producer numbers its batches upward, and one that it sends again appends nothing. */
    public record Batch(long number, List<NewEntry> entries) {}

    /** What became of each entry of a batch. */
    public record Receipt(List<String> results) {

        /** Tells whether the {@link #id} of a cancellation says that its message was waiting. */
        public static boolean saysCancelled(String id) {
            return id.startsWith("cancelled:");
        }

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
}
