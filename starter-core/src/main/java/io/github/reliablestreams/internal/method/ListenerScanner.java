package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.internal.consumer.Listeners;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;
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
                        .forEach((method, annotation) -> methods.add(
                                new ListenerMethod(beans.getBean(name), type, method, annotation, environment)));
            }
        }
        methods.sort(Comparator.comparing(ListenerMethod::toString));
        subscriptions.create(methods).forEach(listeners::register);
    }

    private @Nullable Class<?> targetType(String name) {
        Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
        if (type != null && Proxy.isProxyClass(type) && beans.containsSingleton(name)) {
            type = AopProxyUtils.ultimateTargetClass(beans.getBean(name));
        }
        return type == null ? null : ClassUtils.getUserClass(type);
    }

    private static Map<Method, StreamListener> annotatedMethods(Class<?> type) {
        // Spring's own beans have no listeners, and some of their methods name classes that aren't there.
        if (type.getName().startsWith("org.springframework.")) {
            return Map.of();
        }
        try {
            return MethodIntrospector.selectMethods(type, (MethodIntrospector.MetadataLookup<StreamListener>)
                    method -> AnnotatedElementUtils.findMergedAnnotation(method, StreamListener.class));
        } catch (IllegalStateException | LinkageError unreadable) {
            LogFactory.getLog(ListenerScanner.class).debug("Could not read the methods of " + type, unreadable);
            return Map.of();
        }
    }
}
