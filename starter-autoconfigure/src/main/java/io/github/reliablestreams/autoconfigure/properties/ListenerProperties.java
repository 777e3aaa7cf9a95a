package io.github.reliablestreams.autoconfigure.properties;

import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.config.ListenerSettings.StartFrom;
import io.github.reliablestreams.internal.config.RetrySettings;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties of a listener.
 *
 * @param autoStartup Whether the listener starts with the application.
 * @param concurrency How many handlers run at once on this instance.
 * @param startFrom Where the group starts to read. Applies only when the group is created.
 * @param lease How long an instance may go silent before others take over its messages. At least 1s.
 * @param foreignLease How long another program's consumer may hold a message before it is taken over. At least 1s.
 * @param handlerTimeout How long a handler may run before it is interrupted and the attempt fails.
 * @param shutdownTimeout How long shutdown waits for running handlers.
 * @param idempotencyTtl How long a completed idempotency key is remembered.
 * @param ignoreUnmatched Whether to acknowledge a message whose type no method takes, instead of retrying and then
 *     dead-lettering it.
 * @param maxBatchSize The most messages that a batch listener gets in one call.
 * @param rateLimit How many messages the group may start over all of its instances, such as 50/s. Empty means no limit.
 */
record ListenerProperties(
        @DefaultValue("true") boolean autoStartup,
        @DefaultValue("1") int concurrency,
        @DefaultValue("earliest") StartFrom startFrom,
        @DefaultValue("15s") Duration lease,
        @DefaultValue("5m") Duration foreignLease,
        @DefaultValue("30m") Duration handlerTimeout,
        @DefaultValue("20s") Duration shutdownTimeout,
        @DefaultValue("24h") Duration idempotencyTtl,
        @DefaultValue("false") boolean ignoreUnmatched,
        @DefaultValue("100") int maxBatchSize,
        @Nullable String rateLimit,
        @DefaultValue Retry retry) {

    /** Returns the settings. An attribute that the annotation sets beats the property. */
    ListenerSettings toSettings(@Nullable Integer annotatedConcurrency, boolean annotatedIgnoreUnmatched) {
        return new ListenerSettings(
                autoStartup,
                annotatedConcurrency != null ? annotatedConcurrency : concurrency,
                startFrom,
                lease,
                foreignLease,
                handlerTimeout,
                shutdownTimeout,
                idempotencyTtl,
                annotatedIgnoreUnmatched || ignoreUnmatched,
                maxBatchSize,
                rateLimit == null ? null : SettingsConverters.rate(rateLimit),
                // The binder reads an empty element of a list as null.
                new RetrySettings(
                        retry.maxAttempts,
                        retry.initialDelay,
                        retry.multiplier,
                        retry.maxDelay,
                        retry.nonRetryable.stream().filter(Objects::nonNull).toList(),
                        retry.outageAfter,
                        retry.maxOutage,
                        true));
    }

    /**
     * What happens after a handler fails.
     *
     * @param maxAttempts How many attempts a message gets, the first included, before it is dead-lettered.
     * @param initialDelay Wait before the second attempt.
     * @param multiplier Factor by which each wait exceeds the one before.
     * @param maxDelay Longest wait between two attempts.
     * @param nonRetryable Exception classes that dead-letter a message at once.
     * @param outageAfter How long a listener method has to fail for every message before it is in an outage, in which
     *     failures cost no attempts.
     * @param maxOutage How long an outage may last before failures cost attempts again. 0 means that they always do.
     */
    record Retry(
            @DefaultValue("10") int maxAttempts,
            @DefaultValue("1s") Duration initialDelay,
            @DefaultValue("2") double multiplier,
            @DefaultValue("5m") Duration maxDelay,
            @DefaultValue List<Class<? extends Throwable>> nonRetryable,
            @DefaultValue("1m") Duration outageAfter,
            @DefaultValue("12h") Duration maxOutage) {}
}
