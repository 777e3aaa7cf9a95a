package io.github.reliablestreams.internal.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Request;
import io.micrometer.core.instrument.Clock;
import org.jspecify.annotations.Nullable;

/**
 * A read that blocks in Redis, on a connection of its own, and holds no thread meanwhile. One thread at a time uses it,
 * and any may close it or ask whether it is overdue.
 */
public final class BlockingRead {

    /** Redis ends a block a little late. */
    private static final long SLACK_MILLIS = 500;

    private final OwnConnection connection;
    private final Clock clock;
    private final Runnable onEnd;

    private volatile Connection.@Nullable Call<Fetched> call;
    private volatile long overdueAt;

    /** Takes a task to run when a read has ended, which must not block. */
    BlockingRead(OwnConnection connection, Clock clock, Runnable onEnd) {
        this.connection = connection;
        this.clock = clock;
        this.onEnd = onEnd;
    }

    /** Tells whether a read has begun and its result has not been taken. The connection is in use until then. */
    public boolean isUnderway() {
        return call != null;
    }

    /** Tells whether the read should have ended, so that {@link #takeResult} has to find out what became of it. */
    public boolean isOverdue() {
        return call != null && clock.monotonicTime() - overdueAt > 0;
    }

    /** Returns the result of the read if it has ended, or throws its failure. It waits only for one that is overdue. */
    public @Nullable Fetched takeResult() {
        Connection.Call<Fetched> current = call;
        if (current == null || !(current.isDone() || isOverdue())) {
            return null;
        }
        call = null;
        return current.await();
    }

    /** Ends a command in progress, and refuses further ones. */
    public void close() {
        connection.close();
    }

    void begin(Request request, long blockMillis, long mostBytes) {
        long now = clock.monotonicTime();
        Connection.Call<Fetched> begun = connection.get().send(request, new ReadOutput(mostBytes, now));
        overdueAt = now + MILLISECONDS.toNanos(blockMillis + SLACK_MILLIS);
        call = begun;
        begun.whenDone(onEnd);
    }

    /** Drops the read that is underway, with its connection, and tells whether there was one. */
    boolean cancel() {
        boolean underway = call != null;
        if (underway) {
            connection.disconnect();
        }
        call = null;
        return underway;
    }
}
