package io.github.reliablestreams.autoconfigure.endpoint;

import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Puts the {@link Guard} in front of whichever server has the endpoint: the application's or the management port's. */
@ManagementContextConfiguration(proxyBeanMethods = false)
class GuardConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    @ConditionalOnBean(Guard.class)
    static class OnServlet {

        @Bean
        ServletGuardFilter streamsEndpointFilter(Guard guard) {
            return new ServletGuardFilter(guard);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    @ConditionalOnBean(Guard.class)
    static class OnWebFlux {

        @Bean
        ReactiveGuardFilter streamsEndpointFilter(Guard guard) {
            return new ReactiveGuardFilter(guard);
        }
    }
}
