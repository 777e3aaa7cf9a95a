package io.github.reliablestreams.internal.format;

import io.github.reliablestreams.PayloadCodec;
import java.lang.reflect.Type;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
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
            reader = mapper.readerFor(mapper.constructType(type));
            readers.put(type, reader);
        }
        try {
            return reader.readValue(payload);
        } catch (JacksonException unfit) {
            throw Reasons.of(unfit);
        }
    }

    /** Returns the simple values of an object's own properties, with null for any other, or nothing if it is no object. */
    Map<String, @Nullable String> properties(byte[] json) {
        Map<String, @Nullable String> properties = new LinkedHashMap<>();
        try (JsonParser parser = mapper.createParser(json)) {
            parser.nextToken();
            while (parser.hasCurrentToken() && parser.streamReadContext().inObject() && parser.nextName() != null) {
                String name = parser.currentName();
                parser.nextToken();
                properties.put(name, parser.getValueAsString());
                parser.skipChildren();
            }
            return properties;
        } catch (JacksonException notJson) {
            return Map.of();
        }
    }
}
