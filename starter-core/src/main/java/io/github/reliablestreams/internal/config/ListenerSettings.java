package io.github.reliablestreams.internal.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One listener's settings. */
public record ListenerSettings(
        boolean autoStartup,
        int concurrency,
        StartFrom startFrom,
        Duration lease,
        Duration foreignLease,
        Duration handlerTimeout,
        Duration shutdownTimeout,
        Duration idempotencyTtl,
        boolean ignoreUnmatched,
        int maxBatchSize,
        @Nullable RateLimit rateLimit,
        RetrySettings retry) {

    public enum StartFrom {
        /** A new group gets every entry that is in the stream. */
        EARLIEST,
        /** A new group gets only what is sent after it was created. */
        LATEST
    }
}
