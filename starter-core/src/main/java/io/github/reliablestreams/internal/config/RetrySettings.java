package io.github.reliablestreams.internal.config;

import java.time.Duration;
import java.util.List;

/** When, and how often, a failed message is tried again. */
public record RetrySettings(
        int maxAttempts,
        Duration initialDelay,
        double multiplier,
        Duration maxDelay,
        List<Class<? extends Throwable>> nonRetryable) {}
