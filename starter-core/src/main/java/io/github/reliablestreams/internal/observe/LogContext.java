package io.github.reliablestreams.internal.observe;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.slf4j.MDC;

/** Gives each of one worker's calls an MDC that says where its message is from, and nothing that an earlier call left. */
public final class LogContext {

    public static final String STREAM = "streamKey";
    public static final String GROUP = "streamGroup";
    public static final String ENTRY_ID = "streamEntryId";

    /** What the MDC gets a copy of. A {@code HashMap} is the cheapest for it to copy. */
    private final Map<String, String> context = new HashMap<>();

    private String streamKey = "";

    /** Takes the group's name on one line, which is empty for a broadcast listener. */
    public LogContext(String group) {
        if (!group.isEmpty()) {
            context.put(GROUP, group);
        }
    }

    /** Takes the first entry of a call, and how many there are. */
    public void enter(String key, String id, int entries) {
        if (!key.equals(streamKey)) {
            streamKey = key;
            context.put(STREAM, Text.oneLine(key));
        }
        context.put(ENTRY_ID, entries == 1 ? id : id + " +" + (entries - 1));
        MDC.setContextMap(context);
    }

    /** Returns a task that puts this thread's MDC back to what it is now. */
    public static Runnable restorer() {
        Map<String, String> context = Objects.requireNonNullElse(MDC.getCopyOfContextMap(), Map.of());
        return () -> MDC.setContextMap(context);
    }

    public static void leave() {
        MDC.remove(ENTRY_ID);
    }

    /** Removes all that a listener and the application's code have left on a shared thread. */
    public static void clear() {
        MDC.setContextMap(Map.of());
    }
}
