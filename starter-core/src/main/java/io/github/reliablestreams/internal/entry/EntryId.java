package io.github.reliablestreams.internal.entry;

import io.github.reliablestreams.internal.observe.Text;
import java.time.Instant;
import java.util.regex.Pattern;

/** An entry's id. Both parts are unsigned. */
public record EntryId(long time, long sequence) implements Comparable<EntryId> {

    /** Before every entry. */
    public static final EntryId ZERO = new EntryId(0, 0);

    public static final EntryId LAST = new EntryId(-1, -1);

    private static final Pattern FORM = Pattern.compile("\\d{1,20}(-\\d{1,20})?");

    /** Reads an id, or a time in milliseconds, which stands for its first id. */
    public static EntryId parse(String text) {
        try {
            if (FORM.matcher(text.strip()).matches()) {
                String[] parts = text.strip().split("-", 2);
                return new EntryId(
                        Long.parseUnsignedLong(parts[0]), parts.length == 1 ? 0 : Long.parseUnsignedLong(parts[1]));
            }
        } catch (NumberFormatException tooLarge) {
            throw new IllegalArgumentException(Text.quote(text) + " is too large for an entry id", tooLarge);
        }
        throw new IllegalArgumentException(Text.quote(text) + " is not an entry id, such as 1767225600000-0");
    }

    public static EntryId firstAt(Instant time) {
        return time.isBefore(Instant.EPOCH)
                ? ZERO
                : new EntryId(time.isAfter(LAST.instant()) ? Long.MAX_VALUE : time.toEpochMilli(), 0);
    }

    /** Returns the last id of the same millisecond. */
    public EntryId endOfTime() {
        return new EntryId(time, -1);
    }

    /** Returns the id just before this one, or {@link #ZERO} if there is none. */
    public EntryId previous() {
        return equals(ZERO) ? ZERO : new EntryId(sequence == 0 ? time - 1 : time, sequence - 1);
    }

    /** Returns the id just after this one, or {@link #LAST} if there is none. */
    public EntryId next() {
        return equals(LAST) ? LAST : new EntryId(sequence == -1 ? time + 1 : time, sequence + 1);
    }

    public Instant instant() {
        return Instant.ofEpochMilli(time < 0 ? Long.MAX_VALUE : time);
    }

    public boolean isAfter(EntryId other) {
        return compareTo(other) > 0;
    }

    @Override
    public int compareTo(EntryId other) {
        return time != other.time
                ? Long.compareUnsigned(time, other.time)
                : Long.compareUnsigned(sequence, other.sequence);
    }

    @Override
    public String toString() {
        return Long.toUnsignedString(time) + "-" + Long.toUnsignedString(sequence);
    }
}
