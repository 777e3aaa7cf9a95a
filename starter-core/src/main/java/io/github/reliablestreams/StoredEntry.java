package io.github.reliablestreams;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message as it is stored, with no decoding.
 *
 * @param id the entry's id
 * @param partition its partition, or 0 in a stream that has none
 * @param time when it was appended, going by its id
 * @param payload the payload field as text, or {@code null} in a flat entry
 * @param key the sender's key
 * @param type the message type
 * @param headers all other fields as text
 * @param fields every field, byte for byte and in order
 */
public record StoredEntry(
        String id,
        int partition,
        Instant time,
        @Nullable String payload,
        @Nullable String key,
        @Nullable String type,
        Map<String, String> headers,
        List<Field> fields) {

    /**
     * One field. Its name may occur twice in an entry.
     *
     * @param name its name
     * @param value its bytes
     */
    @SuppressWarnings("ArrayRecordComponent") // A payload may be binary.
    public record Field(String name, byte[] value) {

        /** Returns the value as UTF-8 text, with a replacement character for any bytes that are not that. */
        public String text() {
            return new String(value, UTF_8);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Field that && name.equals(that.name) && Arrays.equals(value, that.value);
        }

        @Override
        public int hashCode() {
            return 31 * name.hashCode() + Arrays.hashCode(value);
        }

        @Override
        public String toString() {
            return name + "=" + text();
        }
    }
}
