package io.github.reliablestreams;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Turns payloads into the bytes of the payload field, and back. Declare a bean of this type to replace JSON, for
 * all types or for {@linkplain #supports some}. A {@code String}, a {@code byte[]} and a flat entry never pass through
 * it. Implementations must be thread-safe.
 */
public interface PayloadCodec {

    /**
     * Tells whether this codec takes a class: that of a payload that is being sent, or that of a listener's parameter.
     * Codecs are asked in {@code @Order}, one that takes {@code Object} is asked last, and JSON serves the rest.
     */
    default boolean supports(Class<?> type) {
        return true;
    }

    /** Encodes a payload. An exception rejects the send. */
    byte[] encode(Object payload);

    /** Decodes a payload to a listener's parameter type. An exception or {@code null} dead-letters the message. */
    @Nullable
    Object decode(byte[] payload, Type type);
}
