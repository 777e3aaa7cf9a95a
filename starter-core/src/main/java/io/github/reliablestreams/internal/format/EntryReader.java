package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.redis.Entry;
import io.github.reliablestreams.internal.redis.Fields;
import java.lang.reflect.Type;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Turns one stream's entries into messages, whoever wrote them. */
public final class EntryReader {

    /** The payload type of a listener that doesn't read it: text, or a flat entry's fields. It never fails to decode. */
    public static final Type UNREAD = Void.class;

    private final FieldNames names;
    private final PayloadCodec codec;
    private final FlatFormat flat;

    EntryReader(StreamSettings settings, PayloadCodec codec, FlatFormat flat) {

        this.names = new FieldNames(settings);
        this.codec = codec;
        this.flat = flat;
    }

    public @Nullable String type(Fields fields) {
        return text(fields.get(names.type));
    }

    public StreamMessage<Object> read(String streamKey, Entry entry, Type payloadType) {
        Fields fields = entry.fields();
        return new StreamMessage<>(
                payload(fields, payloadType),
                entry.id(),
                streamKey,
                text(fields.get(Fields.KEY)),
                type(fields),
                text(fields.get(Fields.IDEMPOTENCY_KEY)),
                headers(fields),
                entry.attempt());
    }

    private Object payload(Fields fields, Type type) {
        byte[] payload = names.isAlwaysFlat() ? null : fields.get(names.payload);
        if (payload == null) {
            return flat.bind(fields, type == UNREAD ? Map.class : type);
        }
        if (type == String.class || type == UNREAD) {
            return new String(payload, UTF_8);
        }
        // A handler may change its array, and a dead letter must still hold the original.
        Object decoded = type == byte[].class ? payload.clone() : codec.decode(payload, type);
        Assert.notNull(decoded, "its payload is null");
        return decoded;
    }

    private Map<String, String> headers(Fields fields) {
        Map<String, String> headers = null;
        for (int i = 0; i < fields.count(); i++) {
            if (!names.isReserved(fields.name(i))) {
                headers = headers != null ? headers : new LinkedHashMap<>();
                headers.put(new String(fields.name(i), UTF_8), new String(fields.value(i), UTF_8));
            }
        }
        return headers == null ? Map.of() : Collections.unmodifiableMap(headers);
    }

    private static @Nullable String text(byte @Nullable [] value) {
        return value == null || value.length == 0 ? null : new String(value, UTF_8);
    }
}
