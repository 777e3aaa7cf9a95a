package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.StreamMessage;

/**
 * A message that is ready for its handler.
 *
 * @param arguments what the handler gets for it, in a form that only its route reads
 */
public record Decoded(StreamMessage<Object> message, Object arguments) {}
