package io.github.reliablestreams.internal.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Request;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Tells a reader that has caught up when its key has new entries, through a plain {@code XREAD} that takes none. So the
 * reader claims no room while it waits, and can be woken for other work.
 */
public final class Bell {

    /** It also rings this often by itself, since a group can be removed or moved back with no new entry. */
    private static final long BLOCK_MILLIS = 2000;

    private static final long OVERDUE = MILLISECONDS.toNanos(BLOCK_MILLIS + 500);

    private final OwnConnection connection;
    private final byte[] key;
    private final Semaphore signals = new Semaphore(0);

    private @Nullable String caughtUpAt;
    private Connection.@Nullable Call<Fetched> call;
    private long sentAt;

    Bell(OwnConnection connection, byte[] key) {
        this.connection = connection;
        this.key = key;
    }

    /** Tells whether a read may find something. If not, the connection is taken until it does. */
    public boolean isRinging() {
        Connection.Call<Fetched> current = call;
        if (current != null && (current.isDone() || System.nanoTime() - sentAt > OVERDUE)) {
            call = null;
            current.await();
        } else if (caughtUpAt != null) {
            listen(caughtUpAt);
        }
        return call == null;
    }

    /** Waits until it may be ringing, or for {@link #wake}. */
    public void await(long millis) throws InterruptedException {
        if (signals.tryAcquire(millis, MILLISECONDS)) {
            signals.drainPermits();
        }
    }

    /** Ends a wait, from any thread. */
    public void wake() {
        signals.release();
    }

    /** Forgets that the reader had caught up. */
    public void reset() {
        if (call != null) {
            connection.disconnect();
        }
        call = null;
        caughtUpAt = null;
    }

    boolean isListening() {
        return call != null;
    }

    void caughtUpAt(String id) {
        caughtUpAt = id;
    }

    /** Notes a read that was given fewer entries than it asked for, but some. */
    Fetched noting(Fetched read, int asked) {
        if (!read.entries().isEmpty()
                && read.entries().size() < asked
                && read.skipped().isEmpty()) {
            caughtUpAt = read.lastId();
        }
        return read;
    }

    private void listen(String afterId) {
        caughtUpAt = null;
        sentAt = System.nanoTime();
        Request request = new Request("XREAD")
                .add("COUNT")
                .add(1)
                .add("BLOCK")
                .add(BLOCK_MILLIS)
                .allow(BLOCK_MILLIS)
                .add("STREAMS")
                .add(key)
                .add(afterId);
        call = connection.get().send(request, new ReadOutput(0));
        call.whenDone(this::wake);
    }
}
