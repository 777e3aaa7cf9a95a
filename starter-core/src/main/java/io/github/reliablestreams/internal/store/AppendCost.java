package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.entry.NewEntry;
import java.util.List;

/** Estimates how long Redis takes to append entries in one script, during which it serves no one else. */
final class AppendCost {

    /** Costs are counted in bytes to copy. This many take a few milliseconds. */
    private static final long MOST = 1_000_000;

    /** An entry's own command takes as long as copying this many bytes. */
    private static final int PLAIN = 750;

    private static final int EXTRA_FOR_AN_IDEMPOTENCY_KEY = 2 * PLAIN;
    private static final int EXTRA_FOR_A_DELAY = 2 * PLAIN;
    private static final int EXTRA_FOR_A_SCHEDULE_ID = 4 * PLAIN;

    private AppendCost() {}

    /** Returns how many of some entries, from the first on, one script may append. One entry always fits. */
    static int fitting(List<NewEntry> entries) {
        int count = 0;
        long cost = 0;
        for (NewEntry entry : entries) {
            cost += of(entry);
            if (cost > MOST && count > 0) {
                break;
            }
            count++;
        }
        return count;
    }

    private static long of(NewEntry entry) {
        return entry.fields().size()
                + PLAIN
                + (entry.idempotencyKey() == null ? 0 : EXTRA_FOR_AN_IDEMPOTENCY_KEY)
                + (entry.due() == null ? 0 : EXTRA_FOR_A_DELAY)
                + (entry.scheduleId() == null ? 0 : EXTRA_FOR_A_SCHEDULE_ID);
    }
}
