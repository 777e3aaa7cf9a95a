package io.github.reliablestreams.internal.observe;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.micrometer.core.instrument.Clock;
import org.apache.commons.logging.Log;

/** Lets a few lines about single messages through in each period, so that a flood of failures can't flood the log. */
public final class LogBudget {

    private static final int LINES = 20;
    private static final long PERIOD = SECONDS.toNanos(10);

    private final Clock clock;
    private final Log log;
    private final String subject;

    private long periodStart;
    private int used;
    private long leftOut;

    /** {@code subject} says what the lines are about, such as "retries of listener 'orders-billing'". */
    public LogBudget(Clock clock, Log log, String subject) {
        this.clock = clock;
        this.log = log;
        this.subject = subject;
        this.periodStart = clock.monotonicTime();
    }

    /** Tells whether one more line may be logged. */
    public synchronized boolean allows() {
        long now = clock.monotonicTime();
        if (now - periodStart >= PERIOD) {
            if (leftOut > 0) {
                log.warn(leftOut + " more " + subject + " were not logged");
            }
            periodStart = now;
            used = 0;
            leftOut = 0;
        }
        if (used < LINES) {
            used++;
            return true;
        }
        if (leftOut++ == 0) {
            log.warn("Too many " + subject + " to log; the meters still count them all");
        }
        return false;
    }
}
