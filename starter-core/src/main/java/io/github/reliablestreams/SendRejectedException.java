package io.github.reliablestreams;

import org.jspecify.annotations.Nullable;

/** The message is surely not stored, so sending it again can't create a duplicate. */
public sealed class SendRejectedException extends SendException permits StreamFullException {

    private static final long serialVersionUID = 1L;

    /** Takes the reason and, if there is one, its cause. */
    public SendRejectedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
