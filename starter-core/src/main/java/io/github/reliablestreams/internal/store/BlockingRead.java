package io.github.reliablestreams.internal.store;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Node;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Request;
import io.micrometer.core.instrument.Clock;
import org.jspecify.annotations.Nullable;

/**
 * A reader's own connection to a key's primary, on which a read can block without holding a thread. One thread at a time
 * uses it, and any may close it or ask whether its read is overdue.
 */
public class BlockingRead {

    /** Redis ends a block a little late. */
    private static final long SLACK_MILLIS = 500;

    final Redis redis;
    final byte[] key;
    final Clock clock;

    private final Runnable onEnd;

    private volatile @Nullable Connection connection;
    private volatile boolean closed;
    private boolean replaced;

    private volatile Connection.@Nullable Call<Fetched> call;
    private volatile long overdueAt;

    /** A second read, which was sent while the first was underway. */
    private Connection.@Nullable Call<Fetched> following;

    /** The shared connection when the read began. Lookouts keep that busy, so it shows a lost server sooner. */
    private volatile @Nullable Connection witness;

    /** Takes a task to run when a read has ended, which must not block. */
    BlockingRead(Redis redis, byte[] key, Runnable onEnd) {
        this.redis = redis;
        this.key = key;
        this.clock = redis.scheduler();
        this.onEnd = onEnd;
    }

    /** Tells whether a read has begun and its result has not been taken. The connection is in use until then. */
    public boolean isUnderway() {
        return call != null;
    }

    /** Tells whether the read has to be ended, so that {@link #takeResult} has to be called although it hasn't. */
    public boolean isOverdue() {
        return call != null && (clock.monotonicTime() - overdueAt > 0 || hasLostItsServer());
    }

    /** Returns the result of the read if it has ended, or throws its failure. It waits only for one that is overdue. */
    public @Nullable Fetched takeResult() {
        Connection.Call<Fetched> current = call;
        if (current == null || !(current.isDone() || isOverdue())) {
            return null;
        }
        if (!current.isDone() && hasLostItsServer()) {
            cancel();
            throw RedisFailure.unconfirmed(
                    "Redis at " + requireNonNull(witness).node() + " is out of reach, or is no longer the primary");
        }
        call = following;
        following = null;
        return current.await();
    }

    /** Ends a command in progress, and refuses further ones. */
    public void close() {
        closed = true;
        disconnect();
    }

    /** Returns the connection, for a command that doesn't block. It connects first if need be. */
    Connection connection() {
        Connection current = connection;
        boolean open = current != null && current.isOpen();
        Node primary = redis.primaryOf(key);
        if (current != null && open && current.node().equals(primary)) {
            return current;
        }
        disconnect();
        current = redis.pool().borrow(primary);
        connection = current;
        replaced = true;
        if (closed) {
            current.close();
        }
        return current;
    }

    /** Tells whether the connection has changed since last asked. After a failover, Redis may have forgotten writes. */
    public boolean hasReconnected() {
        connection();
        boolean answer = replaced;
        replaced = false;
        return answer;
    }

    boolean hasTwoUnderway() {
        return following != null;
    }

    /** Begins a read. It may follow one that is underway if neither of them blocks. */
    void begin(Request request, long blockMillis, long mostBytes) {
        long now = clock.monotonicTime();
        Connection.Call<Fetched> begun = connection().send(request, new ReadOutput(mostBytes, now));
        overdueAt = now + MILLISECONDS.toNanos(blockMillis + SLACK_MILLIS);
        witness = redis.sharedIfReady(key);
        if (call == null) {
            call = begun;
        } else {
            following = begun;
        }
        begun.whenDone(onEnd);
    }

    /** Begins to wait for an entry past an id. The result has only that entry's id. */
    void beginWatch(String afterId, long blockMillis) {
        begin(new Request("XREAD", "COUNT", 1, "BLOCK", blockMillis, "STREAMS", key, afterId), blockMillis, 0);
    }

    /** Lets the read that is underway end, if there is one, and ignores its result. It must be one that doesn't block. */
    void awaitAndDiscard() {
        Connection.Call<Fetched> current = call;
        call = null;
        if (current != null) {
            current.await();
        }
    }

    /** Drops the read that is underway, with its connection, and tells whether there was one. */
    boolean cancel() {
        boolean underway = call != null;
        if (underway) {
            disconnect();
        }
        call = null;
        following = null;
        return underway;
    }

    private void disconnect() {
        Connection current = connection;
        connection = null;
        if (current != null) {
            current.close();
        }
    }

    private boolean hasLostItsServer() {
        Connection then = witness;
        return then != null && (!then.isOpen() || !then.equals(requireNonNullElse(redis.sharedIfReady(key), then)));
    }
}
