package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Node;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.config.StreamSettings.Retention;
import io.github.reliablestreams.internal.entry.EntryId;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Measures and trims one stream key in Redis. Each call is a bounded piece of work for the server.
 *
 * @param broadcastOnly whether every entry counts as finished while the key has no group
 */
public record TrimStore(Redis redis, Keys keys, StreamSettings settings, BooleanSupplier broadcastOnly) {

    /** The cursor that starts a search for finished entries at the head of the stream. */
    public static final String START = "-";

    private static final Duration RECORD_OF_DROPS = Duration.ofMinutes(1);

    /** Each script is brief, and a step has to remove more than is sent between two steps. These search 8 MB. */
    private static final int SCRIPTS_IN_A_STEP = 16;

    /** Takes one step toward a length and {@code max-age}, removing the entries that the retention mode allows. */
    public Trim trim(long length, long toleratedExcess, String cursor, Search search) {
        if (settings.retention() == Retention.DROP_OLDEST) {
            Reply dropped = redis.run(Script.DROP_OLDEST, List.of(keys.stream()), length, maxAgeMillis());
            if (dropped.number(0) > 0 || dropped.number(1) == 0) {
                Map<String, Long> unread = byGroup(dropped.get(2), Reply::number);
                return new Trim(dropped.number(0), dropped.number(1), START, "", unread);
            }
        }
        return trimFinished(length, toleratedExcess, cursor, search);
    }

    /**
     * Takes one step toward a length and {@code max-age}, removing only finished entries.
     *
     * @param toleratedExcess how far over that length the stream may be before entries behind unfinished ones go too
     */
    public Trim trimFinished(long length, long toleratedExcess, String cursor, Search search) {
        List<byte[]> own = List.of(keys.stream(), keys.scratch());
        int allFinished = broadcastOnly.getAsBoolean() ? 1 : 0;
        long removed = 0;
        String from = cursor;
        for (int scripts = 1; ; scripts++) {
            Reply reply = redis.run(Script.TRIM, own, length, maxAgeMillis(), toleratedExcess, from, allFinished);
            removed += reply.number(0);
            from = reply.text(2);
            boolean givesUp = search == Search.WHILE_FRUITFUL && reply.number(0) == 0;
            if (reply.number(4) == 0 || givesUp || scripts == SCRIPTS_IN_A_STEP) {
                return new Trim(removed, reply.number(1), from, reply.text(3), Map.of());
            }
        }
    }

    /** Lets every application see, for a minute, that a group is losing messages. */
    public void noteDrops(String group) {
        redis.run(Script.NOTE_DROPS, List.of(keys.stream(), keys.dropped(group)), group, RECORD_OF_DROPS.toMillis());
    }

    public long length() {
        return redis.call("XLEN", keys.stream()).number();
    }

    /** Returns the id of the oldest entry, or null if there is none. */
    public @Nullable EntryId oldest() {
        List<Reply> entries =
                redis.call("XRANGE", keys.stream(), "-", "+", "COUNT", 1).items();
        return entries.isEmpty() ? null : entries.get(0).get(0).entryId();
    }

    public Size size() {
        Connection connection = redis.shared(keys.stream());
        Connection.Call<Reply> length = connection.send(new Request("XLEN", keys.stream()), Reply.output());
        long bytes = MemoryUse.ofKey(connection, keys.stream());
        return new Size(length.await().number(), bytes);
    }

    public Head head() {
        Reply reply = redis.run(Script.HEAD, List.of(keys.stream()));
        return new Head(reply.number(0), reply.get(1).entryId(), byGroup(reply.get(2), id -> EntryId.parse(id.text())));
    }

    /** Tells whether another key has the same primary, which on a Cluster it may not. */
    public boolean sharesServerWith(String key) {
        return redis.primaryOf(keys.stream()).equals(redis.primaryOf(redis.keysOf(key).stream()));
    }

    /** Returns the key's server, or null while there is no connection to it. It never blocks. */
    public @Nullable Node server() {
        Connection ready = redis.sharedIfReady(keys.stream());
        return ready == null ? null : ready.node();
    }

    /** Tells whether the key's server refuses writes for lack of memory. It writes nothing. */
    public boolean isServerFull() {
        try {
            redis.call("SET", keys.scratch(), "", "XX");
            return false;
        } catch (RedisFailure failure) {
            return failure.kind() == RedisFailure.Kind.OUT_OF_MEMORY;
        }
    }

    private long maxAgeMillis() {
        return Objects.requireNonNullElse(settings.maxAge(), Duration.ZERO).toMillis();
    }

    private static <T> Map<String, T> byGroup(Reply pairs, Function<Reply, T> value) {
        Map<String, T> values = new HashMap<>();
        pairs.items().forEach(pair -> values.put(pair.text(0), value.apply(pair.get(1))));
        return values;
    }

    /** How far a step searches among unfinished entries. */
    public enum Search {
        /** Until a script removes nothing, since sends wait for the step. */
        WHILE_FRUITFUL,
        THOROUGH
    }

    /**
     * One step of trimming.
     *
     * @param cursor where the next step goes on; {@link #START} once the search has reached the end
     * @param slowestGroup the group that is furthest behind, or empty if there is none
     * @param unread how many of the removed entries each group had not read
     */
    public record Trim(long removed, long length, String cursor, String slowestGroup, Map<String, Long> unread) {}

    /** How many entries a key has, and the memory that it takes. */
    public record Size(long length, long bytes) {}

    /** Where the stream begins, and the last id that each group has read. */
    public record Head(long length, @Nullable EntryId first, Map<String, EntryId> positions) {

        public boolean startsAfter(EntryId position) {
            return first != null && first.isAfter(position);
        }
    }
}
