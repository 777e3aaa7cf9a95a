package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.Fields;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** Turns one stream's entries into messages, whoever wrote them. */
public final class EntryReader {

    /** The payload type of a listener that doesn't read it: text, or a flat entry's fields. It never fails to decode. */
    public static final Type UNREAD = Void.class;

    private static final byte[] JSON_NULL = "null".getBytes(UTF_8);

    private final FieldNames names;
    private final Codecs codecs;
    private final FlatReader flat;
    private final PayloadTypes types;

    EntryReader(StreamSettings settings, Codecs codecs, PayloadTypes types) {
        this.names = new FieldNames(settings);
        this.codecs = codecs;
        this.flat = new FlatReader(types, names);
        this.types = types;
    }

    public @Nullable String type(Fields fields) {
        return text(fields.get(names.type));
    }

    /** Tells whether the application's own Jackson code reads a type, and so chooses among its subtypes. */
    public boolean choosesOwnSubtype(Type payloadType) {
        return codecs.of(payloadType) instanceof JsonPayloadCodec && types.hasOwnReader(payloadType);
    }

    /** Returns a class in a payload that can't be read, since the mapper lacks Jackson's Kotlin module. */
    public Optional<Class<?>> unreadableKotlinClass(Type payloadType) {
        return codecs.of(payloadType) instanceof JsonPayloadCodec
                ? KotlinClasses.findUnreadable(payloadType, types)
                : Optional.empty();
    }

    public StreamMessage<Object> read(String streamKey, Entry entry, Type payloadType) {
        Fields fields = entry.fields();
        Map<String, String> headers = headers(fields);
        Object payload = payload(fields, headers, payloadType);
        Assert.notNull(payload, "its payload is null");
        return new StreamMessage<>(
                payload,
                entry.id(),
                streamKey,
                text(fields.get(Fields.KEY)),
                type(fields),
                text(fields.get(Fields.IDEMPOTENCY_KEY)),
                headers,
                entry.attempt());
    }

    private @Nullable Object payload(Fields fields, Map<String, String> headers, Type type) {
        byte[] payload = names.isAlwaysFlat() ? null : fields.get(names.payload);
        if (payload == null || (!headers.isEmpty() && isOneOfItsProperties(payload, fields, headers, type))) {
            return flat.bind(fields, type == UNREAD ? Map.class : type);
        }
        if (type == String.class || type == UNREAD) {
            return new String(payload, UTF_8);
        }
        if (type == byte[].class) {
            // A handler may change its array, and a dead letter must still hold the original.
            return payload.clone();
        }
        PayloadCodec codec = codecs.of(type);
        return codec instanceof JsonPayloadCodec && isPlainText(payload, type)
                ? flat.bindText(payload, (Class<?>) type)
                : codec.decode(payload, type);
    }

    /** Tells a flat entry whose type has a property named like the payload field from a payload with headers. */
    private boolean isOneOfItsProperties(byte[] payload, Fields fields, Map<String, String> headers, Type type) {
        if (!names.hasOwnTypeField() && fields.get(names.type) != null) {
            return false;
        }
        if (FlatReader.isFromSpringData(fields)) {
            return types.hasProperty(type, names.payloadField);
        }
        return codecs.of(type) instanceof JsonPayloadCodec json
                && types.hasProperty(type, names.payloadField)
                && headers.keySet().stream().anyMatch(name -> types.hasProperty(type, FlatFields.firstStep(name)))
                && !json.properties(payload).containsKey(names.payloadField);
    }

    /** Other producers write an enum constant, a time or an id with no quotes, which is not JSON. */
    private static boolean isPlainText(byte[] payload, Type type) {
        return payload.length > 0
                && Character.isLetterOrDigit(payload[0])
                && type instanceof Class<?> simple
                && BeanUtils.isSimpleValueType(simple)
                && !ClassUtils.isPrimitiveOrWrapper(simple)
                && !Arrays.equals(payload, JSON_NULL);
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
