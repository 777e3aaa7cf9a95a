package io.github.reliablestreams.internal.observe;

import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Keeps users' text from posing as log lines. */
public final class Text {

    private static final int MOST_CHARACTERS = 500;

    private static final Pattern LINE_BREAKS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]+");

    private Text() {}

    /** Returns text in quotes, on one line and bounded in length. */
    public static String quote(@Nullable String text) {
        return text == null ? "none" : "'" + oneLine(text) + "'";
    }

    /** Returns text on one line and bounded in length. */
    public static String oneLine(String text) {
        return LINE_BREAKS.matcher(StringUtils.truncate(text, MOST_CHARACTERS)).replaceAll(" ");
    }

    /** Returns a duration as it would be written in a property. */
    public static String of(Duration duration) {
        long millis = duration.toMillis();
        if (millis >= 60_000 && millis % 60_000 == 0) {
            return millis / 60_000 + "m";
        }
        return millis >= 1000 && millis % 1000 == 0 ? millis / 1000 + "s" : millis + "ms";
    }
}
