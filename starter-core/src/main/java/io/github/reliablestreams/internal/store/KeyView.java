package io.github.reliablestreams.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.observe.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An operator's view of one stream key. It writes nothing, and each call is a bounded piece of work for Redis. */
public record KeyView(Redis redis, Keys keys) {

    /** What one step of counting covers at most, give or take a page. It takes Redis a few milliseconds. */
    public static final int ENTRIES_IN_A_COUNT = 1000;

    public static final int BYTES_IN_A_COUNT = 2 << 20;

    public String name() {
        return keys.name();
    }

    public long length() {
        return redis.call("XLEN", keys.stream()).number();
    }

    /** Describes the key. The script needs each group's Redis keys, so an unexpected group costs a second call. */
    public KeyState describe(Collection<String> expected) {
        List<byte[]> scriptKeys = new ArrayList<>(List.of(keys.stream(), keys.delayedDueTimes()));
        expected.forEach(
                group -> Collections.addAll(scriptKeys, keys.due(group), keys.paused(group), keys.dropped(group)));
        Reply reply = redis.run(Script.DESCRIBE, scriptKeys, ConsumerName.PARKING, expected);

        List<Reply> groups = reply.get(5).items();
        if (groups.stream().allMatch(group -> group.items().size() > 1)) {
            return KeyState.of(reply);
        }
        List<String> found = groups.stream().map(group -> group.text(0)).toList();
        if (expected.containsAll(found)) {
            throw RedisFailure.refused(Text.quote(name()) + " has a group whose name is not UTF-8");
        }
        return describe(found);
    }

    /** Counts the first of the entries that follow one id, up to and including another. */
    public Count count(EntryId after, EntryId last) {
        Reply reply =
                redis.run(Script.COUNT, List.of(keys.stream()), after, last, ENTRIES_IN_A_COUNT, BYTES_IN_A_COUNT);
        return new Count(
                reply.number(0), reply.number(1), EntryId.parse(reply.text(2)), reply.number(3) == 1, reply.number(4));
    }

    /** Counts all the entries that follow one id, up to and including another, in as many steps as that takes. */
    public Count countAll(EntryId after, EntryId last) {
        Count all = new Count(0, 0, after, !last.isAfter(after), 0);
        while (!all.ended()) {
            Count step = count(all.last(), last);
            all = new Count(
                    all.entries() + step.entries(),
                    all.bytes() + step.bytes(),
                    step.last(),
                    step.ended(),
                    step.length());
        }
        return all;
    }

    /**
     * Reads the entries from {@code low} to {@code high}, both included, starting at either end. It ends with the entry
     * that reaches {@code most} or {@code bytes}, and takes as many steps as that needs.
     */
    public Range read(EntryId low, EntryId high, boolean backward, int most, long bytes) {
        List<Stored> entries = new ArrayList<>();
        long bytesLeft = bytes;
        List<?> span = span(low, high, backward);
        while (true) {
            Reply step = redis.run(Script.RANGE, List.of(keys.stream()), span, most - entries.size(), bytesLeft);
            for (Reply entry : step.get(0).items()) {
                Fields fields = entry.get(1).fields();
                entries.add(new Stored(EntryId.parse(entry.text(0)), fields));
                bytesLeft -= fields.size();
            }
            boolean hasMore = step.number(1) == 1;
            EntryId stoppedAt = step.get(2).entryId();
            if (hasMore || stoppedAt == null) {
                return new Range(entries, hasMore);
            }
            span = backward ? span(low, stoppedAt.previous(), true) : span(stoppedAt.next(), high, false);
        }
    }

    /** Returns the last entry's id up to and including one, or {@link EntryId#ZERO} if there is none. */
    public EntryId lastUpTo(EntryId id) {
        List<Stored> last = read(EntryId.ZERO, id, true, 1, 1).entries();
        return last.isEmpty() ? EntryId.ZERO : last.get(0).id();
    }

    public Optional<Fields> get(EntryId id) {
        return redis.call("XRANGE", keys.stream(), id, id).items().stream()
                .map(entry -> entry.get(1).fields())
                .findFirst();
    }

    /** Tells whether the key is a stream, even an empty one, or has delayed messages. */
    public boolean exists() {
        // This fails on a key of another type.
        return length() > 0
                || redis.call("EXISTS", keys.stream(), keys.delayedDueTimes()).number() > 0;
    }

    public DueSet delayed() {
        return DueSet.ofDelayed(redis, keys);
    }

    public @Nullable String scheduleIdOf(String ticket) {
        Reply id = redis.call("HGET", keys.scheduleIds(), ticket);
        return id.isNil() ? null : id.text();
    }

    public KeyView delayedEntries() {
        return new KeyView(redis, new Keys("", new String(keys.delayedEntries(), UTF_8)));
    }

    static List<?> span(EntryId low, EntryId high, boolean backward) {
        return backward ? List.of("XREVRANGE", high, low) : List.of("XRANGE", low, high);
    }

    /**
     * One step of counting.
     *
     * @param last the id that the next step starts after
     * @param ended whether no more entries follow in the range
     * @param length the whole key's, at the same instant
     */
    public record Count(long entries, long bytes, EntryId last, boolean ended, long length) {}

    public record Range(List<Stored> entries, boolean hasMore) {}

    public record Stored(EntryId id, Fields fields) {}
}
