package io.github.reliablestreams;

/** The stream has reached {@code max-backlog}, or Redis its memory limit. Sends work again as listeners catch up. */
public final class StreamFullException extends SendRejectedException {

    private static final long serialVersionUID = 1L;

    /** Takes the reason. */
    public StreamFullException(String message) {
        super(message, null);
    }
}
