package io.github.reliablestreams.chaos;

import java.util.Locale;

/**
 * A fault as it happened.
 *
 * @param instance the JVM that it hit, or {@code null} if it hit Redis and so all of them
 * @param end when the consumer was thawed, Redis answered again or the replica was promoted; else the start
 */
record Fault(Kind kind, String instance, long start, long end) {

    enum Kind {
        KILL(0),
        SHORT_FREEZE(1000),
        LONG_FREEZE(2000),
        CUT(1000),
        BLACKHOLE(5000),
        RESTART(1000),
        FAILOVER(2000);

        /** How long after the fault's end an instance may take to notice and to reconnect. */
        private final long aftermath;

        Kind(long aftermath) {
            this.aftermath = aftermath;
        }

        String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    boolean hits(String name) {
        return instance == null || instance.equals(name);
    }

    /** The time by which those that it hit should have Redis again. */
    long over() {
        return end + kind.aftermath;
    }
}
