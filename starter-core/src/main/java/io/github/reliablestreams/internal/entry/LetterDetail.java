package io.github.reliablestreams.internal.entry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/**
 * The fields that a dead letter has after its message's own, in their stored order. Add new ones only at the end, so
 * that letters which were stored with fewer still read.
 */
public enum LetterDetail {
    ORIGINAL_ID,
    ORIGINAL_STREAM,
    ORIGINAL_GROUP,
    DELIVERY_COUNT,
    FAILED_AT,
    ERROR_KIND,
    ERROR_REASON,
    ERROR_TRACE;

    /** Every letter has this many of the details, up to {@link #ERROR_TRACE}. */
    private static final int REQUIRED = 8;

    public byte[] fieldName() {
        return name().toLowerCase(Locale.ROOT).getBytes(UTF_8);
    }

    /** Returns the details that an entry ends in, which are none if another program wrote it. */
    public static Map<LetterDetail, String> readFrom(Fields entry) {
        for (int count = values().length; count >= REQUIRED; count--) {
            Map<LetterDetail, String> details = new EnumMap<>(LetterDetail.class);
            int own = entry.count() - count;
            for (int i = 0; own > 0 && i < count && Arrays.equals(entry.name(own + i), values()[i].fieldName()); i++) {
                details.put(values()[i], new String(entry.value(own + i), UTF_8));
            }
            if (details.size() == count) {
                return details;
            }
        }
        return Map.of();
    }
}
