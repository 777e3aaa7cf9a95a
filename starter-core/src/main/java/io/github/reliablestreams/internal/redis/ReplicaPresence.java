package io.github.reliablestreams.internal.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Whether one primary has a replica to wait for. A replica that vanishes may have just been promoted, and writes to the
 * old primary would then be lost. So it is still expected for a while, and after that only connections from a fresh
 * lookup go on without it.
 */
final class ReplicaPresence {

    private static final long FRESH = SECONDS.toNanos(1);
    private static final long HOLD = SECONDS.toNanos(5);
    private static final long PROBE_MILLIS = 500;
    private static final Pattern REPLICA_LINE = Pattern.compile("slave\\d+");

    private final Redis redis;
    private final Node primary;
    private final ReentrantLock asking = new ReentrantLock();

    private volatile @Nullable Sighting last;
    private @Nullable Probe probe;

    ReplicaPresence(Redis redis, Node primary) {
        this.redis = redis;
        this.primary = primary;
    }

    boolean expectsReplica(Connection writer) {
        Sighting sighting = refresh(writer);
        Long holdEnd = sighting.holdEnd();
        if (sighting.present() || holdEnd == null) {
            return sighting.present();
        }
        if (System.nanoTime() - holdEnd < 0) {
            return true;
        }
        if (writer.openedAt() - holdEnd < 0) {
            writer.condemn();
            throw new RedisFailure(
                    RedisFailure.Kind.UNCONFIRMED,
                    "Redis at " + primary + " lost its replica, which may be the primary by now",
                    null);
        }
        return false;
    }

    Sighting refresh(Connection connection) {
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
            Sighting before = last;
            sighting = Sighting.after(before, look(connection, before));
            last = sighting;
            return sighting;
        } finally {
            asking.unlock();
        }
    }

    private Replica look(Connection connection, @Nullable Sighting before) {
        Map<String, String> info = ServerInfo.section(connection, "replication");
        if (info.isEmpty()) {
            return probe(before) ? Replica.PRESENT : Replica.NONE;
        }
        // Behind one address, an old connection may lead to a demoted server, which can't speak for its successor.
        if ("slave".equals(info.get("role"))) {
            connection.condemn();
            throw new RedisFailure(RedisFailure.Kind.UNAVAILABLE, "Redis at " + primary + " is a replica", null);
        }
        List<String> online = info.entrySet().stream()
                .filter(line -> REPLICA_LINE.matcher(line.getKey()).matches())
                .map(Map.Entry::getValue)
                .filter(replica -> replica.contains("state=online"))
                .toList();
        if (online.isEmpty()) {
            return Replica.NONE;
        }
        boolean joining = online.stream().allMatch(replica -> replica.contains("offset=0,"))
                && !"0".equals(info.get("master_repl_offset"))
                && (before == null || !before.present());
        return joining ? Replica.JOINING : Replica.PRESENT;
    }

    /** Without {@code INFO}, a {@code WAIT} on a spare connection tells. It is slow to say no, so it runs ahead. */
    private boolean probe(@Nullable Sighting before) {
        if (probe != null && !probe.call().isDone() && System.nanoTime() - probe.startedAt() < HOLD) {
            return before != null && before.present();
        }
        Probe finished = probe != null ? probe : startProbe();
        probe = null;
        boolean present;
        try {
            present = finished.call().await().number() >= 1;
        } finally {
            redis.pool().giveBack(finished.connection());
        }
        probe = startProbe();
        return present;
    }

    private Probe startProbe() {
        Connection spare = redis.pool().borrow(primary);
        Request request = new Request("WAIT").add(1).add(PROBE_MILLIS).allow(PROBE_MILLIS);
        return new Probe(spare, spare.send(request, Reply.output()), System.nanoTime());
    }

    private record Probe(Connection connection, Connection.Call<Reply> call, long startedAt) {}

    enum Replica {
        NONE,
        /** Online, but yet to report a position: it will within a second, unless it is loading a large first copy. */
        JOINING,
        PRESENT
    }

    /**
     * What the primary said at one time.
     *
     * @param holdEnd until when a replica that has vanished or is joining is, or was, expected
     */
    record Sighting(long at, Replica replica, @Nullable Long holdEnd) {

        static Sighting after(@Nullable Sighting before, Replica replica) {
            long now = System.nanoTime();
            if (before != null && replica == before.replica()) {
                return new Sighting(now, replica, before.holdEnd());
            }
            boolean settled = replica == Replica.PRESENT || (before == null && replica == Replica.NONE);
            return new Sighting(now, replica, settled ? null : Long.valueOf(now + HOLD));
        }

        boolean present() {
            return replica == Replica.PRESENT;
        }
    }
}
