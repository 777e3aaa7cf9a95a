package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.OutgoingMessage;
import java.beans.PropertyDescriptor;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.util.ClassUtils;

/** Finds the type of a message that is being sent: the one it was given, its own property, or its class's name. */
record MessageTypes(FieldNames names, Codecs codecs, PayloadTypes types) {

    private static final ClassValue<Optional<String>> DEFAULT_TYPE = new ClassValue<>() {
        @Override
        protected Optional<String> computeValue(Class<?> type) {
            boolean nameless = BeanUtils.isSimpleValueType(type)
                    || type.isArray()
                    || Map.class.isAssignableFrom(type)
                    || Iterable.class.isAssignableFrom(type);
            return Optional.of(ClassUtils.getUserClass(type).getSimpleName())
                    .filter(name -> !nameless && !name.isEmpty());
        }
    };

    @Nullable
    String ofEncoded(OutgoingMessage message, byte[] encoded) {
        if (message.type() != null) {
            return message.type();
        }
        Object payload = message.payload();
        return names.hasOwnTypeField() ? typeIn(payload, properties(payload, encoded)) : byClass(payload);
    }

    @Nullable
    String ofFlat(OutgoingMessage message, Map<String, byte[]> properties) {
        if (message.type() != null || message.isFlat()) {
            return message.type();
        }
        return names.hasOwnTypeField() ? typeIn(message.payload(), properties) : byClass(message.payload());
    }

    /** Returns the value of the payload's property that the type field names, or the default if there is none. */
    private @Nullable String typeIn(Object payload, Map<?, ?> properties) {
        String relaxed = RelaxedName.of(names.typeField);
        Object name = properties.containsKey(names.typeField)
                ? names.typeField
                : properties.keySet().stream()
                        .filter(key -> RelaxedName.of(String.valueOf(key)).equals(relaxed))
                        .findFirst()
                        .orElse(null);
        if (name == null) {
            // A null property may be left out, and the class's name must not take its place.
            return types.hasProperty(payload.getClass(), names.typeField) ? null : byClass(payload);
        }
        Object value = properties.get(name);
        return value instanceof byte[] text ? new String(text, UTF_8) : Objects.toString(value, null);
    }

    private Map<?, ?> properties(Object payload, byte[] encoded) {
        if (payload instanceof String || payload instanceof byte[]) {
            return Map.of();
        }
        if (codecs.of(payload.getClass()) instanceof JsonPayloadCodec json) {
            return json.properties(encoded);
        }
        if (payload instanceof Map<?, ?> map) {
            return new LinkedHashMap<>(map);
        }
        BeanWrapper bean = PropertyAccessorFactory.forBeanPropertyAccess(payload);
        Map<String, @Nullable Object> named = new LinkedHashMap<>();
        for (PropertyDescriptor property : bean.getPropertyDescriptors()) {
            String name = property.getName();
            if (property.getReadMethod() != null && RelaxedName.of(name).equals(RelaxedName.of(names.typeField))) {
                named.put(name, bean.getPropertyValue(name));
            }
        }
        return named;
    }

    private static @Nullable String byClass(Object payload) {
        return DEFAULT_TYPE.get(payload.getClass()).orElse(null);
    }
}
