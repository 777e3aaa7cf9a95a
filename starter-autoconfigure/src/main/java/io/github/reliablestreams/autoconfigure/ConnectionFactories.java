package io.github.reliablestreams.autoconfigure;

import io.github.reliablestreams.internal.config.ConfigurationException;
import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Picks the connection factory whose server and credentials the streams use. */
final class ConnectionFactories {

    private ConnectionFactories() {}

    static LettuceConnectionFactory choose(ObjectProvider<RedisConnectionFactory> factories) {
        if (factories.getIfUnique() instanceof LettuceConnectionFactory primary) {
            return primary;
        }
        List<RedisConnectionFactory> all = factories.stream().toList();
        List<LettuceConnectionFactory> lettuce = all.stream()
                .filter(LettuceConnectionFactory.class::isInstance)
                .map(LettuceConnectionFactory.class::cast)
                .toList();
        if (lettuce.size() > 1) {
            throw new ConfigurationException(
                    "The application has " + lettuce.size() + " LettuceConnectionFactory beans, and Reliable Streams"
                            + " can't tell which Redis holds the streams.",
                    "Mark that one @Primary.");
        }
        if (lettuce.isEmpty()) {
            throw new ConfigurationException(
                    "Reliable Streams needs a LettuceConnectionFactory, but the application's Redis connection"
                            + " factories are "
                            + all.stream()
                                    .map(factory -> factory.getClass().getName())
                                    .toList() + ".",
                    "Set spring.data.redis.client-type=lettuce, or declare a LettuceConnectionFactory bean as well.");
        }
        return lettuce.get(0);
    }
}
