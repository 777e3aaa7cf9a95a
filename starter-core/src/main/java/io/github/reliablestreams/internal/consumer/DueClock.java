package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.store.ParkedEntries;

/** Knows when it is worth asking Redis for parked entries. It may err toward asking early, never late. */
final class DueClock {

    private final Runnable onEarlier;

    private boolean anyDue;
    private long dueAt;
    private volatile boolean suspects;

    DueClock(Runnable onEarlier) {
        this.onEarlier = onEarlier;
    }

    void update(ParkedEntries schedule) {
        suspects = schedule.suspects() > 0;
        if (schedule.dueInMillis() >= 0) {
            dueIn(schedule.dueInMillis());
        }
    }

    synchronized void dueIn(long millis) {
        long at = System.nanoTime() + MILLISECONDS.toNanos(millis);
        if (!anyDue || at - dueAt < 0) {
            dueAt = at;
            anyDue = true;
            onEarlier.run();
        }
    }

    /** Called before a claim, whose reply sets the clock anew. */
    synchronized void reset() {
        anyDue = false;
    }

    /** Returns 0 if an entry is due, and {@link Long#MAX_VALUE} if none will be. */
    synchronized long millisUntilDue() {
        return anyDue ? millisUntil(dueAt) : Long.MAX_VALUE;
    }

    /** Rounds up, and returns 0 once the time has come. */
    static long millisUntil(long nanoTime) {
        long nanos = nanoTime - System.nanoTime();
        return nanos <= 0 ? 0 : NANOSECONDS.toMillis(nanos) + 1;
    }

    boolean hasSuspects() {
        return suspects;
    }
}
