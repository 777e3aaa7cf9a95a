package io.github.reliablestreams.internal.entry;

import org.jspecify.annotations.Nullable;

/** An idempotency key, which holds within one message type. */
public record IdempotencyKey(@Nullable String type, String value) {}
