package io.github.reliablestreams.internal.consumer;

import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisStreamCommands;

/** Tells a native image of the proxy through which {@link ReadLoop} serves Spring Data's container. */
final class ReadLoopHints implements RuntimeHintsRegistrar {

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        hints.proxies().registerJdkProxy(RedisConnection.class, RedisStreamCommands.class);
    }
}
