package io.github.reliablestreams.internal.entry;

import org.jspecify.annotations.Nullable;

/** An entry to append, with the sender's idempotency key and its due time if it has those. */
public record NewEntry(
        Fields fields,
        @Nullable IdempotencyKey idempotencyKey,
        @Nullable Due due) {

    /**
     * When a delayed entry is appended, by the server's clock.
     *
     * @param millis since the epoch or, if relative, since the server stored it
     */
    public record Due(long millis, boolean relative) {}
}
