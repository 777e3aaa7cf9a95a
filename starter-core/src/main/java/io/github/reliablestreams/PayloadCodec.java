package io.github.reliablestreams;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * Turns payloads into the bytes of the payload field, and back. Declare a bean of this type to replace JSON. A
 * {@code String}, a {@code byte[]} and a flat entry never pass through it. Implementations must be thread-safe.
 */
public interface PayloadCodec {

    /** Encodes a payload. An exception rejects the send. */
    byte[] encode(Object payload);

    /** Decodes a payload to a listener's parameter type. An exception or {@code null} dead-letters the message. */
    @Nullable
    Object decode(byte[] payload, Type type);
}
