package io.github.reliablestreams.internal.observe;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.MDC;

/**
 * Puts a message's whereabouts in the MDC of one listener's workers. Those threads serve nothing else, so the stream and
 * the group stay between calls, and a message costs only its id.
 */
public final class LogContext {

    public static final String STREAM = "streamKey";
    public static final String GROUP = "streamGroup";
    public static final String ENTRY_ID = "streamEntryId";

    private final String group;
    private final Map<String, String> printableKeys = new ConcurrentHashMap<>();

    /** Takes an empty group for a broadcast listener. */
    public LogContext(String group) {
        this.group = Text.oneLine(group);
    }

    /** Takes the first entry of a call, and how many there are. */
    public void enter(String streamKey, String id, int entries) {
        String printable = printableKeys.computeIfAbsent(streamKey, Text::oneLine);
        // The last call may have been for another partition, or have cleared the MDC.
        if (!printable.equals(MDC.get(STREAM))) {
            MDC.put(STREAM, printable);
            if (!group.isEmpty()) {
                MDC.put(GROUP, group);
            }
        }
        MDC.put(ENTRY_ID, entries == 1 ? id : id + " +" + (entries - 1));
    }

    public void leave() {
        MDC.remove(ENTRY_ID);
    }
}
