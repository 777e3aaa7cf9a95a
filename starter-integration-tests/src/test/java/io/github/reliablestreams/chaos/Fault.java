package io.github.reliablestreams.chaos;

import java.util.Locale;
import java.util.Objects;

/**
 * A fault as it happened.
 *
 * @param instance the JVM that it hit, or {@code null} for a rolling restart, and if it hit a server and so all of them
 * @param end when the consumer was thawed, the server answered or had room again, the replica was promoted or the last
 *     new consumer was at work; else the start
 * @param rejoined when the old primary of a failover was a replica with a full copy; else the end
 */
record Fault(Kind kind, String instance, long start, long end, long rejoined) {

    /** How long a write may wait for a replica that has vanished, or that is loading its first copy. */
    static final long REPLICA_WAIT_MILLIS = 5000;

    enum Kind {
        KILL(0),
        SHORT_FREEZE(1000),
        LONG_FREEZE(2000),
        CUT(1000),
        BLACKHOLE(5000),
        ROLLING_RESTART(0),
        RESTART(1000),
        FAILOVER(2000),
        FULL_SERVER(0),
        DATABASE_CUT(2000),
        DATABASE_RESTART(2000);

        /** How long after the fault's end an instance may take to notice and to reconnect. */
        private final long aftermath;

        Kind(long aftermath) {
            this.aftermath = aftermath;
        }

        boolean breaksRedisConnections() {
            return this == CUT || this == BLACKHOLE || this == RESTART || this == FAILOVER;
        }

        boolean breaksDatabaseConnections() {
            return this == DATABASE_CUT || this == DATABASE_RESTART;
        }

        String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    Fault(Kind kind, String instance, long start, long end) {
        this(kind, instance, start, end, end);
    }

    static String describe(Kind kind, String instance) {
        String all = kind == Kind.ROLLING_RESTART ? "the consumers" : "Redis";
        return kind.label() + " of " + Objects.requireNonNullElse(instance, all);
    }

    boolean hits(String name) {
        return instance == null || instance.equals(name);
    }

    /** The time by which those that it hit should have Redis again. */
    long over() {
        return end + kind.aftermath;
    }

    /** After a failover, sends also wait for the replica that has vanished, and again as it returns. */
    long overForSends() {
        return kind == Kind.FAILOVER ? Math.max(end + REPLICA_WAIT_MILLIS, rejoined + kind.aftermath) : over();
    }
}
