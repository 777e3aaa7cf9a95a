package io.github.reliablestreams.internal.redis;

import org.jspecify.annotations.Nullable;

/** An entry to append, with the sender's idempotency key if it has one. */
public record NewEntry(Fields fields, @Nullable IdempotencyKey idempotencyKey) {}
