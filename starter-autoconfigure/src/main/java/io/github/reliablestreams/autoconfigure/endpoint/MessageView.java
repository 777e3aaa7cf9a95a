package io.github.reliablestreams.autoconfigure.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.StoredEntry;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * A message as the endpoint shows it, bounded whatever its size.
 *
 * @param key null while payloads are hidden, like the sender's idempotency key
 * @param replayedTo the only group that it is for, if a replay appended it
 * @param bytes the size of all its values
 * @param fields its payload, key and headers, or null while payloads are hidden
 * @param omittedFields how many more fields it has than are shown
 */
record MessageView(
        String id,
        int partition,
        Instant time,
        @Nullable String type,
        @Nullable String key,
        @Nullable String idempotencyKey,
        @Nullable String replayedTo,
        long bytes,
        @Nullable List<Field> fields,
        int omittedFields) {

    private static final int MAX_FIELDS = 50;
    private static final int MAX_NAME = 200;
    private static final int MAX_BINARY = 256;

    /** The fields share this many bytes. Each has a few more, so that a large payload hides no header after it. */
    private static final int SHARED_BYTES = 16 * 1024;

    private static final int OWN_BYTES = 256;

    static MessageView of(StoredEntry entry, boolean showPayloads) {
        List<Field> fields = showPayloads ? fields(entry) : null;
        StoredEntry.Field last = entry.fields().get(entry.fields().size() - 1);
        return new MessageView(
                entry.id(),
                entry.partition(),
                entry.time(),
                shortened(entry.type()),
                showPayloads ? shortened(entry.key()) : null,
                showPayloads ? shortened(entry.headers().get("_id")) : null,
                last.name().equals("_replayed_to") ? shortened(last.text()) : null,
                entry.fields().stream().mapToLong(field -> field.value().length).sum(),
                fields,
                fields == null ? 0 : entry.fields().size() - fields.size());
    }

    static @Nullable String shortened(@Nullable String text) {
        return text == null ? null : StringUtils.truncate(text, MAX_NAME);
    }

    private static List<Field> fields(StoredEntry entry) {
        List<Field> fields = new ArrayList<>();
        int left = SHARED_BYTES;
        for (StoredEntry.Field stored :
                entry.fields().stream().limit(MAX_FIELDS).toList()) {
            boolean payload = !entry.headers().containsKey(stored.name())
                    && !stored.name().equals("_key")
                    && stored.text().equals(entry.payload());
            Field field = Field.of(stored, payload, Math.max(left, OWN_BYTES));
            fields.add(field);
            left -= field.shownBytes();
        }
        return fields;
    }

    /**
     * The start of one field.
     *
     * @param value its text or, if it is binary, its bytes in hexadecimal
     */
    record Field(String name, String value, boolean payload, boolean binary, int bytes, int shownBytes) {

        static Field of(StoredEntry.Field field, boolean payload, int limit) {
            String name = StringUtils.truncate(field.name(), MAX_NAME);
            byte[] value = field.value();
            ByteBuffer start = ByteBuffer.wrap(value, 0, Math.min(value.length, limit));
            CharBuffer text = CharBuffer.allocate(start.remaining());
            // A character that the limit cuts in two is left out, and doesn't make the field binary.
            boolean malformed = UTF_8.newDecoder()
                    .decode(start, text, value.length <= limit)
                    .isError();
            if (!malformed && isPrintable(value, start.position())) {
                return new Field(name, text.flip().toString(), payload, false, value.length, start.position());
            }
            int shown = Math.min(value.length, MAX_BINARY);
            return new Field(
                    name, HexFormat.ofDelimiter(" ").formatHex(value, 0, shown), payload, true, value.length, shown);
        }

        /** In UTF-8, a control character is a byte of its own. */
        private static boolean isPrintable(byte[] text, int length) {
            for (int i = 0; i < length; i++) {
                if (text[i] >= 0 && text[i] < ' ' && "\t\n\r".indexOf(text[i]) < 0) {
                    return false;
                }
            }
            return true;
        }
    }
}
