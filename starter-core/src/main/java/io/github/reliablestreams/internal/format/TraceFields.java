package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.internal.entry.Fields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields that carry a trace. They began as HTTP headers, so other senders write them in any case. */
public final class TraceFields {

    private static final String W3C_PARENT = "traceparent";

    private TraceFields() {}

    /** Returns the last value of a field. */
    public static @Nullable String find(Fields fields, String name) {
        for (int i = fields.count() - 1; i >= 0; i--) {
            byte[] candidate = fields.name(i);
            if (candidate.length == name.length() && new String(candidate, UTF_8).equalsIgnoreCase(name)) {
                return new String(fields.value(i), UTF_8).strip();
            }
        }
        return null;
    }

    /** Adds those that the sender has not set, and none if it has named a parent, as they are of another trace. */
    static Fields add(Fields fields, Map<String, String> trace) {
        if (find(fields, W3C_PARENT) != null) {
            return fields;
        }
        List<byte[]> parts = new ArrayList<>();
        for (int i = 0; i < fields.count(); i++) {
            Collections.addAll(parts, fields.name(i), fields.value(i));
        }
        trace.forEach((name, value) -> {
            if (find(fields, name) == null) {
                Collections.addAll(parts, name.getBytes(UTF_8), value.getBytes(UTF_8));
            }
        });
        return new Fields(parts.toArray(byte[][]::new));
    }
}
