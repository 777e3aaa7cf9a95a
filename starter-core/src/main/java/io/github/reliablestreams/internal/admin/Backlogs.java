package io.github.reliablestreams.internal.admin;

import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.store.KeyState;
import io.github.reliablestreams.internal.store.KeyView;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Semaphore;
import org.springframework.util.ConcurrentLruCache;

/** Counts the entries that groups have yet to read. The work for Redis is bounded, however many there are. */
final class Backlogs {

    /** Somewhat more than the finished entries that a stream keeps by default. */
    private static final int STEPS_IN_A_REQUEST = 150;

    private final ConcurrentLruCache<String, Census> censuses = new ConcurrentLruCache<>(4096, key -> new Census());

    /** Starts the counting for one request, whose keys share the bound. */
    Counting begin() {
        return new Counting();
    }

    void forget(String key) {
        censuses.remove(key);
    }

    /** The semaphores hold the steps of counting that one request has left. */
    final class Counting {

        private final Semaphore forNew = new Semaphore(STEPS_IN_A_REQUEST);
        private final Semaphore forKnown = new Semaphore(STEPS_IN_A_REQUEST);

        /** Returns how many entries follow each position, leaving out those that can't be told yet. */
        Map<EntryId, Long> after(Collection<EntryId> positions, KeyView key, KeyState state) {
            Map<EntryId, Long> counts = new HashMap<>();
            NavigableSet<EntryId> farBehind = new TreeSet<>();
            EntryId first = state.first();
            for (EntryId position : Set.copyOf(positions)) {
                if (first == null || first.isAfter(position)) {
                    counts.put(position, state.length());
                    continue;
                }
                KeyView.Count ahead = key.count(position, EntryId.LAST);
                if (ahead.ended()) {
                    counts.put(position, ahead.entries());
                } else {
                    farBehind.add(position);
                }
            }
            if (!farBehind.isEmpty()) {
                counts.putAll(censuses.get(key.name()).after(farBehind, key, state, forNew, forKnown));
            }
            return counts;
        }
    }
}
