package io.github.reliablestreams;

import org.jspecify.annotations.Nullable;

/** A send failed. The subclass says whether the message may be stored all the same. */
public abstract sealed class SendException extends RuntimeException
        permits SendRejectedException, SendUnconfirmedException {

    private static final long serialVersionUID = 1L;

    SendException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
