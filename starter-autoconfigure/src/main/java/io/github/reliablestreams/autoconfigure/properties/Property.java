package io.github.reliablestreams.autoconfigure.properties;

import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.util.StringUtils;

/**
 * A written property, and what it sets.
 *
 * @param owner as in {@link Setting}
 * @param name of the stream or listener, or empty for all of them
 * @param setting such as {@code retry.max-delay}, or empty for a heading with nothing under it
 * @param exact false for an environment variable, which gives only the {@link #canonical} name
 */
record Property(Written written, String owner, String name, String setting, boolean exact) {

    private static final Pattern NOT_LETTER_OR_DIGIT = Pattern.compile("[^\\p{L}\\p{Nd}]");

    /** A name with a dot needs brackets here, since it is as likely a misspelt setting that was left empty. */
    private static final Pattern HEADING =
            Pattern.compile("(?i)(stream|listener)s(?:\\.|(?=\\[))(?:([^.]+|.+])|(?<=listeners\\.?)(.+)\\.retry)");

    /**
     * Returns the readings of the path that follows the prefix, the likeliest first. Only a variable has several:
     * {@code LISTENERS_A_FOREIGN_LEASE} is the foreign lease of {@code a}, or else the lease of {@code a-foreign}.
     */
    static List<Property> parse(Written written, String path, boolean exact) {
        List<Property> readings = new ArrayList<>();
        for (Setting setting : Setting.ALL) {
            Matcher match = (exact ? setting.asProperty() : setting.asVariable()).matcher(path);
            if (match.matches()) {
                String name = setting.owner().isEmpty() ? "" : Objects.toString(match.group(1), "");
                String read = exact ? unbracket(name) : canonical(name);
                if (name.isEmpty() || !read.isEmpty()) {
                    readings.add(new Property(written, setting.owner(), read, setting.name(), exact));
                }
            }
        }
        readings.sort(comparingInt(reading -> reading.name().length()));
        return readings;
    }

    /** Reads a path that has no value as a heading with nothing under it, such as {@code streams.orders}. */
    static Optional<Property> parseHeading(Written written, String path) {
        Matcher named = HEADING.matcher(path);
        String name = named.matches() ? unbracket(Objects.toString(named.group(2), named.group(3))) : "";
        if (!name.isEmpty()) {
            return Optional.of(new Property(written, canonical(named.group(1)), name, "", true));
        }
        boolean known = path.matches("(?i)|streams|listeners")
                || Setting.ALL.stream()
                        .anyMatch(setting -> StringUtils.startsWithIgnoreCase(setting.path(), path + "."));
        return known ? Optional.of(new Property(written, "", "", "", true)) : Optional.empty();
    }

    /** Returns the letters and digits in lower case, which is all that an environment variable keeps of a name. */
    static String canonical(String name) {
        return NOT_LETTER_OR_DIGIT.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    /** Returns the name without its brackets, or an empty string if one isn't closed. */
    private static String unbracket(String name) {
        if (!name.startsWith("[")) {
            return name;
        }
        // YAML takes an unquoted [name] for a list, which Spring then puts in a second pair of brackets.
        return name.endsWith("]") ? unbracket(name.substring(1, name.length() - 1)) : "";
    }

    /** Returns whether two properties have the same precedence, as the elements of one list do. */
    boolean ranksWith(Property other) {
        return written.rank() == other.written.rank()
                && name.isEmpty() == other.name.isEmpty()
                && canonical(name).equals(canonical(other.name));
    }
}
