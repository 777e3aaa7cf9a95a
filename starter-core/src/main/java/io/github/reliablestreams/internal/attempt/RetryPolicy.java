package io.github.reliablestreams.internal.attempt;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.RetryAfterException;
import io.github.reliablestreams.internal.config.RetrySettings;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Failure;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.observe.ExceptionSnapshot;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a failed delivery is tried again, and when.
 *
 * @param givesUp false for a dead-letter listener. A letter of a letter would outlive the first one's replay.
 */
record RetryPolicy(RetrySettings settings, boolean givesUp, Predicate<Delivery> isInOutage) {

    private static final double JITTER = 0.2;

    private static final Duration LONGEST_CHOSEN_DELAY = Duration.ofDays(36_500);

    private static final long LEAST_MILLIS_AFTER_LAST_ATTEMPT = 60_000;

    Outcome outcomeOf(Throwable thrown, Delivery delivery) {
        Failure failure =
                thrown instanceof Failure known ? known : new Failure(kindOf(thrown), ExceptionSnapshot.of(thrown));
        if (failure.kind().isRetryable() && isInOutage.test(delivery)) {
            OptionalLong chosen = chosenMillis(thrown);
            return chosen.isPresent()
                    ? new Outcome(Outcome.Kind.SHELVED, failure, chosen.getAsLong())
                    : Outcome.shelvedUntilOutageEnds(failure);
        }
        if (failure.kind().isRetryable() && delivery.entry().attempt() < settings.maxAttempts()) {
            return new Outcome(Outcome.Kind.RETRY, failure, delayMillis(thrown, delivery));
        }
        if (givesUp) {
            return new Outcome(Outcome.Kind.DEAD_LETTER, failure, 0);
        }
        long longest = chosenMillis(thrown).orElse(settings.maxDelay().toMillis());
        return new Outcome(Outcome.Kind.RETRY, failure, Math.max(longest, LEAST_MILLIS_AFTER_LAST_ATTEMPT));
    }

    /**
     * Returns the outcome for a message of a call that failed as a whole. Nothing says which message of a batch was at
     * fault, so each gets another attempt, alone, whatever was thrown and however few attempts are allowed.
     */
    Outcome outcomeOfCall(Throwable thrown, List<Delivery> deliveries) {
        Outcome alone = outcomeOf(thrown, deliveries.get(0));
        return deliveries.size() == 1 || alone.kind() != Outcome.Kind.DEAD_LETTER
                ? alone
                : new Outcome(Outcome.Kind.RETRY, alone.failure(), delayMillis(thrown, deliveries.get(0)));
    }

    /** Returns the pause after a failed attempt. The jitter keeps messages that failed together from returning so. */
    private long delayMillis(Throwable thrown, Delivery delivery) {
        double delay = settings.delayMillis(delivery.entry().attempt());
        double least = delay * (1 - JITTER);
        double most =
                Math.min(delay * (1 + JITTER), (double) settings.maxDelay().toMillis());
        return chosenMillis(thrown)
                .orElse(Math.round(
                        least + (most - least) * ThreadLocalRandom.current().nextDouble()));
    }

    /** A subclass can override {@code delay}. If that gives no usable time, the usual backoff applies. */
    private OptionalLong chosenMillis(Throwable thrown) {
        try {
            Duration delay = instruction(thrown) instanceof RetryAfterException chosen ? chosen.delay() : null;
            // The server's clock is read in whole milliseconds, and the retry must not be early.
            return settings.waits() && delay != null && delay.compareTo(LONGEST_CHOSEN_DELAY) <= 0
                    ? OptionalLong.of((delay.isNegative() ? 0 : delay.toMillis()) + 2)
                    : OptionalLong.empty();
        } catch (Throwable broken) {
            return OptionalLong.empty();
        }
    }

    private Failure.Kind kindOf(Throwable thrown) {
        Throwable instruction = instruction(thrown);
        return instruction == null || instruction instanceof RetryAfterException
                ? Failure.Kind.HANDLER
                : Failure.Kind.NON_RETRYABLE;
    }

    /** Returns the outermost cause that says whether or when to retry. */
    private @Nullable Throwable instruction(Throwable thrown) {
        return ExceptionSnapshot.chainOf(thrown).stream()
                .filter(cause -> cause instanceof RetryAfterException
                        || cause instanceof NonRetryableException
                        || settings.nonRetryable().stream().anyMatch(type -> type.isInstance(cause)))
                .findFirst()
                .orElse(null);
    }
}
