package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.internal.redis.Entry;

/** A listener's way to one handler. */
public interface Route {

    boolean hasIdempotencyKey();

    /** Decodes and validates an entry for the handler, or throws a {@link Failure}. */
    Invocation decode(Entry entry);
}
