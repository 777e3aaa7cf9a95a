package io.github.reliablestreams;

/** Thrown by a handler, directly or as a cause, to dead-letter a message that no further attempt could handle. */
public class NonRetryableException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** Takes the reason, which the dead letter keeps. */
    public NonRetryableException(String message) {
        super(message);
    }

    /** Takes the reason and its cause, which the dead letter keeps. */
    public NonRetryableException(String message, Throwable cause) {
        super(message, cause);
    }
}
