package io.github.reliablestreams.internal.entry;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An entry's field names and values, byte for byte and in order. A name may occur twice. */
public final class Fields {

    /** A script can pass only so many values to one {@code XADD}. */
    public static final int MOST_IN_A_SEND = 500;

    public static final byte[] KEY = "_key".getBytes(UTF_8);
    public static final byte[] IDEMPOTENCY_KEY = "_id".getBytes(UTF_8);

    /** As an entry's last field, it names the only group that the entry is for. */
    public static final byte[] REPLAYED_TO = "_replayed_to".getBytes(UTF_8);

    private static final byte[] NONE = {};

    private final byte[][] parts;
    private final long size;

    /** Takes names and values in turn, and keeps the array. */
    public Fields(byte[]... parts) {
        this.parts = parts;
        long total = 0;
        for (byte[] part : parts) {
            total += part.length;
        }
        this.size = total;
    }

    public int count() {
        return parts.length / 2;
    }

    public byte[] name(int index) {
        return parts[2 * index];
    }

    public byte[] value(int index) {
        return parts[2 * index + 1];
    }

    /** Returns the last value of a field. */
    public byte @Nullable [] get(byte[] name) {
        for (int i = parts.length - 2; i >= 0; i -= 2) {
            if (Arrays.equals(parts[i], name)) {
                return parts[i + 1];
            }
        }
        return null;
    }

    /** Returns the message's key, which is empty if it has none. */
    public byte[] key() {
        return Objects.requireNonNullElse(get(KEY), NONE);
    }

    /** Returns a character for each byte, so that keys that aren't UTF-8 stay apart. */
    public static String asText(byte[] key) {
        return new String(key, ISO_8859_1);
    }

    /** Returns only so many of the fields. */
    public Fields first(int count) {
        return new Fields(Arrays.copyOf(parts, 2 * count));
    }

    /** Returns the bytes in all names and values. */
    public long size() {
        return size;
    }

    /** Returns a name at an even index, and its value at the next. */
    public byte[] part(int index) {
        return parts[index];
    }
}
