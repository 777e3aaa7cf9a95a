package io.github.reliablestreams.autoconfigure;

import io.github.reliablestreams.internal.container.Listeners;
import java.util.Map;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;

/** Sets up the health contributor {@code reliableStreams}. */
@AutoConfiguration(after = ReliableStreamsAutoConfiguration.class)
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnBean(Listeners.class)
@ConditionalOnEnabledHealthIndicator("reliable-streams")
public final class StreamHealthAutoConfiguration {

    /** It reports what the listeners have met, and asks Redis nothing. */
    @Bean
    @ConditionalOnMissingBean(name = {"reliableStreamsHealthIndicator", "reliableStreamsHealthContributor"})
    HealthIndicator reliableStreamsHealthIndicator(Listeners listeners) {
        return () -> {
            Map<String, String> problems = listeners.problems();
            return (problems.isEmpty() ? Health.up() : Health.down())
                    .withDetails(problems)
                    .build();
        };
    }
}
