package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.consumer.Listeners;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;
import org.springframework.core.type.classreading.SimpleMetadataReaderFactory;
import org.springframework.util.ClassUtils;

/**
 * Finds the annotated methods once all beans exist, and registers their listeners. It goes by the beans' types, so it
 * also finds lazy beans that nothing else has asked for.
 */
public final class ListenerScanner implements SmartInitializingSingleton {

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final SubscriptionFactory subscriptions;
    private final Listeners listeners;

    public ListenerScanner(
            ConfigurableListableBeanFactory beans,
            Environment environment,
            SubscriptionFactory subscriptions,
            Listeners listeners) {
        this.beans = beans;
        this.environment = environment;
        this.subscriptions = subscriptions;
        this.listeners = listeners;
    }

    @Override
    public void afterSingletonsInstantiated() {
        List<ListenerMethod> methods = new ArrayList<>();
        for (String name : beans.getBeanNamesForType(Object.class)) {
            Class<?> type = ScopedProxyUtils.isScopedTarget(name) ? null : targetType(name);
            if (type != null && AnnotationUtils.isCandidateClass(type, StreamListener.class)) {
                annotatedMethods(type)
                        .forEach((method, annotation) -> methods.add(new ListenerMethod(
                                beans.getBean(name),
                                type,
                                new Generics(type, declaredType(name)),
                                method,
                                annotation,
                                environment)));
            }
        }
        methods.sort(Comparator.comparing(ListenerMethod::toString));
        subscriptions.create(methods).forEach(listeners::register);
    }

    private ResolvableType declaredType(String name) {
        return beans.containsBeanDefinition(name)
                ? beans.getMergedBeanDefinition(name).getResolvableType()
                : ResolvableType.NONE;
    }

    private @Nullable Class<?> targetType(String name) {
        Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
        if (type != null && Proxy.isProxyClass(type) && beans.containsSingleton(name)) {
            type = AopProxyUtils.ultimateTargetClass(beans.getBean(name));
        }
        return type == null ? null : ClassUtils.getUserClass(type);
    }

    static Map<Method, StreamListener> annotatedMethods(Class<?> type) {
        try {
            return MethodIntrospector.selectMethods(type, (MethodIntrospector.MetadataLookup<StreamListener>)
                    method -> AnnotatedElementUtils.findMergedAnnotation(method, StreamListener.class));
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

    /** Reads the class file. Many libraries' beans have methods that name optional classes, and no listener. */
    private static boolean declaresListener(Class<?> type) {
        try {
            return new SimpleMetadataReaderFactory(type.getClassLoader())
                    .getMetadataReader(type.getName())
                    .getAnnotationMetadata()
                    .hasAnnotatedMethods(StreamListener.class.getName());
        } catch (IOException generated) {
            return false;
        }
    }
}
