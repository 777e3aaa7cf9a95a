package io.github.reliablestreams.internal.method;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/**
 * Replaces the type variables of a class and its supertypes with the types that they stand for. Spring's {@code
 * GenericTypeResolver} leaves those inside arrays and wildcards, and Jackson would decode them to maps.
 */
final class Generics {

    /** What each supertype's variables are, in terms of the class's own. */
    private final Map<TypeVariable<?>, Type> inherited = new HashMap<>();

    private final Map<TypeVariable<?>, Type> own = new HashMap<>();

    /** Takes a class, and the type that its instance is declared with, such as {@code Handler<Order>}. */
    Generics(Class<?> type, ResolvableType declared) {
        inheritFrom(type);
        if (declared.toClass().isAssignableFrom(type)) {
            TypeVariable<?>[] variables = declared.toClass().getTypeParameters();
            for (int i = 0; i < variables.length; i++) {
                match(inherited.getOrDefault(variables[i], variables[i]), declared.getGeneric(i));
            }
        }
    }

    /** Returns a type with no variables, in which {@code ? extends X} is {@code X}. */
    Type resolve(Type type, Function<TypeVariable<?>, Type> ifUnknown) {
        return replace(inOwnTerms(type), variable -> {
            Type known = own.get(variable);
            return known != null ? replace(known, ifUnknown) : ifUnknown.apply(variable);
        });
    }

    static Class<?> erase(Type type) {
        return ResolvableType.forType(type).toClass();
    }

    private void inheritFrom(@Nullable Type type) {
        if (type == null) {
            return;
        }
        Class<?> raw = erase(type);
        for (Type level = type; level instanceof ParameterizedType generic; level = generic.getOwnerType()) {
            TypeVariable<?>[] variables = erase(generic).getTypeParameters();
            for (int i = 0; i < variables.length; i++) {
                inherited.putIfAbsent(variables[i], inOwnTerms(generic.getActualTypeArguments()[i]));
            }
        }
        inheritFrom(raw.getGenericSuperclass());
        Arrays.stream(raw.getGenericInterfaces()).forEach(this::inheritFrom);
    }

    private Type inOwnTerms(Type type) {
        return replace(type, variable -> inherited.getOrDefault(variable, variable));
    }

    private void match(Type type, ResolvableType declared) {
        Class<?> resolved = declared.resolve();
        if (type instanceof TypeVariable<?> variable && resolved != null) {
            own.put(variable, declared.getType() instanceof TypeVariable ? resolved : declared.getType());
        } else if (type instanceof GenericArrayType array) {
            match(array.getGenericComponentType(), declared.getComponentType());
        } else if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            for (int i = 0; i < arguments.length; i++) {
                match(arguments[i], declared.getGeneric(i));
            }
        }
    }

    private static Type replace(Type type, Function<TypeVariable<?>, Type> replacement) {
        if (type instanceof TypeVariable<?> variable) {
            return replacement.apply(variable);
        }
        if (type instanceof WildcardType wildcard) {
            Type bound =
                    (wildcard.getLowerBounds().length > 0 ? wildcard.getLowerBounds() : wildcard.getUpperBounds())[0];
            return bound == Object.class ? wildcard : replace(bound, replacement);
        }
        if (type instanceof GenericArrayType array) {
            Type component = replace(array.getGenericComponentType(), replacement);
            return component instanceof Class<?> plain ? plain.arrayType() : new ArrayOf(component);
        }
        if (type instanceof ParameterizedType generic) {
            Type[] arguments = Arrays.stream(generic.getActualTypeArguments())
                    .map(argument -> replace(argument, replacement))
                    .toArray(Type[]::new);
            return Arrays.equals(arguments, generic.getActualTypeArguments())
                    ? generic
                    : parameterize(erase(generic), arguments);
        }
        return type;
    }

    static Type parameterize(Class<?> raw, Type[] arguments) {
        return arguments.length == 0 ? raw : new Parameterized(raw, List.of(arguments));
    }

    private record Parameterized(Class<?> raw, List<Type> arguments) implements ParameterizedType {

        @Override
        public Type[] getActualTypeArguments() {
            return arguments.toArray(Type[]::new);
        }

        @Override
        public Type getRawType() {
            return raw;
        }

        @Override
        public @Nullable Type getOwnerType() {
            return raw.getDeclaringClass();
        }

        @Override
        public String toString() {
            return arguments.stream()
                    .map(Type::getTypeName)
                    .collect(Collectors.joining(", ", raw.getName() + "<", ">"));
        }
    }

    private record ArrayOf(Type component) implements GenericArrayType {

        @Override
        public Type getGenericComponentType() {
            return component;
        }

        @Override
        public String toString() {
            return component.getTypeName() + "[]";
        }
    }
}
