package io.github.reliablestreams.autoconfigure;

import static java.util.stream.Collectors.joining;

import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.config.RateLimit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/**
 * A property's value, to be read as one type or refused with the way to write it.
 *
 * @param text with its placeholders resolved
 */
record Value(Written written, String text) {

    /** Still fits in a long as nanoseconds when it is doubled. */
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private static final Pattern BARE_NUMBER = Pattern.compile("\\+?0*[1-9]\\d*");

    private static final Pattern RATE =
            Pattern.compile("([\\d_]+)\\h*(?:/|per)\\h*(\\d*)\\h*(ms|s|m|h|d|(?:sec|second|min|minute|hr|hour|day)s?)");

    /** What YAML and shells take off a value, but .properties files and Docker's env files leave on. */
    private static final Pattern QUOTES_OR_COMMENT = Pattern.compile("([\"']).*\\1|.*\\s#.*");

    Value {
        if (QUOTES_OR_COMMENT.matcher(text).matches()) {
            throw new ConfigurationException(
                    written.describe(text) + " has quotes or a comment that became part of the value.",
                    "Write the value alone.");
        }
    }

    boolean flag() {
        return read(
                () -> DefaultConversionService.getSharedInstance().convert(text, Boolean.class),
                flag -> true,
                "Use true or false.");
    }

    long whole(long least, long most) {
        return whole(least, most, "Use a whole number from %d to %d, in digits only.".formatted(least, most));
    }

    long whole(long least, long most, String fix) {
        // YAML allows 100_000, so the other formats do too.
        return read(() -> Long.valueOf(text.replace("_", "")), number -> number >= least && number <= most, fix);
    }

    double factor() {
        return read(
                () -> Double.valueOf(text),
                number -> number >= 1 && Double.isFinite(number),
                "Use a number that is at least 1, such as 2 or 1.5.");
    }

    /** Reads a duration of at least the given one. */
    Duration duration(String least) {
        if (BARE_NUMBER.matcher(text).matches()) {
            throw refuse(
                    "has no unit, so it would mean %s ms".formatted(text),
                    "Add one of ms, s, m, h or d, as in %ss.".formatted(text));
        }
        Duration shortest = DurationStyle.detectAndParse(least);
        return read(
                () -> DurationStyle.detectAndParse(withoutSpaceBeforeUnit()),
                duration -> duration.compareTo(shortest) >= 0 && duration.compareTo(LONGEST) <= 0,
                "Use a duration from %s to %dd: a whole number and one of ms, s, m, h or d."
                        .formatted(least, LONGEST.toDays()));
    }

    RateLimit rate() {
        String fix = "Use a whole number of messages, a slash and a period of at most a day, such as 50/s, 100/m or"
                + " 1/2s. For no limit, leave it empty.";
        Matcher rate = RATE.matcher(text.toLowerCase(Locale.ROOT));
        if (!rate.matches()) {
            throw invalid(fix);
        }
        String unit = rate.group(3).equals("ms") ? "ms" : rate.group(3).substring(0, 1);
        return read(
                () -> new RateLimit(
                        Integer.parseInt(rate.group(1).replace("_", "")),
                        DurationStyle.detectAndParse((rate.group(2).isEmpty() ? "1" : rate.group(2)) + unit)),
                limit -> limit.messages() > 0
                        && !limit.period().isZero()
                        && limit.period().compareTo(Duration.ofDays(1)) <= 0,
                fix);
    }

    long bytes(DataSize largest) {
        if (BARE_NUMBER.matcher(text).matches()) {
            throw refuse(
                    "has no unit, so it would mean %s bytes".formatted(text),
                    "Add one of B, KB, MB or GB, as in 8MB or %sB.".formatted(text));
        }
        // Spring's KB and MB are already binary.
        String size = withoutSpaceBeforeUnit().toUpperCase(Locale.ROOT).replaceFirst("(?<=[KMG])IB$", "B");
        return read(
                () -> DataSize.parse(size).toBytes(),
                bytes -> bytes >= 1 && bytes <= largest.toBytes(),
                "Use a size from 1B to %dGB: a whole number and one of B, KB, MB or GB."
                        .formatted(largest.toGigabytes()));
    }

    <E extends Enum<E>> E choice(Class<E> type) {
        for (E choice : type.getEnumConstants()) {
            if (PropertyNames.canonical(choice.name()).equals(PropertyNames.canonical(text))) {
                return choice;
            }
        }
        throw invalid(Arrays.stream(type.getEnumConstants())
                .map(choice -> choice.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .collect(joining(" or ", "Use ", ".")));
    }

    String fieldName() {
        if (written.value() instanceof Boolean) {
            throw refuse("was read as a boolean, as YAML does with yes, no, on and off", "Put the name in quotes.");
        }
        return text;
    }

    List<Class<? extends Throwable>> throwables(@Nullable ClassLoader loader) {
        List<Class<? extends Throwable>> classes = new ArrayList<>();
        for (String name : StringUtils.tokenizeToStringArray(text, ",")) {
            try {
                classes.add(ClassUtils.forName(name, loader).asSubclass(Throwable.class));
            } catch (ClassNotFoundException | LinkageError e) {
                throw refuse(
                        "names %s, which is not on the class path".formatted(name),
                        "Use the exception's full name, such as java.lang.IllegalArgumentException.");
            } catch (ClassCastException e) {
                throw refuse("names %s, which is not a Throwable".formatted(name), "List only exception classes.");
            }
        }
        return classes;
    }

    ConfigurationException refuse(String problem, String fix) {
        return new ConfigurationException(written.describe(text) + " " + problem + ".", fix);
    }

    ConfigurationException conflict(String relation, Value other, String fix) {
        return refuse(relation + " " + other.written.describe(other.text), fix);
    }

    ConfigurationException invalid(String fix) {
        return refuse(text.isEmpty() ? "has no value" : "is not a possible value", fix);
    }

    private String withoutSpaceBeforeUnit() {
        return text.replaceFirst("(?<=\\d)\\h+(?=[A-Za-z])", "");
    }

    private <T> T read(Supplier<@Nullable T> parser, Predicate<T> possible, String fix) {
        T parsed;
        try {
            parsed = parser.get();
        } catch (IllegalArgumentException | ArithmeticException | ConversionException e) {
            throw invalid(fix);
        }
        if (parsed == null || !possible.test(parsed)) {
            throw invalid(fix);
        }
        return parsed;
    }
}
