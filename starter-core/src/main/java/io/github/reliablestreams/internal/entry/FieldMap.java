package io.github.reliablestreams.internal.entry;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** A payload that is to be stored as a flat entry. It is an unmodifiable copy of the caller's map. */
public final class FieldMap extends AbstractMap<String, Object> {

    private final Map<String, Object> fields;

    public FieldMap(Map<String, ?> fields) {
        this.fields = Collections.unmodifiableMap(new LinkedHashMap<>(fields));
    }

    @Override
    public Set<Map.Entry<String, Object>> entrySet() {
        return fields.entrySet();
    }
}
