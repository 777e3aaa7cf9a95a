package io.github.reliablestreams.internal.delivery;

import org.jspecify.annotations.Nullable;

/** Why a delivery failed. Thrown while decoding, it carries its kind to the dead letter. */
public final class Failure extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** The names are also the values of a dead letter's {@code error_kind}. */
    public enum Kind {
        HANDLER(true),
        TIMEOUT(true),
        UNMATCHED(true),
        NON_RETRYABLE(false),
        DECODING(false),
        VALIDATION(false),
        IDEMPOTENCY_KEY(false),
        TOO_LARGE(false),
        CRASH(false);

        private final boolean retryable;

        Kind(boolean retryable) {
            this.retryable = retryable;
        }

        boolean isRetryable() {
            return retryable;
        }
    }

    private final Kind kind;

    public Failure(Kind kind, String reason, @Nullable Throwable cause) {
        super(reason, cause, false, false);
        this.kind = kind;
    }

    Kind kind() {
        return kind;
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
