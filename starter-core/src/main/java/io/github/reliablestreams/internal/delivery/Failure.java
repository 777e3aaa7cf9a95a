package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.internal.observe.ExceptionSnapshot;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Why a delivery failed. Thrown while decoding, it carries its kind to the dead letter. */
public final class Failure extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private static final int REASON_CHARACTERS = 1000;
    private static final int TRACE_CHARACTERS = 8000;
    private static final int FRAMES_PER_CAUSE = 15;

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

        public boolean isRetryable() {
            return retryable;
        }

        public String storedName() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Kind kind;
    private final transient @Nullable ExceptionSnapshot snapshot;

    public Failure(Kind kind, String reason, @Nullable Throwable cause) {
        this(kind, cause == null ? null : ExceptionSnapshot.of(cause), reason);
    }

    public Failure(Kind kind, ExceptionSnapshot cause) {
        this(kind, cause, cause.description());
    }

    private Failure(Kind kind, @Nullable ExceptionSnapshot cause, String reason) {
        super(bounded(reason, REASON_CHARACTERS), cause == null ? null : cause.printable(), false, false);
        this.kind = kind;
        this.snapshot = cause;
    }

    /** Returns what the application's code threw, given the exception that wraps it. It throws an {@link Error}. */
    public static Exception causeOf(Exception wrapper) {
        if (wrapper.getCause() instanceof Error error) {
            throw error;
        }
        return wrapper.getCause() instanceof Exception cause ? cause : wrapper;
    }

    /** Returns the exception behind this failure, if there is one. */
    public @Nullable ExceptionSnapshot snapshot() {
        return snapshot;
    }

    public Kind kind() {
        return kind;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }

    /** Returns the kind as it is stored. */
    public String kindName() {
        return kind.storedName();
    }

    /** Returns the kind and the reason, as they are stored for a message that waits for its retry. */
    public String summary() {
        return kindName() + " " + reason();
    }

    /** Returns the top of each cause's stack, since a bound on the whole would cut off the root cause. */
    public String trace() {
        StringBuilder trace = new StringBuilder();
        Throwable thrown = snapshot == null ? null : snapshot.copy();
        for (Throwable cause = thrown; cause != null && trace.length() < TRACE_CHARACTERS; cause = cause.getCause()) {
            trace.append(trace.isEmpty() ? "" : "Caused by: ")
                    .append(bounded(cause.toString(), REASON_CHARACTERS))
                    .append('\n');
            Arrays.stream(cause.getStackTrace())
                    .limit(FRAMES_PER_CAUSE)
                    .forEach(frame -> trace.append("\tat ").append(frame).append('\n'));
        }
        return bounded(trace.toString(), TRACE_CHARACTERS);
    }

    private static String bounded(String text, int characters) {
        return text.length() <= characters ? text : text.substring(0, characters);
    }
}
