package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.internal.observe.Text;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** Reports a bean that is created after start-up and turns out to have listener methods, which were never found. */
final class MissedListeners implements BeanPostProcessor {

    private static final Log log = LogFactory.getLog(MissedListeners.class);

    private final Set<String> listening;
    private final Set<Class<?>> checked = ConcurrentHashMap.newKeySet();

    MissedListeners(Set<String> listeningBeans) {
        this.listening = Set.copyOf(listeningBeans);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String beanName) {
        String name =
                ScopedProxyUtils.isScopedTarget(beanName) ? ScopedProxyUtils.getOriginalBeanName(beanName) : beanName;
        Class<?> type = ListenerBean.classBehindProxy(bean);
        if (!listening.contains(name)
                && checked.add(type)
                && !ListenerAnnotations.of(type).isEmpty()) {
            log.error("The bean " + Text.quote(name)
                    + " has a @StreamListener method, but does not listen: it was created"
                    + " after start-up, and its declaration didn't show that it is a " + type.getName()
                    + ". Make that class the return type of its @Bean method, or make the bean an eager singleton.");
        }
        return bean;
    }
}
