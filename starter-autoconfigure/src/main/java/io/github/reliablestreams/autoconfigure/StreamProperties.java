package io.github.reliablestreams.autoconfigure;

import io.github.reliablestreams.internal.config.StreamSettings.Retention;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * Declares the properties of a stream, which {@link SettingsReader} reads.
 *
 * @param maxLength Approximate number of entries to keep.
 * @param maxSize Approximate memory to keep entries in, over all partitions. Empty for no limit. The default applies
 *     only with keep-unfinished, and where max-length is not set.
 * @param maxAge Approximate age at which entries are trimmed. Empty for no limit.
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
        @DefaultValue("_type") String typeField) {}
