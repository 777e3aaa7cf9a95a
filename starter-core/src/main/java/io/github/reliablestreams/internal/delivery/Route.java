package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.entry.Entry;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** A listener's way to one handler. */
public interface Route {

    boolean hasIdempotencyKey();

    /** Tells whether the handler is declared not to block, as by returning a {@code Mono}. */
    default boolean isReactive() {
        return false;
    }

    /**
     * Decodes and validates an entry for the handler, or throws a {@link Failure}. Returns null for a dead letter that is
     * to be skipped, since its message is of no use to any method.
     */
    @Nullable
    Decoded decode(String streamKey, Entry entry);

    /** Evaluates the idempotency key, or throws a {@link Failure}. */
    String idempotencyKey(StreamMessage<?> message);

    /** Calls the handler, and returns the stage that ends its work if it is asynchronous. */
    @Nullable
    CompletionStage<?> invoke(Call call) throws Exception;
}
