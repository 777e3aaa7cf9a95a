package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.internal.format.DeclaredProperties.Property;
import io.github.reliablestreams.internal.observe.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BinaryNode;
import tools.jackson.databind.node.POJONode;

/** Stores an object as an entry that has one field for each of its properties. */
record FlatWriter(PayloadTypes types) {

    /** Returns an object's properties as fields, leaving out nulls. */
    Map<String, byte[]> flatten(Object payload) {
        JsonNode tree = types.mapper().valueToTree(payload);
        if (!tree.isObject()) {
            throw new IllegalArgumentException("its payload-field is empty, so a payload must have properties to store"
                    + " as fields, which a " + payload.getClass().getSimpleName() + " doesn't");
        }
        PropertyTable table = payload instanceof Map ? null : types.properties(payload.getClass());
        Map<String, byte[]> fields = new LinkedHashMap<>();
        tree.forEachEntry((name, value) -> {
            if (!value.isNull()) {
                fields.put(name, bytes(value));
                String hint = table == null ? null : hint(table, name, value);
                if (hint != null) {
                    fields.put(name + "." + FlatFields.CLASS, hint.getBytes(UTF_8));
                }
            }
        });
        return fields;
    }

    /** Tells whether a reader would take a field of this name for a property that the payload's fields leave out. */
    boolean fillsMissingProperty(String name, Object payload, Map<String, byte[]> fields) {
        PropertyTable table = payload instanceof Map ? null : types.properties(payload.getClass());
        Property property = table == null ? null : table.find(name);
        return property != null && !fields.containsKey(property.name());
    }

    /** Returns a field for each of a map's entries, under exactly its name. */
    Map<String, byte[]> asGiven(Map<?, ?> given) {
        Assert.notEmpty(given, "it has 0 fields, and must have at least one");
        Map<String, byte[]> fields = new LinkedHashMap<>();
        given.forEach((key, value) -> {
            String name = key.toString();
            Assert.notNull(value, () -> "field " + Text.quote(name) + " is null; leave it out instead");
            fields.put(name, bytes(types.mapper().valueToTree(value)));
        });
        return fields;
    }

    /** Where a property's type doesn't tell 5 from "5", a second field does, as in Spring Data's entries. */
    private @Nullable String hint(PropertyTable table, String name, JsonNode value) {
        Property property = table.find(name);
        JavaType type = property != null ? property.type() : table.ignores(name) ? null : table.others();
        if (type == null || !types.isUntyped(type)) {
            return null;
        }
        return switch (value.getNodeType()) {
            case NUMBER -> Number.class.getName();
            case BOOLEAN -> Boolean.class.getName();
            case ARRAY -> List.class.getName();
            case OBJECT -> Map.class.getName();
            case STRING -> FlatBinding.looksLikeJson(value.stringValue()) ? String.class.getName() : null;
            default -> null;
        };
    }

    private byte[] bytes(JsonNode value) {
        if (value instanceof POJONode embedded && embedded.getPojo() instanceof byte[] bytes) {
            // The caller may reuse its array while the message is still queued.
            return bytes.clone();
        }
        if (value instanceof BinaryNode binary) {
            return binary.binaryValue();
        }
        return value.isContainer() || value.isPojo()
                ? types.json(value)
                : value.asString().getBytes(UTF_8);
    }
}
