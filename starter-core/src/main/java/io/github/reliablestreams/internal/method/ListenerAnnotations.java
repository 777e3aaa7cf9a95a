package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.DeadLetterListener;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamListeners;
import io.github.reliablestreams.internal.config.ConfigurationException;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.core.type.classreading.SimpleMetadataReaderFactory;

/** Finds the {@link StreamListener} annotations of a class's methods: direct, repeated and composed, as {@link DeadLetterListener} is. */
final class ListenerAnnotations {

    private ListenerAnnotations() {}

    record Found(StreamListener annotation, ListenerMethod.Source source) {

        static Found of(MergedAnnotation<StreamListener> merged) {
            return new Found(
                    merged.synthesize(),
                    merged.getMetaTypes().contains(DeadLetterListener.class)
                            ? ListenerMethod.Source.DEAD_LETTER_ANNOTATION
                            : ListenerMethod.Source.ANNOTATION);
        }
    }

    static Map<Method, List<Found>> of(Class<?> type) {
        if (!AnnotationUtils.isCandidateClass(type, StreamListener.class)) {
            return Map.of();
        }
        checkNotOnType(type);
        try {
            return MethodIntrospector.selectMethods(
                    type, (MethodIntrospector.MetadataLookup<List<Found>>) ListenerAnnotations::onMethod);
        } catch (IllegalStateException | LinkageError unreadable) {
            if (declaresListener(type)) {
                throw new ConfigurationException(
                        type.getName() + " has a @StreamListener method, but its methods can't be read: "
                                + NestedExceptionUtils.getMostSpecificCause(unreadable) + ".",
                        "Add the missing class to the class path, or move the listener to another bean.",
                        unreadable);
            }
            return Map.of();
        }
    }

    /** An overriding method's annotations replace those of the method that it overrides. */
    private static @Nullable List<Found> onMethod(Method method) {
        List<MergedAnnotation<StreamListener>> all =
                MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).stream(StreamListener.class)
                        .toList();
        return all.isEmpty()
                ? null
                : all.stream()
                        .filter(annotation -> all.stream().noneMatch(other -> isReplaced(annotation, other)))
                        .map(Found::of)
                        .distinct()
                        .toList();
    }

    private static boolean isReplaced(MergedAnnotation<?> annotation, MergedAnnotation<?> other) {
        return other.getSource() instanceof Method method
                && annotation.getSource() instanceof Method overridden
                && method.getDeclaringClass() != overridden.getDeclaringClass()
                && overridden.getDeclaringClass().isAssignableFrom(method.getDeclaringClass());
    }

    private static void checkNotOnType(Class<?> type) {
        MergedAnnotation<StreamListener> misplaced =
                MergedAnnotations.from(type, SearchStrategy.TYPE_HIERARCHY).get(StreamListener.class);
        if (misplaced.isPresent()) {
            throw new ConfigurationException(
                    "@" + misplaced.getRoot().getType().getSimpleName() + " is a @StreamListener, and " + type.getName()
                            + " has it on a class or interface, where it can't listen.",
                    "Move it from " + misplaced.getSource() + " to the method that handles the messages.");
        }
    }

    /** Reads the class file. Many libraries' beans have methods that name optional classes, and no listener. */
    private static boolean declaresListener(Class<?> type) {
        try {
            AnnotationMetadata metadata = new SimpleMetadataReaderFactory(type.getClassLoader())
                    .getMetadataReader(type.getName())
                    .getAnnotationMetadata();
            return metadata.hasAnnotatedMethods(StreamListener.class.getName())
                    || metadata.hasAnnotatedMethods(StreamListeners.class.getName());
        } catch (IOException generated) {
            return false;
        }
    }
}
