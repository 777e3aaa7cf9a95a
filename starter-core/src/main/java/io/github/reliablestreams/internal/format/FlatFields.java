package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a flat entry that belong to one value, such as {@code address}, {@code address.city} and
 * {@code address.lines.[0]}.
 */
final class FlatFields {

    /** Spring Data stores a value's class under this name. It is only ever compared with names, and never loaded. */
    static final String CLASS = "_class";

    private static final int MOST_DEPTH = 100;

    private final String path;
    private final int depth;
    private final Map<String, byte[]> parts = new LinkedHashMap<>();
    private byte @Nullable [] value;
    private @Nullable String className;

    FlatFields() {
        this("", 0);
    }

    private FlatFields(String path, int depth) {
        if (depth > MOST_DEPTH) {
            throw Reasons.of(path, "it is nested more than " + MOST_DEPTH + " deep", null);
        }
        this.path = path;
        this.depth = depth;
    }

    /** Adds a field by the rest of its name, which is empty for the value's own field. */
    void add(String rest, byte[] content) {
        if (rest.isEmpty()) {
            value = content;
        } else if (rest.equals(CLASS)) {
            className = new String(content, UTF_8);
        } else {
            parts.put(rest, content);
        }
    }

    /** Returns an empty set of fields for one of the value's properties or elements. */
    FlatFields child(String name) {
        return new FlatFields(path.isEmpty() || name.startsWith("[") ? path + name : path + "." + name, depth + 1);
    }

    /** Sorts the parts by the first step of their names. Where {@code last} is set, no step can follow the first. */
    Map<String, FlatFields> byFirstStep(boolean last) {
        Map<String, FlatFields> children = new LinkedHashMap<>();
        parts.forEach((name, content) -> {
            String step = last && !name.endsWith("." + CLASS) ? name : firstStep(name);
            children.computeIfAbsent(step, this::child).add(after(step, name), content);
        });
        return children;
    }

    String path() {
        return path;
    }

    Map<String, byte[]> parts() {
        return parts;
    }

    byte @Nullable [] value() {
        return value;
    }

    @Nullable
    String className() {
        return className;
    }

    /** Returns {@code tags} for {@code tags.[0]} and {@code tags[0]}, and {@code [a.b]} for {@code [a.b].city}. */
    static String firstStep(String name) {
        boolean key = name.startsWith("[");
        for (int i = 1; i < name.length(); i++) {
            if ((name.charAt(i) == '.' || name.charAt(i) == '[') && (!key || name.charAt(i - 1) == ']')) {
                return name.substring(0, i);
            }
        }
        return name;
    }

    static String after(String step, String name) {
        return name.substring(name.startsWith(".", step.length()) ? step.length() + 1 : step.length());
    }
}
