package io.github.reliablestreams.internal.send;

import io.github.reliablestreams.SendException;
import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.StreamFullException;

/** How a send ended, as its timer's tag. */
enum SendOutcome {
    SUCCESS,
    DUPLICATE,
    FULL,
    REJECTED,
    UNCONFIRMED;

    static SendOutcome of(SendException failure) {
        if (failure instanceof SendUnconfirmedException) {
            return UNCONFIRMED;
        }
        return failure instanceof StreamFullException ? FULL : REJECTED;
    }
}
