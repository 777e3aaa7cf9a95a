package io.github.reliablestreams.internal.redis;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.config.Settings;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.SmartLifecycle;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * The way to the application's Redis, over connections of our own. It can be used before the context starts, as the
 * application's connection factory can, and stops just before that factory does.
 */
public final class Redis implements SmartLifecycle, AutoCloseable {

    private final LettuceConnectionFactory factory;
    private final RedisConfiguration configuration;
    private final Durability durability;
    private final ServerWatch watch;

    private volatile @Nullable ConnectionPool pool;
    private volatile boolean running;

    public Redis(LettuceConnectionFactory factory, Settings settings) {
        this.factory = factory;
        // The factory has no getter for a static master/replica configuration.
        this.configuration =
                (RedisConfiguration) requireNonNull(new DirectFieldAccessor(factory).getPropertyValue("configuration"));
        this.durability = new Durability(this, settings.send());
        this.watch = new ServerWatch(this, new ServerCheck(settings, durability), durability);
        this.pool = new ConnectionPool(factory, configuration);
    }

    @Override
    public synchronized void start() {
        if (pool == null) {
            pool = new ConnectionPool(factory, configuration);
        }
        watch.start();
        running = true;
    }

    @Override
    public synchronized void stop() {
        running = false;
        ConnectionPool closing = pool;
        pool = null;
        watch.stop();
        if (closing != null) {
            closing.close();
        }
    }

    @Override
    public void close() {
        stop();
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return factory.getPhase() + 1;
    }

    Durability durability() {
        return durability;
    }

    Node primaryOf(byte[] key) {
        return pool().topology().primaryOf(key);
    }

    Connection shared(byte[] key) {
        return pool().shared(primaryOf(key));
    }

    /** Does work that may block on a connection that nobody else uses meanwhile. */
    <T> T exclusively(byte[] key, Function<Connection, T> work) {
        ConnectionPool current = pool();
        Connection connection = current.borrow(primaryOf(key));
        try {
            return work.apply(connection);
        } finally {
            current.giveBack(connection);
        }
    }

    /** Writes on one connection, and waits until that is as durable as a send. */
    <T> T durably(byte[] key, Function<Connection, T> write) {
        return exclusively(key, writer -> {
            T result = write.apply(writer);
            durability.confirm(writer);
            return result;
        });
    }

    ConnectionPool pool() {
        ConnectionPool current = pool;
        if (current == null) {
            throw stopped();
        }
        return current;
    }

    static RedisFailure stopped() {
        return new RedisFailure(RedisFailure.Kind.UNAVAILABLE, "The application has stopped", null);
    }
}
