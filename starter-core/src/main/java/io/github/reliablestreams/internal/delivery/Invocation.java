package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.StreamMessage;

/** A decoded message, ready for its handler. */
public interface Invocation {

    StreamMessage<?> message();

    /** Evaluates the route's idempotency key, or throws a {@link Failure}. */
    String idempotencyKey();

    /** Runs the handler to its end. */
    void run() throws Exception;
}
