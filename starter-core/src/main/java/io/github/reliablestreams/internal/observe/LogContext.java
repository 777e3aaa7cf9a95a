package io.github.reliablestreams.internal.observe;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.MDC;

/** Gives each handler call an MDC that says where its message is from, and nothing that an earlier call left. */
public final class LogContext {

    public static final String STREAM = "streamKey";
    public static final String GROUP = "streamGroup";
    public static final String ENTRY_ID = "streamEntryId";

    private final String group;
    private final Map<String, Map<String, String>> contextsByKey = new ConcurrentHashMap<>();

    /** The group is empty for a broadcast listener. */
    public LogContext(String group) {
        this.group = Text.oneLine(group);
    }

    /** Fills the MDC from a call's first entry and its number of entries. */
    public void enter(String streamKey, String id, int entries) {
        MDC.setContextMap(contextsByKey.computeIfAbsent(streamKey, this::contextOf));
        MDC.put(ENTRY_ID, entries == 1 ? id : id + " +" + (entries - 1));
    }

    /** Returns a task that puts this thread's MDC back to what it is now. */
    public static Runnable restorer() {
        Map<String, String> context = Objects.requireNonNullElse(MDC.getCopyOfContextMap(), Map.of());
        return () -> MDC.setContextMap(context);
    }

    public void leave() {
        MDC.remove(ENTRY_ID);
    }

    /** Removes all that a listener and the application's code have left on a shared thread. */
    public static void clear() {
        MDC.setContextMap(Map.of());
    }

    private Map<String, String> contextOf(String streamKey) {
        String printable = Text.oneLine(streamKey);
        // A HashMap is the cheapest for the MDC to copy.
        return new HashMap<>(group.isEmpty() ? Map.of(STREAM, printable) : Map.of(STREAM, printable, GROUP, group));
    }
}
