package io.github.reliablestreams.internal.admin;

import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.observe.Meters;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The streams that this application listens to, has settings for or has sent to.
 *
 * @param listened the groups of its listeners, by stream. A broadcast listener's group is empty.
 */
public record KnownStreams(Settings settings, Meters meters, Supplier<Map<String, Set<String>>> listened) {

    /** Returns each stream, with the groups that this application has on it. */
    SortedMap<String, Set<String>> groupsByStream() {
        SortedMap<String, Set<String>> streams = new TreeMap<>(listened.get());
        Stream.concat(settings.namedStreams().stream(), meters.taggedStreams().stream())
                .forEach(stream -> streams.putIfAbsent(stream, Set.of()));
        return streams;
    }
}
