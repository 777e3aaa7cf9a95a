package io.github.reliablestreams;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Thrown by a handler, directly or as a cause, to choose when its message is tried next, as after an HTTP 429. The run
 * counts as a failed attempt, so the message is dead-lettered if that was its last.
 */
public class RetryAfterException extends RuntimeException {

    private static final long serialVersionUID = 1L;
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private final Duration delay;

    /** Takes the time until the next attempt, which replaces the backoff and may exceed {@code retry.max-delay}. */
    public RetryAfterException(Duration delay) {
        this(delay, null);
    }

    /** Takes the time until the next attempt, and the reason for it. A negative time means at once. */
    public RetryAfterException(Duration delay, @Nullable Throwable cause) {
        super("Retry after " + delay, cause);
        Assert.isTrue(delay.compareTo(LONGEST) <= 0, () -> "A retry can't wait " + delay + "; 100 years is the most");
        this.delay = delay.isNegative() ? Duration.ZERO : delay;
    }

    /** Returns the time until the next attempt. */
    public Duration delay() {
        return delay;
    }
}
