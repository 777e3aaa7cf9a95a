package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.redis.Entry;
import java.util.List;

/** A listener's way to one handler. */
public interface Route {

    boolean hasIdempotencyKey();

    /** Decodes and validates an entry for the handler, or throws a {@link Failure}. */
    Decoded decode(String streamKey, Entry entry);

    /** Evaluates the idempotency key, or throws a {@link Failure}. */
    String idempotencyKey(StreamMessage<?> message);

    /** Runs the handler to its end. Only a batch handler is given more than one message. */
    void invoke(List<Decoded> messages, BatchFailures failures) throws Exception;
}
