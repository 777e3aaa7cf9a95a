package io.github.reliablestreams.chaos;

import java.util.Locale;
import java.util.Objects;

/**
 * A fault as it happened.
 *
 * @param instance the JVM that it hit, or {@code null} for a rolling restart, and if it hit Redis and so all of them
 * @param end when the consumer was thawed, Redis answered again, the replica was promoted or the last new
 *     consumer was at work; else the start
 */
record Fault(Kind kind, String instance, long start, long end) {

    enum Kind {
        KILL(0),
        SHORT_FREEZE(1000),
        LONG_FREEZE(2000),
        CUT(1000),
        BLACKHOLE(5000),
        ROLLING_RESTART(0),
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
}
