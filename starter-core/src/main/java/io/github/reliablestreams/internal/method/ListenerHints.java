package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.StreamListener;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Keeps a bean's listener methods in a native image, with the types that they take and that their keys read. */
final class ListenerHints implements BeanRegistrationAotProcessor {

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        List<Class<?>> types = new ArrayList<>(List.of(ClassUtils.getUserClass(bean.getBeanClass())));
        Method beanMethod = bean.getMergedBeanDefinition().getResolvedFactoryMethod();
        if (beanMethod != null) {
            types.addAll(BeanMethodBody.possibleResults(beanMethod));
        }
        types.removeIf(type -> ListenerAnnotations.of(type).isEmpty());
        return types.isEmpty()
                ? null
                : (generation, code) -> types.forEach(
                        type -> register(generation.getRuntimeHints().reflection(), bean, type));
    }

    private static void register(ReflectionHints hints, RegisteredBean bean, Class<?> type) {
        Generics generics = new Generics(type, bean.getBeanType());
        ListenerAnnotations.of(type).forEach((method, annotations) -> {
            hints.registerType(type).registerMethod(method, ExecutableMode.INVOKE);
            // A JDK proxy has only the interface's method.
            ListenerMethod.interfaceMethods(method, type, type)
                    .forEach(declared -> hints.registerMethod(declared, ExecutableMode.INVOKE));

            Set<Class<?>> taken = new LinkedHashSet<>();
            for (Type parameter : method.getGenericParameterTypes()) {
                addClasses(ResolvableType.forType(generics.resolve(parameter, Generics::erase)), taken);
            }
            new BindingReflectionHintsRegistrar().registerReflectionHints(hints, taken.toArray(Type[]::new));
            annotations.forEach(found -> KeyHints.register(hints, idempotencyKey(found.annotation(), bean), taken));
        });
    }

    private static String idempotencyKey(StreamListener annotation, RegisteredBean bean) {
        ConfigurableListableBeanFactory beans = bean.getBeanFactory();
        try {
            return new Placeholders(beans, beans.getBean(Environment.class)).resolve(annotation.idempotencyKey());
        } catch (IllegalArgumentException setOnlyAtRunTime) {
            return annotation.idempotencyKey();
        }
    }

    /** Adds each class that a value of this type may be or hold: elements, type arguments, fields and known subtypes. */
    static void addClasses(ResolvableType type, Set<Class<?>> classes) {
        addClasses(type, classes, new HashSet<>());
    }

    private static void addClasses(ResolvableType type, Set<Class<?>> classes, Set<Type> seen) {
        Class<?> raw = type.resolve();
        if (raw == null || !seen.add(type.getType())) {
            return;
        }
        classes.add(raw);
        addClasses(type.getComponentType(), classes, seen);
        for (ResolvableType argument : type.getGenerics()) {
            addClasses(argument, classes, seen);
        }
        for (Class<?> subtype : PayloadClasses.declaredSubtypes(raw)) {
            addClasses(ResolvableType.forClass(subtype), classes, seen);
        }
        // Spring's own registrar follows properties, but not into their subtypes.
        ReflectionUtils.doWithFields(
                raw,
                field -> addClasses(ResolvableType.forField(field, type), classes, seen),
                field -> !Modifier.isStatic(field.getModifiers())
                        && !field.getDeclaringClass().getName().startsWith("java."));
    }
}
