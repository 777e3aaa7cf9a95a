package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.redis.Fields;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.ClassIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Maps between an object and an entry that has one field for each of its properties. */
final class FlatFormat {

    private final JsonMapper mapper;
    private final ObjectReader nested;
    private final Map<JavaType, Properties> properties = new ConcurrentHashMap<>();

    FlatFormat(JsonMapper mapper) {
        this.mapper = mapper;
        this.nested = mapper.reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
    }

    /** Returns an object's properties as fields, leaving out nulls. */
    Map<String, byte[]> flatten(Object payload) {
        JsonNode tree = mapper.valueToTree(payload);
        if (!tree.isObject()) {
            throw new IllegalArgumentException("its payload-field is empty, so a payload must have properties to store"
                    + " as fields, which a " + payload.getClass().getSimpleName() + " doesn't");
        }
        Map<String, byte[]> fields = new LinkedHashMap<>();
        tree.properties().stream()
                .filter(property -> !property.getValue().isNull())
                .forEach(property -> fields.put(property.getKey(), bytes(property.getValue())));
        return fields;
    }

    byte[] fieldValue(Object value) {
        return bytes(mapper.valueToTree(value));
    }

    Object bind(Fields fields, Type target) {
        JavaType type = mapper.constructType(target);
        boolean takesAll = type.isMapLikeType() || type.isJavaLangObject() || type.isTypeOrSubTypeOf(JsonNode.class);
        return mapper.treeToValue(takesAll ? allFields(fields, type) : matchingFields(fields, type), type);
    }

    private ObjectNode allFields(Fields fields, JavaType type) {
        Class<?> valueType = type.isMapLikeType() ? type.getContentType().getRawClass() : String.class;
        ObjectNode tree = mapper.createObjectNode();
        for (int i = 0; i < fields.count(); i++) {
            tree.set(new String(fields.name(i), UTF_8), node(fields.value(i), valueType));
        }
        return tree;
    }

    private ObjectNode matchingFields(Fields fields, JavaType type) {
        Properties known = properties.computeIfAbsent(type, this::introspect);
        Map<String, byte[]> values = new LinkedHashMap<>();
        for (int i = 0; i < fields.count(); i++) {
            values.put(new String(fields.name(i), UTF_8), fields.value(i));
        }
        ObjectNode tree = mapper.createObjectNode();
        values.forEach((name, value) -> {
            Property property = known.find(name);
            // A field with the property's exact name wins over those that only resemble it.
            if (property == null || (!property.name().equals(name) && values.containsKey(property.name()))) {
                return;
            }
            JsonNode node = node(value, property.type());
            JsonNode other = tree.replace(property.name(), node);
            if (other != null && !other.equals(node)) {
                throw new IllegalArgumentException("field " + Text.quote(name) + " and an earlier one give property '"
                        + property.name() + "' different values; send only one of them");
            }
        });
        if (tree.isEmpty()) {
            throw new IllegalArgumentException("it has no payload field, and none of its fields "
                    + Text.oneLine(values.keySet().toString()) + " is a property of " + type.toCanonical()
                    + ". If one of them holds the payload, name it as the stream's payload-field");
        }
        return tree;
    }

    private JsonNode node(byte[] value, Class<?> type) {
        if (type == byte[].class) {
            return mapper.getNodeFactory().binaryNode(value);
        }
        boolean structured = type != Object.class && !BeanUtils.isSimpleValueType(type);
        String text = new String(value, UTF_8);
        return structured
                        && (text.stripLeading().startsWith("{")
                                || text.stripLeading().startsWith("["))
                ? nested.readTree(value)
                : mapper.getNodeFactory().stringNode(text);
    }

    private byte[] bytes(JsonNode value) {
        if (value.isBinary()) {
            return value.binaryValue();
        }
        return value.isContainer()
                ? mapper.writeValueAsBytes(value)
                : value.asString().getBytes(UTF_8);
    }

    private Properties introspect(JavaType type) {
        Properties result = new Properties(new HashMap<>(), new HashMap<>());
        if (BeanUtils.isSimpleProperty(type.getRawClass())) {
            return result;
        }
        DeserializationConfig config = mapper.deserializationConfig();
        ClassIntrospector introspector = config.classIntrospectorInstance();
        for (BeanPropertyDefinition definition : introspector
                .introspectForDeserialization(type, introspector.introspectClassAnnotations(type))
                .findProperties()) {
            if (definition.couldDeserialize()) {
                Property property = new Property(definition.getName(), definition.getRawPrimaryType());
                result.add(definition.getName(), property);
                definition.findAliases().stream()
                        .map(PropertyName::getSimpleName)
                        .forEach(alias -> result.add(alias, property));
            }
        }
        return result;
    }

    private record Property(String name, Class<?> type) {}

    private record Properties(Map<String, Property> exact, Map<String, Property> relaxed) {

        void add(String name, Property property) {
            exact.put(name, property);
            relaxed.putIfAbsent(RelaxedName.of(name), property);
        }

        /** The message's own {@code _id}, {@code _key} and {@code _type} are not a payload's id, key and type. */
        @Nullable
        Property find(String field) {
            Property property = exact.get(field);
            boolean reserved = field.equals("_id") || field.equals("_key") || field.equals("_type");
            return property != null || reserved ? property : relaxed.get(RelaxedName.of(field));
        }
    }
}
