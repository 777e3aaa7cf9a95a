package io.github.reliablestreams.internal.feed;

import io.github.reliablestreams.internal.task.Loop;
import io.micrometer.core.instrument.Clock;

/** Knows when it is worth asking Redis for parked entries. It may err toward asking early, never late. */
final class NextDue {

    private final Clock clock;
    private boolean any;
    private long at;

    NextDue(Clock clock) {
        this.clock = clock;
    }

    synchronized void noLaterThan(long nanosFromNow) {
        if (nanosFromNow < nanosLeft()) {
            at = clock.monotonicTime() + nanosFromNow;
            any = true;
        }
    }

    /** Called before a claim, whose reply says when the next entry is due. */
    synchronized void reset() {
        any = false;
    }

    /** Returns 0 if an entry is due, and {@link Loop#IDLE} if none will be. */
    synchronized long nanosLeft() {
        return any ? Math.max(at - clock.monotonicTime(), 0) : Loop.IDLE;
    }
}
