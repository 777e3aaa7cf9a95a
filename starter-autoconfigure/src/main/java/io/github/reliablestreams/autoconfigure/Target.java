package io.github.reliablestreams.autoconfigure;

import org.jspecify.annotations.Nullable;

/**
 * What a property's name refers to.
 *
 * @param name of the stream or listener, or {@code null} for all of them
 * @param setting {@code null} for a heading with nothing under it
 */
record Target(
        Section section, @Nullable String name, @Nullable Setting setting) {}
