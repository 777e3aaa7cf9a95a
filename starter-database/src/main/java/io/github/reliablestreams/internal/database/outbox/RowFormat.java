package io.github.reliablestreams.internal.database.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import io.github.reliablestreams.internal.entry.NewEntry;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The bytes of the outbox's {@code message} column, as docs/format.md describes them. */
final class RowFormat {

    private static final byte VERSION = 1;

    /** Only the rows that need this version have it, since an instance that can't read a row leaves it to another. */
    private static final byte WITH_A_SCHEDULE_ID = 2;

    private static final byte AT_ONCE = 0;
    private static final byte AFTER_A_DELAY = 1;
    private static final byte AT_A_TIME = 2;

    private static final int ABSENT = -1;

    private RowFormat() {}

    static byte[] write(NewEntry entry) {
        Fields fields = entry.fields();
        NewEntry.Due due = entry.due();
        IdempotencyKey key = entry.idempotencyKey();
        byte[] type = key == null ? null : bytesOf(key.type());
        byte[] value = key == null ? null : bytesOf(key.value());
        byte[] scheduleId = bytesOf(entry.scheduleId());
        ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(2
                + (due == null ? 0 : Long.BYTES)
                + (scheduleId == null ? 0 : sizeOf(scheduleId))
                + sizeOf(type)
                + sizeOf(value)
                + 2L * Integer.BYTES * fields.count()
                + fields.size()));
        bytes.put(scheduleId == null ? VERSION : WITH_A_SCHEDULE_ID);
        if (scheduleId != null) {
            put(bytes, scheduleId);
        }
        if (due == null) {
            bytes.put(AT_ONCE);
        } else {
            bytes.put(due.relative() ? AFTER_A_DELAY : AT_A_TIME).putLong(due.millis());
        }
        put(bytes, type);
        put(bytes, value);
        for (int i = 0; i < 2 * fields.count(); i++) {
            put(bytes, fields.part(i));
        }
        return bytes.array();
    }

    /** Throws a runtime exception if the bytes are not a message of this version. */
    static NewEntry read(byte[] stored) {
        ByteBuffer bytes = ByteBuffer.wrap(stored);
        byte version = bytes.get();
        Assert.isTrue(version == VERSION || version == WITH_A_SCHEDULE_ID, "its format is not this version's");
        String scheduleId = version == VERSION ? null : textOf(next(bytes));
        byte when = bytes.get();
        NewEntry.Due due =
                when == AT_ONCE ? null : new NewEntry.Due(bytes.getLong(), when == AFTER_A_DELAY, scheduleId);
        String type = textOf(next(bytes));
        String key = textOf(next(bytes));
        List<byte[]> parts = new ArrayList<>();
        while (bytes.hasRemaining()) {
            parts.add(requireNonNull(next(bytes)));
        }
        boolean mayBeACancellation = due != null && scheduleId != null;
        Assert.isTrue((mayBeACancellation || !parts.isEmpty()) && parts.size() % 2 == 0, "its fields are incomplete");
        return new NewEntry(
                new Fields(parts.toArray(byte[][]::new)), key == null ? null : new IdempotencyKey(type, key), due);
    }

    private static int sizeOf(byte @Nullable [] part) {
        return Integer.BYTES + (part == null ? 0 : part.length);
    }

    private static void put(ByteBuffer bytes, byte @Nullable [] part) {
        if (part == null) {
            bytes.putInt(ABSENT);
        } else {
            bytes.putInt(part.length).put(part);
        }
    }

    private static byte @Nullable [] next(ByteBuffer bytes) {
        int length = bytes.getInt();
        if (length == ABSENT) {
            return null;
        }
        Assert.isTrue(length >= 0 && length <= bytes.remaining(), "it is cut short");
        byte[] part = new byte[length];
        bytes.get(part);
        return part;
    }

    private static byte @Nullable [] bytesOf(@Nullable String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    private static @Nullable String textOf(byte @Nullable [] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }
}
