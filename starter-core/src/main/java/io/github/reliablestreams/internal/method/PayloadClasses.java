package io.github.reliablestreams.internal.method;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.github.reliablestreams.internal.format.EntryReader;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import tools.jackson.databind.annotation.JsonDeserialize;

/**
 * A parameter's record or bean class and its declared subtypes, by the message types that are named after them. A
 * message's type picks among these classes, and is never used to load one.
 */
final class PayloadClasses {

    private final Type declared;
    private final Map<String, Set<Class<?>>> byName = new TreeMap<>();

    PayloadClasses(Type payloadType) {
        this.declared = payloadType;
        Class<?> root = Generics.erase(payloadType);
        if (root == Optional.class) {
            root = ResolvableType.forType(payloadType).getGeneric(0).toClass();
        }
        if (isRecordOrBean(root)) {
            add(root, new HashSet<>());
        }
    }

    /** Returns the message types, which are none if the payload is not a record or bean. */
    Set<String> names() {
        return byName.keySet();
    }

    /** Returns a name that several classes have, unless the payload itself says which class it is. */
    Optional<String> ambiguousName() {
        return annotations(Generics.erase(declared)).isPresent(JsonTypeInfo.class)
                ? Optional.empty()
                : byName.entrySet().stream()
                        .filter(name -> name.getValue().size() > 1)
                        .map(Map.Entry::getKey)
                        .findFirst();
    }

    /** Returns what to decode to, for each message type that stands for one subtype. */
    Map<String, Type> subtypes() {
        Class<?> root = Generics.erase(declared);
        Map<String, Type> subtypes = new HashMap<>();
        byName.forEach((name, classes) -> {
            Class<?> type = classes.iterator().next();
            if (classes.size() == 1 && type != root && root.isAssignableFrom(type)) {
                subtypes.put(name, withTypeArguments(type));
            }
        });
        return subtypes;
    }

    /** Returns the classes that a class declares as its subtypes, or that a supertype declares for it. */
    static List<Class<?>> declaredSubtypes(Class<?> type) {
        List<Class<?>> subtypes = new ArrayList<>(type.isSealed() ? List.of(type.getPermittedSubclasses()) : List.of());
        listedSubtypes(type).forEach(listed -> subtypes.add(listed.value()));
        JsonDeserialize deserialize = type.getAnnotation(JsonDeserialize.class);
        if (deserialize != null) {
            subtypes.add(deserialize.as());
        }
        subtypes.removeIf(subtype -> subtype == type || !type.isAssignableFrom(subtype));
        return subtypes;
    }

    private void add(Class<?> type, Set<Class<?>> seen) {
        if (seen.add(type)) {
            namesOf(type).forEach(name -> name(name, type));
            for (JsonSubTypes.Type listed : listedSubtypes(type).toList()) {
                if (type.isAssignableFrom(listed.value())) {
                    name(listed.name(), listed.value());
                    Arrays.stream(listed.names()).forEach(name -> name(name, listed.value()));
                }
            }
            declaredSubtypes(type).forEach(subtype -> add(subtype, seen));
        }
    }

    private void name(String name, Class<?> type) {
        if (!name.isEmpty()) {
            byName.computeIfAbsent(name, absent -> new LinkedHashSet<>()).add(type);
        }
    }

    /** Makes {@code Ok<Order>} of the subtype {@code Ok<T>}, where the parameter is a {@code Result<Order>}. */
    private Type withTypeArguments(Class<?> subtype) {
        return new Generics(subtype, ResolvableType.forType(declared))
                .resolve(Generics.parameterize(subtype, subtype.getTypeParameters()), Generics::erase);
    }

    /** The simple name is the type that a send gives a payload by default. */
    private static List<String> namesOf(Class<?> type) {
        JsonTypeName name = type.getAnnotation(JsonTypeName.class);
        return List.of(type.getSimpleName(), name == null ? "" : name.value());
    }

    private static Stream<JsonSubTypes.Type> listedSubtypes(Class<?> type) {
        return annotations(type).stream(JsonSubTypes.class)
                .map(MergedAnnotation::synthesize)
                .flatMap(listed -> Arrays.stream(listed.value()));
    }

    private static MergedAnnotations annotations(Class<?> type) {
        return MergedAnnotations.from(type, SearchStrategy.TYPE_HIERARCHY);
    }

    /** A tree is {@code Iterable}, like a collection. */
    private static boolean isRecordOrBean(Class<?> type) {
        return type.isRecord()
                || !(type == Object.class
                        || type == EntryReader.UNREAD
                        || type.isArray()
                        || BeanUtils.isSimpleValueType(type)
                        || Map.class.isAssignableFrom(type)
                        || Iterable.class.isAssignableFrom(type));
    }
}
