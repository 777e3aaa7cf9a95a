package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.ConnectionPool;
import io.github.reliablestreams.internal.client.Node;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.client.StreamServer;
import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.durability.Durability;
import io.github.reliablestreams.internal.durability.ServerCheck;
import io.github.reliablestreams.internal.durability.ServerWatch;
import io.github.reliablestreams.internal.runtime.Scheduler;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/**
 * Gives the stores the library's own connections to Redis. It can be used before the context starts, as the
 * application's connection factory can, and stops just before that factory does.
 */
public final class Redis implements SmartLifecycle, AutoCloseable {

    private final StreamServer server;
    private final Settings settings;
    private final Scheduler scheduler;
    private final ServerCheck check;
    private final Lookouts lookouts;

    private volatile Run run;
    private volatile boolean running;
    private volatile boolean stopped;

    /** Connects to nothing yet. */
    public Redis(StreamServer server, Settings settings, Scheduler scheduler) {
        this.server = server;
        this.settings = settings;
        this.scheduler = scheduler;
        this.check = new ServerCheck(settings);
        this.lookouts = new Lookouts(this);
        this.run = newRun();
    }

    @Override
    public synchronized void start() {
        if (stopped) {
            run = newRun();
            stopped = false;
        }
        if (!running) {
            run.watch().start();
            running = true;
        }
    }

    @Override
    public synchronized void stop() {
        running = false;
        if (!stopped) {
            stopped = true;
            run.watch().stop();
            run.pool().close();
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
        return server.phase() + 1;
    }

    public Scheduler scheduler() {
        return scheduler;
    }

    /** Returns the Redis keys of a stream, a partition or a dead-letter stream. */
    public Keys keysOf(String name) {
        return new Keys(keyPrefix(), name);
    }

    String keyPrefix() {
        return settings.keyPrefix();
    }

    Lookouts lookouts() {
        return lookouts;
    }

    Durability durability() {
        return run.durability();
    }

    Node primaryOf(byte[] key) {
        return pool().topology().primaryOf(key);
    }

    public Connection shared(byte[] key) {
        return pool().shared(primaryOf(key));
    }

    /** Returns the shared connection to a key's primary if it is open. It never blocks, connects or looks a primary up. */
    public @Nullable Connection sharedIfReady(byte[] key) {
        return stopped ? null : run.pool().sharedIfReady(key);
    }

    /** Closes up to so many of the connections to each server that nobody has borrowed. */
    public void closeSpareConnections(int most) {
        run.pool().closeSpare(most);
    }

    /** Runs a quick command whose first argument is a key. The others are as in {@link Request#addEach}. */
    Reply call(String command, byte[] key, Object... arguments) {
        return shared(key).call(new Request(command, key).addEach(arguments));
    }

    /** Runs a quick script on the primary of its keys. */
    Reply run(Script script, List<byte[]> keys, Object... arguments) {
        return script.run(shared(keys.get(0)), keys, arguments);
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
        return exclusively(
                key, writer -> durability().write(writer, write, settings.send().timeout()));
    }

    ConnectionPool pool() {
        if (stopped) {
            throw RedisFailure.stopped();
        }
        return run.pool();
    }

    private Run newRun() {
        ConnectionPool pool = new ConnectionPool(server.describe(), scheduler);
        Durability durability = new Durability(pool, settings.send(), scheduler);
        return new Run(pool, durability, new ServerWatch(pool, check, durability, scheduler));
    }

    /** What lasts from a start to the next stop. */
    private record Run(ConnectionPool pool, Durability durability, ServerWatch watch) {}
}
