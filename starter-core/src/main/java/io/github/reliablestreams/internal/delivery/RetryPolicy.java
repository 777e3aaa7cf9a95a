package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.internal.config.RetrySettings;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Decides whether a failed delivery is tried again, and when. */
final class RetryPolicy {

    private static final double JITTER = 0.2;

    /** Chains of causes can be circular. */
    private static final int MOST_CAUSES = 50;

    private final RetrySettings settings;

    RetryPolicy(RetrySettings settings) {
        this.settings = settings;
    }

    Result resultOf(Throwable thrown, int attempt) {
        Failure failure = thrown instanceof Failure known
                ? known
                : new Failure(
                        isNonRetryable(thrown) ? Failure.Kind.NON_RETRYABLE : Failure.Kind.HANDLER,
                        describe(thrown),
                        thrown);
        boolean again = failure.kind().isRetryable() && attempt < settings.maxAttempts();
        return again
                ? new Result(Outcome.RETRY, failure, delayMillis(attempt))
                : new Result(Outcome.DEAD_LETTER, failure, 0);
    }

    /**
     * Returns the result for a message of a call that failed as a whole. Nothing says which message of a batch was at
     * fault, so each gets another attempt, alone, whatever was thrown and however few attempts are allowed.
     */
    Result resultOfCall(Throwable thrown, int attempt, int messages) {
        Result alone = resultOf(thrown, attempt);
        return messages == 1 ? alone : new Result(Outcome.RETRY, alone.failure(), delayMillis(attempt));
    }

    /** Returns the pause after a failed attempt. The jitter keeps messages that failed together from returning so. */
    private long delayMillis(int attempt) {
        double longest = (double) settings.maxDelay().toMillis();
        double growth = Math.min(Math.pow(settings.multiplier(), attempt - 1.0), longest);
        double delay = Math.min(settings.initialDelay().toMillis() * growth, longest);
        double least = delay * (1 - JITTER);
        double most = Math.min(delay * (1 + JITTER), longest);
        return Math.round(least + (most - least) * ThreadLocalRandom.current().nextDouble());
    }

    private boolean isNonRetryable(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MOST_CAUSES)
                .anyMatch(cause -> cause instanceof NonRetryableException
                        || settings.nonRetryable().stream().anyMatch(type -> type.isInstance(cause)));
    }

    /** An exception's own methods are the application's code, and can throw too. */
    static String describe(Throwable thrown) {
        try {
            return thrown.toString();
        } catch (RuntimeException broken) {
            return thrown.getClass().getName();
        }
    }
}
