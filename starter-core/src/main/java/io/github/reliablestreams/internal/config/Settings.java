package io.github.reliablestreams.internal.config;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Where the engine gets its settings. Every value that it returns is valid. */
public interface Settings {

    /** Returns what comes before every key in Redis, which may be empty. It has no braces. */
    String keyPrefix();

    /** Returns null if the streams are on the application's own server. */
    @Nullable
    ServerSettings server();

    boolean allowEviction();

    SendSettings send();

    DatabaseSettings database();

    /** Returns the streams that have settings of their own, which are trimmed even if nothing is sent to them. */
    Set<String> namedStreams();

    /** Returns a stream's settings; for a dead-letter stream, {@link StreamSettings#forDeadLetters()} of its source. */
    StreamSettings stream(String name);

    /** Returns a listener's settings. An annotation's attribute beats the default, and the listener's own beats both. */
    ListenerSettings listener(String id, @Nullable Integer annotatedConcurrency, boolean annotatedIgnoreUnmatched);

    /** Returns the settings of a listener that has no annotation. */
    default ListenerSettings listener(String id) {
        return listener(id, null, false);
    }

    /** Returns the names of the properties that are set for this listener alone, such as {@code retry.max-delay}. */
    List<String> ownProperties(String id);

    /** Warns about settings for listeners other than these. */
    void warnOfUnknownListeners(Set<String> knownIds);
}
