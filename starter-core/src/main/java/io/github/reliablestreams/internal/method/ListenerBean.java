package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.internal.config.ConfigurationException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.beans.factory.support.ScopeNotActiveException;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/**
 * A bean that has listener methods.
 *
 * @param instance the object to call, which may be a proxy
 * @param type the class behind any proxy
 */
record ListenerBean(Object instance, Class<?> type, Generics generics) {

    /** Creates a lazy or scoped bean only if one of the classes that it may have is a listener. */
    static Optional<ListenerBean> find(ConfigurableListableBeanFactory beans, String name) {
        String scoped = ScopedProxyUtils.getTargetBeanName(name);
        String target = beans.containsBeanDefinition(scoped) ? scoped : name;
        return possibleClasses(beans, target).stream()
                .filter(type -> !ListenerAnnotations.of(type).isEmpty())
                .findFirst()
                .map(expected -> create(beans, name, target, expected));
    }

    static Class<?> classBehindProxy(Object bean) {
        return ClassUtils.getUserClass(AopProxyUtils.ultimateTargetClass(bean));
    }

    private static ListenerBean create(
            ConfigurableListableBeanFactory beans, String name, String target, Class<?> expected) {
        try {
            Object instance = beans.getBean(name);
            // Behind a scoped proxy, an interceptor may open the bean's scope for each message.
            boolean needsScopeNow =
                    !target.equals(name) && beans.getBeanNamesForType(DeliveryInterceptor.class).length == 0;
            Class<?> actual = classBehindProxy(needsScopeNow ? beans.getBean(target) : instance);
            Class<?> type = actual.isInterface() || Proxy.isProxyClass(actual) ? expected : actual;
            return new ListenerBean(instance, type, new Generics(type, declaredType(beans, target, type)));
        } catch (ScopeNotActiveException inactive) {
            throw new ConfigurationException(
                    expected.getName() + " has a @StreamListener method, but its bean has the scope '"
                            + beans.getMergedBeanDefinition(target).getScope()
                            + "', which is not active while a message is handled.",
                    "Move the method to a singleton bean.",
                    inactive);
        }
    }

    private static List<Class<?>> possibleClasses(ConfigurableListableBeanFactory beans, String name) {
        boolean exists = beans.containsSingleton(BeanFactoryUtils.transformedBeanName(name));
        Class<?> known = AutoProxyUtils.determineTargetClass(beans, name);
        if (known != null && Proxy.isProxyClass(known) && exists) {
            known = classBehindProxy(beans.getBean(name));
        }
        List<Class<?>> classes = new ArrayList<>();
        boolean mayHideItsClass = !exists || known == null || Proxy.isProxyClass(known);
        if (mayHideItsClass
                && beans.containsBeanDefinition(name)
                && beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition
                && !beans.isFactoryBean(name)) {
            Method beanMethod = definition.getResolvedFactoryMethod();
            if (beanMethod != null) {
                classes.addAll(BeanMethodBody.possibleResults(beanMethod));
            }
            classes.add(definition.getResolvableType().toClass());
        }
        if (known != null) {
            classes.add(ClassUtils.getUserClass(known));
        }
        return classes;
    }

    private static ResolvableType declaredType(ConfigurableListableBeanFactory beans, String name, Class<?> type) {
        String definition = BeanFactoryUtils.transformedBeanName(name);
        if (!beans.containsBeanDefinition(definition)) {
            return ResolvableType.NONE;
        }
        ResolvableType declared = beans.getMergedBeanDefinition(definition).getResolvableType();
        return declared.toClass().isAssignableFrom(type)
                ? declared
                : declared.as(FactoryBean.class).getGeneric();
    }
}
