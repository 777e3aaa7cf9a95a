package io.github.reliablestreams.autoconfigure;

import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.core.ResolvableType;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;

/**
 * Lets the auto-configured container yield to one that the application declares with a raw or wildcard type. Spring
 * prefers a bean whose generics match exactly, even if it is a fallback, so ours gives up its generics too.
 */
final class OwnContainersFirst implements BeanFactoryPostProcessor {

    static final String AUTO_CONFIGURED = "reliableStreamsListenerContainer";

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        for (String name : beans.getBeanNamesForType(StreamMessageListenerContainer.class, true, false)) {
            if (beans.containsBeanDefinition(name)
                    && beans.getMergedBeanDefinition(name).getResolvableType().hasUnresolvableGenerics()
                    && beans.getBeanDefinition(AUTO_CONFIGURED) instanceof RootBeanDefinition ours) {
                ours.setTargetType(ResolvableType.forClass(StreamMessageListenerContainer.class));
            }
        }
    }
}
