package io.github.reliablestreams.internal.delivery;

import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which of a listener's handlers takes each message.
 *
 * @param otherTypes the handler for a type that is not in {@code byType}
 * @param noType the handler for a message that has no type
 * @param selectsByClass whether some types come from a parameter's class, and were not named by the application
 */
public record Routes(
        Map<String, Route> byType,
        @Nullable Route otherTypes,
        @Nullable Route noType,
        boolean selectsByClass) {

    @Nullable
    Route of(@Nullable String type) {
        return type == null ? noType : byType.getOrDefault(type, otherTypes);
    }

    /** Tells whether one handler takes every message, so that the type need not be read. */
    boolean ignoresTypes() {
        return byType.isEmpty() && noType == otherTypes;
    }

    /** Names a handler by the types that it takes, which unlike its name in Java are the same after a fix. */
    String nameOf(Route route) {
        Stream<String> types = byType.keySet().stream().filter(type -> route.equals(byType.get(type)));
        return Stream.concat(types.sorted(), route.equals(otherTypes) ? Stream.of("*") : Stream.empty())
                .reduce((some, type) -> some + ", " + type)
                .orElse("no type");
    }

    public boolean areAllReactive() {
        return all().allMatch(Route::isReactive);
    }

    Stream<Route> all() {
        return Stream.concat(
                byType.values().stream(), Stream.of(otherTypes, noType).filter(Objects::nonNull));
    }
}
