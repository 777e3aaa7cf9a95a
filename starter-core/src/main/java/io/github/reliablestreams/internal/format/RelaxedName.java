package io.github.reliablestreams.internal.format;

import java.util.Locale;

/** Compares field and property names whatever their case, {@code _} or {@code -}. */
public final class RelaxedName {

    private RelaxedName() {}

    public static String of(String name) {
        return name.replace("_", "").replace("-", "").toLowerCase(Locale.ROOT);
    }
}
