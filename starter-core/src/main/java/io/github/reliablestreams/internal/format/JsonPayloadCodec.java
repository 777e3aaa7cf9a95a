package io.github.reliablestreams.internal.format;

import io.github.reliablestreams.PayloadCodec;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectReader;

/** Payloads as JSON. */
final class JsonPayloadCodec implements PayloadCodec {

    private final ObjectMapper mapper;
    private final Map<Type, ObjectReader> readers = new ConcurrentHashMap<>();

    JsonPayloadCodec(ObjectMapper mapper) {
        this.mapper = mapper;
    }

    @Override
    public byte[] encode(Object payload) {
        return mapper.writeValueAsBytes(payload);
    }

    @Override
    public @Nullable Object decode(byte[] payload, Type type) {
        ObjectReader reader = readers.get(type);
        if (reader == null) {
            reader = mapper.readerFor(mapper.constructType(type)).withHandler(new NearMisses());
            readers.put(type, reader);
        }
        try {
            return reader.readValue(payload);
        } catch (RuntimeException failure) {
            // Judging a near miss takes the payload's text, and giving it to the reader is too slow to do every time.
            return reader.withAttribute(NearMisses.PAYLOAD, payload).readValue(payload);
        }
    }
}
