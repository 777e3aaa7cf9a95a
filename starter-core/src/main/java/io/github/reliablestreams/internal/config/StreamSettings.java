package io.github.reliablestreams.internal.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One stream's field names, and the limits of each of its partitions.
 *
 * @param maxSize in bytes, for all partitions together
 * @param maxMessageSize in bytes, over all field names and values
 * @param payloadField empty when every entry is flat
 */
public record StreamSettings(
        long maxLength,
        long maxSize,
        @Nullable Duration maxAge,
        Retention retention,
        long maxBacklog,
        long maxMessageSize,
        Duration dedupWindow,
        int partitions,
        String payloadField,
        String typeField) {

    public static final String DEAD_LETTER_SUFFIX = ":dlq";

    public static final int MOST_PARTITIONS = 256;

    /** More than any stream holds, yet exact as a Lua number even when doubled. */
    public static final long UNLIMITED = 1L << 45;

    public enum Retention {
        /** Trim only what every group has finished, and refuse sends at the backlog limit. */
        KEEP_UNFINISHED,
        /** Trim the oldest entries, finished or not. */
        DROP_OLDEST
    }

    public static boolean holdsDeadLetters(String stream) {
        return stream.endsWith(DEAD_LETTER_SUFFIX);
    }

    /** Returns the stream whose dead letters another holds. */
    public static String sourceOf(String deadLetters) {
        return deadLetters.substring(0, deadLetters.length() - DEAD_LETTER_SUFFIX.length());
    }

    /** Returns the settings of this stream's dead letters: the same field names, and no limits. */
    public StreamSettings forDeadLetters() {
        return new StreamSettings(
                UNLIMITED,
                UNLIMITED,
                null,
                Retention.KEEP_UNFINISHED,
                UNLIMITED,
                UNLIMITED,
                dedupWindow,
                1,
                payloadField,
                typeField);
    }
}
