package io.github.reliablestreams.autoconfigure.properties;

import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.config.StreamSettings.Retention;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The properties of a stream.
 *
 * @param maxLength Approximate number of entries to keep.
 * @param maxAge Approximate age at which entries are trimmed. Empty for no limit.
 * @param maxSize Approximate memory to keep entries in, over all partitions. Empty for no limit. The default applies
 *     only with keep-unfinished, and where max-length is not set.
 * @param retention Whether trimming spares the entries that a group has not finished.
 * @param maxBacklog How many entries past max-length the stream may grow before sends are refused.
 * @param maxMessageSize Size of the largest message, over all its field names and values.
 * @param dedupWindow How long a send's idempotency key is remembered.
 * @param partitions Number of keys that the stream is spread over. Max-length and max-backlog apply to each.
 * @param payloadField Entry field that holds the payload. Empty to read every entry as flat fields.
 * @param typeField Entry field that holds the message type.
 */
record StreamProperties(
        @DefaultValue("100000") long maxLength,
        @Nullable Duration maxAge,
        @DefaultValue("64MB") DataSize maxSize,
        @DefaultValue("keep-unfinished") Retention retention,
        @DefaultValue("1000000") long maxBacklog,
        @DefaultValue("8MB") DataSize maxMessageSize,
        @DefaultValue("1h") Duration dedupWindow,
        @DefaultValue("1") int partitions,
        @DefaultValue("payload") String payloadField,
        @DefaultValue("_type") String typeField) {

    /** Returns the settings, given the values as they were written, by setting. */
    StreamSettings toSettings(Map<String, String> written) {
        // Whoever sets a length, or drops unread messages by it, has chosen how much to keep.
        boolean hasSizeLimit = written.containsKey("max-size")
                ? !written.get("max-size").isEmpty()
                : !written.containsKey("max-length") && retention == Retention.KEEP_UNFINISHED;
        return new StreamSettings(
                maxLength,
                hasSizeLimit ? maxSize.toBytes() : StreamSettings.UNLIMITED,
                maxAge,
                retention,
                maxBacklog,
                maxMessageSize.toBytes(),
                dedupWindow,
                partitions,
                payloadField,
                typeField);
    }
}
