package io.github.reliablestreams.internal.durability;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.micrometer.core.instrument.Clock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides how many of one primary's replicas must have a write when {@code wait-for-replicas} is {@code auto}.
 *
 * <p>A replica that vanishes may have just been promoted, and later writes to the old primary would then be lost, even
 * if another replica confirms them. So a write waits for every replica that keeps up, and always for one. One that has
 * vanished is still expected for a while, which is called a hold. After that, only connections from a fresh lookup go on without it.
 */
final class ReplicaQuorum {

    private static final long FRESH = SECONDS.toNanos(1);
    private static final long HOLD = SECONDS.toNanos(5);

    /** Long enough for a census to tell a replica that has vanished from one that is slow. */
    private static final long PATIENCE = SECONDS.toNanos(3);

    private static final long LEFT_BEHIND_FOR = SECONDS.toNanos(60);

    private final Clock clock;
    private final ReentrantLock asking = new ReentrantLock();

    private volatile @Nullable Sighting last;
    private volatile @Nullable Expectation endedHold;
    private @Nullable Long shortSince;
    private @Nullable Expectation keepingUp;

    ReplicaQuorum(Clock clock) {
        this.clock = clock;
    }

    /**
     * Waits briefly for the replicas, and tells whether enough of them have a write.
     *
     * @param openedAt when the connection that wrote was opened
     * @param waitFor waits briefly for a number of replicas, and returns how many have confirmed
     */
    Verdict await(long openedAt, Supplier<ReplicaCensus.Count> census, IntUnaryOperator waitFor) {
        Sighting sighting = refresh(census);
        Expectation hold = sighting.hold();
        boolean held = hold != null && stands(hold);
        if (hold != null && !held && openedAt - hold.until() < 0) {
            endedHold = hold;
            return Verdict.RECONNECT;
        }
        int least = hold != null && held ? hold.replicas() : leastWithoutHold(sighting);
        if (least == 0) {
            return Verdict.REACHED;
        }
        int wanted = Math.max(least, keepingUp(sighting));
        return isEnough(waitFor.applyAsInt(wanted), least, wanted) ? Verdict.REACHED : Verdict.NOT_YET;
    }

    /**
     * Tells whether a connection is from before the last hold ended. Behind one address it may lead to the old primary,
     * whose replicas would be expected of the new primary again and again.
     */
    boolean isOutdated(long openedAt) {
        Expectation hold = endedHold;
        return hold != null && openedAt - hold.until() < 0;
    }

    /** Counts the replicas, unless the last count is fresh. */
    Sighting refresh(Supplier<ReplicaCensus.Count> census) {
        Sighting sighting = last;
        if (sighting != null && clock.monotonicTime() - sighting.at() < FRESH) {
            return sighting;
        }
        // While another thread asks, the last answer will do.
        if (sighting == null) {
            asking.lock();
        } else if (!asking.tryLock()) {
            return sighting;
        }
        try {
            ReplicaCensus.Count count = census.get();
            if (count.allKeepUp()) {
                expectAllAgain();
            }
            sighting = Sighting.after(last, count, clock.monotonicTime());
            last = sighting;
            return sighting;
        } finally {
            asking.unlock();
        }
    }

    private int leastWithoutHold(Sighting sighting) {
        Expectation joining = sighting.joining();
        return joining != null && !stands(joining) ? 0 : Math.min(sighting.online(), 1);
    }

    private synchronized void expectAllAgain() {
        keepingUp = null;
    }

    private synchronized int keepingUp(Sighting sighting) {
        return keepingUp != null && stands(keepingUp)
                ? Math.min(keepingUp.replicas(), sighting.online())
                : sighting.online();
    }

    private synchronized boolean isEnough(int confirmed, int least, int wanted) {
        long now = clock.monotonicTime();
        if (confirmed >= wanted) {
            shortSince = null;

            return true;
        }
        // A shortfall from long ago says nothing of this write.
        if (shortSince == null || now - shortSince > 2 * PATIENCE) {
            shortSince = now;
        }
        if (confirmed < least || now - shortSince < PATIENCE) {
            return false;
        }
        keepingUp = new Expectation(confirmed, now + LEFT_BEHIND_FOR);
        return true;
    }

    private boolean stands(Expectation expectation) {
        return clock.monotonicTime() - expectation.until() < 0;
    }

    enum Verdict {
        REACHED,
        NOT_YET,
        /** A replica is gone and may be the primary by now, so the write must be repeated after a fresh lookup. */
        RECONNECT
    }

    /** A number of replicas to count on until some time. */
    record Expectation(int replicas, long until) {}

    /**
     * What the primary said at one time.
     *
     * @param hold the replicas that there were before some vanished, unless they are back
     * @param joining how long to wait for first replicas that have yet to report a position
     */
    record Sighting(
            long at,
            int online,
            @Nullable Expectation hold,
            @Nullable Expectation joining) {

        static Sighting after(@Nullable Sighting before, ReplicaCensus.Count count, long now) {
            Sighting last = before != null ? before : new Sighting(now, 0, null, null);
            Expectation hold =
                    last.hold() != null && count.online() < last.hold().replicas() ? last.hold() : null;
            if (count.online() < last.online()) {
                hold = new Expectation(last.online(), now + HOLD);
            }
            Expectation joining = last.online() == 0 ? new Expectation(1, now + HOLD) : last.joining();
            return new Sighting(now, count.online(), hold, count.joining() ? joining : null);
        }
    }
}
