package io.github.reliablestreams.internal.durability;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.ConnectionPool;
import io.github.reliablestreams.internal.client.Node;
import io.github.reliablestreams.internal.client.RedisFailure;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Decides how many of one primary's replicas must have a write when {@code wait-for-replicas} is {@code auto}.
 *
 * <p>A replica that vanishes may have just been promoted, and later writes to the old primary would then be lost, even
 * if another replica confirms them. So a write waits for every replica that keeps up, and always for one. One that has
 * vanished is still expected for a while, and after that only connections from a fresh lookup go on without it.
 */
final class ReplicaQuorum {

    private static final long FRESH = SECONDS.toNanos(1);
    private static final long HOLD = SECONDS.toNanos(5);

    /** Long enough for a census to tell a replica that has vanished from one that is slow. */
    private static final long PATIENCE = SECONDS.toNanos(3);

    private static final long LEFT_BEHIND_FOR = SECONDS.toNanos(60);

    private final Node primary;
    private final ReplicaCensus census;
    private final ReentrantLock asking = new ReentrantLock();

    private volatile @Nullable Sighting last;
    private volatile @Nullable Expectation endedHold;
    private @Nullable Long shortSince;
    private @Nullable Expectation keepingUp;

    ReplicaQuorum(ConnectionPool pool, Node primary) {
        this.primary = primary;
        this.census = new ReplicaCensus(pool, primary);
    }

    /** Takes a function that waits briefly for a number of replicas, and returns how many have confirmed. */
    boolean isReached(Connection writer, IntUnaryOperator waitFor) {
        Sighting sighting = refresh(writer);
        int least = least(sighting, writer);
        if (least == 0) {
            return true;
        }
        int wanted = Math.max(least, keepingUp(sighting));
        return isEnough(waitFor.applyAsInt(wanted), least, wanted);
    }

    /**
     * Counts the replicas between writes. Behind one address, a connection from before a hold ended may lead to the old
     * primary, whose replicas would be expected of the new one again and again.
     */
    void observe(Connection connection) {
        Expectation hold = endedHold;
        if (hold != null && connection.openedAt() - hold.until() < 0) {
            connection.close();
        } else {
            refresh(connection);
        }
    }

    private Sighting refresh(Connection connection) {
        Sighting sighting = last;
        if (sighting != null && System.nanoTime() - sighting.at() < FRESH) {
            return sighting;
        }
        // While another thread asks, the last answer will do.
        if (sighting == null) {
            asking.lock();
        } else if (!asking.tryLock()) {
            return sighting;
        }
        try {
            ReplicaCensus.Count count = census.take(connection);
            if (count.allKeepUp()) {
                expectAllAgain();
            }
            sighting = Sighting.after(last, count);
            last = sighting;
            return sighting;
        } finally {
            asking.unlock();
        }
    }

    private int least(Sighting sighting, Connection writer) {
        Expectation hold = sighting.hold();
        if (hold != null && hold.stands()) {
            return hold.replicas();
        }
        if (hold != null && writer.openedAt() - hold.until() < 0) {
            endedHold = hold;
            writer.condemn();
            throw new RedisFailure(
                    RedisFailure.Kind.UNCONFIRMED,
                    "Redis at " + primary + " lost a replica, which may be the primary by now",
                    null);
        }
        Expectation joining = sighting.joining();
        return joining != null && !joining.stands() ? 0 : Math.min(sighting.online(), 1);
    }

    private synchronized void expectAllAgain() {
        keepingUp = null;
    }

    private synchronized int keepingUp(Sighting sighting) {
        return keepingUp != null && keepingUp.stands()
                ? Math.min(keepingUp.replicas(), sighting.online())
                : sighting.online();
    }

    private synchronized boolean isEnough(int confirmed, int least, int wanted) {
        long now = System.nanoTime();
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

    /** A number of replicas to count on until some time. */
    record Expectation(int replicas, long until) {

        boolean stands() {
            return System.nanoTime() - until < 0;
        }
    }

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

        static Sighting after(@Nullable Sighting before, ReplicaCensus.Count count) {
            long now = System.nanoTime();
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
