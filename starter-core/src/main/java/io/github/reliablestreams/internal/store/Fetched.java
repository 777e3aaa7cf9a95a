package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.EntryId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one read or claim gave this consumer.
 *
 * @param requestedAt when Redis was asked, which is no later than when the entries' leases began. The reply's arrival
 *     says nothing of that, since this JVM may have been frozen in between.
 * @param skipped entries that Redis served too, but that there was no memory for, or that came out of turn
 * @param lost entries that were due, but are no longer in the stream
 * @param refused for each id that was asked for and can't be had yet, the milliseconds to wait, or {@link #SUSPECT}
 * @param parked the parked entries that remain, after a claim
 */
public record Fetched(
        long requestedAt,
        List<Entry> entries,
        List<String> skipped,
        List<String> lost,
        Map<String, Long> refused,
        @Nullable ParkedEntries parked) {

    public static final long SUSPECT = -1;

    /** Returns an empty read, with lists that its reply can be added to. */
    static Fetched read(long requestedAt) {
        return new Fetched(requestedAt, new ArrayList<>(), new ArrayList<>(), List.of(), Map.of(), null);
    }

    /** Returns the first id that was served, whether or not it was skipped. */
    public @Nullable EntryId firstId() {
        if (entries.isEmpty()) {
            return skipped.isEmpty() ? null : EntryId.parse(skipped.get(0));
        }
        return EntryId.parse(entries.get(0).id());
    }

    /** Tells whether it starts at or before an entry that was read earlier, as when the group was moved back. */
    public boolean goesBackTo(String id) {
        EntryId first = firstId();
        return first != null && !first.isAfter(EntryId.parse(id));
    }

    public String lastId() {
        return entries.get(entries.size() - 1).id();
    }

    Fetched allSkipped() {
        List<String> ids =
                Stream.concat(entries.stream().map(Entry::id), skipped.stream()).toList();
        return new Fetched(requestedAt, List.of(), ids, lost, refused, parked);
    }
}
