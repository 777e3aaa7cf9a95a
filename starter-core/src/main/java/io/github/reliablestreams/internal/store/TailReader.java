package io.github.reliablestreams.internal.store;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import java.util.List;

/** Follows the end of a stream's key without a group. One thread reads, and any may close. */
public final class TailReader extends WatchingReader {

    /** Each wait is followed by a poll, which finds out whether the stream has been replaced. */
    private static final long WATCH_MILLIS = 3400;

    private final TailPosition position;
    private final long createdAt;

    private boolean triedToStart;
    private volatile boolean started;

    /** Takes a task to run when a wait for new entries has ended, which must not block. */
    public TailReader(GroupStore store, Runnable onNewEntries) {
        super(store, WATCH_MILLIS, onNewEntries);
        this.createdAt = clock.monotonicTime();
        this.position = new TailPosition(key);
    }

    /** Finds out where the new entries begin. If Redis was away at first, they begin when this reader was created. */
    public void start(Runnable check) {
        if (!started) {
            boolean late = triedToStart;
            triedToStart = true;
            check.run();
            position.moveTo(connection(), late ? lastIdBeforeCreation() : "+");
            position.verify(connection());
            started = true;
        }
    }

    /** Reads new entries, and goes back to watching once there are no more. */
    public Fetched poll(int count, long bytes) {
        Connection server = connection();
        long now = clock.monotonicTime();
        Fetched read = position.verify(server)
                ? server.call(
                        new Request("XREAD", "COUNT", count, "STREAMS", key, position.id()), new ReadOutput(bytes, now))
                : Fetched.read(now);
        position.pass(read.entries());
        if (read.entries().isEmpty()) {
            caughtUpAt(position.id());
        }
        return noting(read, count);
    }

    /** Tells any thread whether the last entry has been read. */
    public boolean isAtEnd() {
        List<Reply> last = redis.call("XREVRANGE", key, "+", "-", "COUNT", 1).items();
        return started && (last.isEmpty() || last.get(0).text(0).equals(position.id()));
    }

    @Override
    boolean isStillCaughtUp(String id) {
        return false;
    }

    /** It errs toward the past, so that a message from the millisecond of the creation counts as new. */
    private String lastIdBeforeCreation() {
        long createdAtMicros = connection().serverMicros() - NANOSECONDS.toMicros(clock.monotonicTime() - createdAt);
        return "(" + createdAtMicros / 1000 + "-0";
    }
}
