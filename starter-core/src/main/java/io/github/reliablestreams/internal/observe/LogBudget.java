package io.github.reliablestreams.internal.observe;

import static java.util.concurrent.TimeUnit.SECONDS;

import org.apache.commons.logging.Log;

/** Lets a few lines about single messages through in each period, so that a flood of failures can't flood the log. */
public final class LogBudget {

    private static final int LINES = 20;
    private static final long PERIOD = SECONDS.toNanos(10);

    private final Log log;
    private final String subject;

    private long periodStart = System.nanoTime();
    private int used;
    private long leftOut;

    /** Takes what the lines are about, such as "retries of listener 'orders-billing'". */
    public LogBudget(Log log, String subject) {
        this.log = log;
        this.subject = subject;
    }

    /** Tells whether one more line may be logged. */
    public synchronized boolean allows() {
        long now = System.nanoTime();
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
