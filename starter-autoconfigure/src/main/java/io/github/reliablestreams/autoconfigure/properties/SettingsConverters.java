package io.github.reliablestreams.autoconfigure.properties;

import io.github.reliablestreams.internal.config.RateLimit;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.convert.ConversionService;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/** Adds the ways in which people write numbers, durations, sizes and rates to those that Boot reads. */
final class SettingsConverters {

    private static final Pattern RATE =
            Pattern.compile("([\\d_]+)\\h*(?:/|per)\\h*(\\d*)\\h*(ms|s|m|h|d|(?:sec|second|min|minute|hr|hour|day)s?)");

    private SettingsConverters() {}

    static ConversionService create() {
        ApplicationConversionService service = new ApplicationConversionService();
        // YAML allows 100_000, so the other formats do too.
        service.addConverter(String.class, Long.class, text -> Long.valueOf(text.replace("_", "")));
        service.addConverter(String.class, Integer.class, text -> Integer.valueOf(text.replace("_", "")));
        // Spring's own converter would read "1 5" as 15.
        service.addConverter(String.class, Double.class, Double::valueOf);
        service.addConverter(String.class, Duration.class, SettingsConverters::duration);
        service.addConverter(String.class, DataSize.class, SettingsConverters::size);
        return service;
    }

    private static Duration duration(String text) {
        return DurationStyle.detectAndParse(withoutSpaceBeforeUnit(text));
    }

    private static DataSize size(String text) {
        // Spring's KB and MB are already binary.
        return DataSize.parse(
                withoutSpaceBeforeUnit(text).toUpperCase(Locale.ROOT).replaceFirst("(?<=[KMG])IB$", "B"));
    }

    static @Nullable RateLimit rate(String text) {
        if (text.isEmpty()) {
            return null;
        }
        Matcher rate = RATE.matcher(text.toLowerCase(Locale.ROOT));
        Assert.isTrue(rate.matches(), "Not a rate");
        String unit = rate.group(3).equals("ms") ? "ms" : rate.group(3).substring(0, 1);
        return new RateLimit(
                Integer.parseInt(rate.group(1).replace("_", "")),
                DurationStyle.detectAndParse((rate.group(2).isEmpty() ? "1" : rate.group(2)) + unit));
    }

    private static String withoutSpaceBeforeUnit(String text) {
        return text.replaceFirst("(?<=\\d)\\h+(?=[A-Za-z])", "");
    }
}
