package io.github.reliablestreams;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A received message.
 *
 * @param payload the decoded payload
 * @param id the entry's id, the same on every attempt
 * @param stream the Redis key that it came from: the stream's name or, as ids repeat across partitions, the partition's
 * @param key the sender's {@link OutgoingMessage#key(String) key}
 * @param type the message type
 * @param idempotencyKey the sender's {@link OutgoingMessage#idempotencyKey(String) idempotency key}
 * @param headers the entry's other fields
 * @param attempt 1 for the first run, and one more after each failed run
 * @param <T> the payload's type
 */
public record StreamMessage<T>(
        T payload,
        String id,
        String stream,
        @Nullable String key,
        @Nullable String type,
        @Nullable String idempotencyKey,
        Map<String, String> headers,
        int attempt) {}
