package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.internal.container.Listeners;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.Environment;

/**
 * Finds the annotated methods once all beans exist, and adds their listeners to the container. It goes by the beans' types, so it
 * also finds lazy beans that nothing else has asked for.
 */
public record ListenerScanner(
        ConfigurableListableBeanFactory beans,
        Environment environment,
        SubscriptionFactory subscriptions,
        Listeners listeners)
        implements SmartInitializingSingleton {

    @Override
    public void afterSingletonsInstantiated() {
        Placeholders placeholders = new Placeholders(beans, environment);
        List<ListenerMethod> methods = new ArrayList<>();
        Set<String> listening = new HashSet<>();
        for (String name : beanNames()) {
            ListenerBean.find(beans, name).ifPresent(bean -> {
                listening.add(BeanFactoryUtils.transformedBeanName(name));
                ListenerAnnotations.of(bean.type())
                        .forEach((method, annotations) -> annotations.forEach(found -> methods.add(
                                new ListenerMethod(bean, method, found.annotation(), placeholders, found.source()))));
            });
        }
        methods.sort(Comparator.comparing(ListenerMethod::toString));
        listeners.registerAnnotated(subscriptions.create(methods));
        beans.addBeanPostProcessor(new MissedListeners(listening));
    }

    private List<String> beanNames() {
        List<String> names = new ArrayList<>();
        for (String name : beans.getBeanNamesForType(Object.class)) {
            if (!ScopedProxyUtils.isScopedTarget(BeanFactoryUtils.transformedBeanName(name))) {
                names.add(name);
                if (!BeanFactoryUtils.isFactoryDereference(name) && beans.isFactoryBean(name)) {
                    names.add(BeanFactory.FACTORY_BEAN_PREFIX + name);
                }
            }
        }
        return names;
    }
}
