package io.github.reliablestreams.internal.method;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Keeps what a {@link KeyExpression} may read in a native image. SpEL goes by each value's class at run time, so this
 * keeps every member that a word of the expression could name, on every class that such members lead to.
 */
final class KeyHints {

    private KeyHints() {}

    static void register(ReflectionHints hints, String expression, Set<Class<?>> parameters) {
        if (expression.isBlank()) {
            return;
        }
        Set<String> names = Arrays.stream(expression.split("\\P{javaJavaIdentifierPart}+"))
                .filter(StringUtils::hasText)
                .flatMap(word ->
                        Stream.of(word, "get" + StringUtils.capitalize(word), "is" + StringUtils.capitalize(word)))
                .collect(Collectors.toSet());
        // Text is also what a payload that is a Map, or has no declared type, holds.
        Set<Class<?>> reached = new LinkedHashSet<>(List.of(KeyRoot.class, String.class));
        reached.addAll(parameters);
        Set<Class<?>> visited = new HashSet<>();
        while (visited.size() < reached.size()) {
            List.copyOf(reached).stream().filter(visited::add).forEach(type -> visit(type, names, hints, reached));
        }
    }

    private static void visit(Class<?> type, Set<String> names, ReflectionHints hints, Set<Class<?>> reached) {
        for (Method method : type.getMethods()) {
            if (names.contains(method.getName())) {
                // SpEL calls a method through a public supertype, where it has one.
                hints.registerType(type)
                        .registerMethod(method, ExecutableMode.INVOKE)
                        .registerMethod(
                                ClassUtils.getPubliclyAccessibleMethodIfPossible(method, type), ExecutableMode.INVOKE);
                ListenerHints.addClasses(ResolvableType.forMethodReturnType(method, type), reached);
            }
        }
        for (Field field : type.getFields()) {
            if (names.contains(field.getName())) {
                hints.registerType(type).registerField(field);
                ListenerHints.addClasses(ResolvableType.forField(field, type), reached);
            }
        }
    }
}
