package io.github.reliablestreams.autoconfigure;

import org.jspecify.annotations.Nullable;

/**
 * A property as the user wrote it, with its placeholders unresolved.
 *
 * @param origin such as a file and a line, or {@code null} for a built-in default
 * @param rank the position of its property source; the lowest wins
 */
record Written(String name, Object value, @Nullable String origin, int rank) {

    String text() {
        return value.toString().strip();
    }

    /** Returns the name, value and origin, for a message. */
    String describe() {
        return describe(text());
    }

    String describe(String resolved) {
        String placeholder = resolved.equals(text()) ? "" : "from '" + text() + "', ";
        return "%s = '%s' (%s%s)".formatted(name, resolved, placeholder, origin == null ? "the default" : origin);
    }
}
