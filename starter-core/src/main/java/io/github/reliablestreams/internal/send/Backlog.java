package io.github.reliablestreams.internal.send;

import io.github.reliablestreams.internal.entry.NewEntry;
import io.github.reliablestreams.internal.store.StreamStore;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Applies {@code max-backlog} to one partition. Messages with a schedule id wait in the first partition, and their
 * transfer is never refused. So the first partition takes no new schedule ids while any other is full.
 */
final class Backlog {

    private final StreamStore store;
    private final Trimmer trimmer;
    private final DelayTimer delays;

    private volatile @Nullable String whyAnotherIsFull;

    Backlog(StreamStore store, Trimmer trimmer, DelayTimer delays) {
        this.store = store;
        this.trimmer = trimmer;
        this.delays = delays;
    }

    /** Makes room for entries that the partition has refused, or returns why there is none. */
    Optional<String> relieve(List<NewEntry> refused) {
        return trimmer.relieveBacklog(delays.releaseDue())
                .or(() -> Optional.ofNullable(whyAnotherIsFull)
                        .filter(reason -> refused.stream().allMatch(entry -> entry.scheduleId() != null)));
    }

    /** Takes why another partition is full, or null if none is. */
    void noteFullPartition(@Nullable String reason) {
        whyAnotherIsFull = reason;
        store.refuseNewScheduleIds(reason != null);
    }

    boolean refusesNewScheduleIds() {
        return whyAnotherIsFull != null;
    }
}
