package io.github.reliablestreams.internal.config;

import java.time.Duration;
import java.util.List;

/**
 * When, and how often, a failed message is tried again.
 *
 * @param waits false if each retry is due at once, even one whose handler chose a time
 */
public record RetrySettings(
        int maxAttempts,
        Duration initialDelay,
        double multiplier,
        Duration maxDelay,
        List<Class<? extends Throwable>> nonRetryable,
        boolean waits) {

    public RetrySettings(
            int maxAttempts,
            Duration initialDelay,
            double multiplier,
            Duration maxDelay,
            List<Class<? extends Throwable>> nonRetryable) {
        this(maxAttempts, initialDelay, multiplier, maxDelay, nonRetryable, true);
    }
}
