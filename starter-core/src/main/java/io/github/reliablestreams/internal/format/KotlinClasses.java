package io.github.reliablestreams.internal.format;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.github.reliablestreams.internal.format.DeclaredProperties.Property;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.core.KotlinDetector;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;

/** Without its Kotlin module, Jackson fails on a data class, or silently ignores its nullability and default values. */
public final class KotlinClasses {

    /** The module's Maven coordinates, for this version of Jackson. */
    public static final String MODULE =
            ObjectMapper.class.getPackageName().replace("databind", "module:jackson-module-kotlin");

    private KotlinClasses() {}

    /** Returns a class in a payload that needs the module, if the mapper lacks that. */
    static Optional<Class<?>> findUnreadable(Type payloadType, PayloadTypes types) {
        return !KotlinDetector.isKotlinPresent() || hasModule(types.mapper())
                ? Optional.empty()
                : find(types.mapper().constructType(payloadType), types, new HashSet<>());
    }

    private static boolean hasModule(ObjectMapper mapper) {
        return mapper.deserializationConfig().getAnnotationIntrospector().allIntrospectors().stream()
                .anyMatch(introspector -> introspector.getClass().getName().contains("jackson.module.kotlin."));
    }

    private static Optional<Class<?>> find(JavaType type, PayloadTypes types, Set<JavaType> seen) {
        if (!seen.add(type)) {
            return Optional.empty();
        }
        if (type.isContainerType() || type.isReferenceType()) {
            return find(type.getContentType(), types, seen);
        }
        PropertyTable table = types.properties(type);
        if (table != null && needsModule(type.getRawClass())) {
            return Optional.of(type.getRawClass());
        }
        return Stream.concat(
                        table == null
                                ? Stream.empty()
                                : table.properties().stream().map(Property::type),
                        type.isFinal() || types.hasOwnReader(type)
                                ? Stream.empty()
                                : types.family(type).members().stream())
                .flatMap(part -> find(part, types, seen).stream())
                .findFirst();
    }

    /** A class that is shaped like a Java bean, or that names its creator, is read as a Java class would be. */
    private static boolean needsModule(Class<?> type) {
        boolean isBean = Stream.of(type.getDeclaredConstructors()).anyMatch(made -> made.getParameterCount() == 0)
                && Stream.of(type.getDeclaredFields())
                        .noneMatch(field ->
                                Modifier.isFinal(field.getModifiers()) && !Modifier.isStatic(field.getModifiers()));
        return KotlinDetector.isKotlinType(type)
                && !isBean
                && Stream.concat(Stream.of(type.getDeclaredConstructors()), Stream.of(type.getDeclaredMethods()))
                        .noneMatch(KotlinClasses::isCreator);
    }

    private static boolean isCreator(Executable candidate) {
        return candidate.isAnnotationPresent(JsonCreator.class)
                || (candidate.getParameterCount() > 0
                        && Stream.of(candidate.getParameters())
                                .allMatch(parameter -> parameter.isAnnotationPresent(JsonProperty.class)));
    }
}
