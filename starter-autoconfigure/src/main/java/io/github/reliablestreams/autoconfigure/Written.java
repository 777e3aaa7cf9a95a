package io.github.reliablestreams.autoconfigure;

import io.github.reliablestreams.internal.config.ConfigurationException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.PlaceholderResolutionException;

/**
 * A property as the user wrote it, with its placeholders unresolved.
 *
 * @param origin such as a file and a line, or {@code null} for a built-in default
 * @param rank the position of its property source; the lowest wins
 */
record Written(String name, Object value, @Nullable String origin, int rank) {

    String text() {
        return trim(value.toString());
    }

    /** Also takes off no-break spaces, which come with text that is copied from a page and don't show in an error. */
    static String trim(String text) {
        return text.replaceAll("^\\p{IsWhite_Space}+|\\p{IsWhite_Space}+$", "");
    }

    /** Resolves the placeholders in a part of this property: its value, or the stream or listener that it names. */
    String resolve(String part, PropertyResolver placeholders) {
        try {
            return placeholders.resolveRequiredPlaceholders(part);
        } catch (PlaceholderResolutionException e) {
            throw new ConfigurationException(
                    describe() + " has a placeholder that can't be resolved.",
                    "Define the property that it refers to, or give it a default, as in ${name:default}.",
                    e);
        }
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
