package io.github.reliablestreams.autoconfigure.endpoint;

import io.github.reliablestreams.StreamAdmin.Browse;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads parameters. They arrive as text, because Actuator's own conversion fails without telling the caller why. */
final class Input {

    private static final int DEFAULT_LIMIT = 20;
    private static final int MAX_LIMIT = 100;

    private Input() {}

    static String name(String parameter, @Nullable String value) {
        if (value == null || value.isEmpty()) {
            throw new IllegalArgumentException("'" + parameter + "' is required.");
        }
        return value;
    }

    /** Has no default, since a misspelt name would else make a real run of a trial. */
    static boolean dryRun(@Nullable String value) {
        if (value == null) {
            throw new IllegalArgumentException("'dryRun' is required: true to only count, or false to go ahead.");
        }
        return flag("dryRun", value);
    }

    static boolean flag(String parameter, String value) {
        return switch (value.strip().toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw malformed(parameter, "true or false", value);
        };
    }

    static int limit(@Nullable String value) {
        if (value == null) {
            return DEFAULT_LIMIT;
        }
        int limit = value.matches("[0-9]{1,9}") ? Integer.parseInt(value) : 0;
        if (limit < 1 || limit > MAX_LIMIT) {
            throw malformed("limit", "a number from 1 to " + MAX_LIMIT, value);
        }
        return limit;
    }

    static Browse browse(@Nullable String from, @Nullable String order, @Nullable String limit) {
        Browse browse = switch (order == null ? "newest" : order) {
            case "newest" -> Browse.newest(limit(limit));
            case "oldest" -> Browse.oldest(limit(limit));
            default -> throw malformed("order", "newest or oldest", String.valueOf(order));
        };
        return from != null && isTime(from) ? browse.from(time("from", from)) : browse.from(from);
    }

    /** Tells a time, well formed or not, from an entry id. */
    static boolean isTime(String value) {
        return value.matches("\\s*[0-9]{4}-[0-9]{2}-.*");
    }

    static Instant time(String parameter, String value) {
        try {
            // A query turns the + of an offset into a space.
            return OffsetDateTime.parse(value.strip().replaceFirst(" ([0-9]{2}:[0-9]{2})$", "+$1"))
                    .toInstant();
        } catch (DateTimeParseException e) {
            throw malformed(parameter, "a time with its offset, such as 2026-03-01T02:30:00Z", value);
        }
    }

    private static IllegalArgumentException malformed(String parameter, String expected, String value) {
        return new IllegalArgumentException("'" + parameter + "' must be " + expected + ", but was '" + value + "'.");
    }
}
