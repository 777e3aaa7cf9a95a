package io.github.reliablestreams.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import java.util.List;
import java.util.Map;

/** Follows the end of a stream's key without a group. One thread reads, and any may close. */
public final class TailReader {

    private static final Fetched NOTHING = new Fetched(List.of(), List.of(), List.of(), Map.of(), null);

    private final Redis redis;
    private final byte[] key;
    private final OwnConnection connection;
    private final Bell bell;
    private final TailPosition position;
    private final long createdAt = System.nanoTime();

    private boolean triedToStart;
    private volatile boolean started;

    public TailReader(Redis redis, String key) {
        this.redis = redis;
        this.key = key.getBytes(UTF_8);
        this.connection = new OwnConnection(redis, this.key);
        this.bell = new Bell(connection, this.key);
        this.position = new TailPosition(this.key);
    }

    public Bell bell() {
        return bell;
    }

    /** Finds out where the new entries begin. If Redis was away at first, they begin when this reader was created. */
    public void start(Runnable check) {
        if (!started) {
            boolean late = triedToStart;
            triedToStart = true;
            check.run();
            position.moveTo(connection.get(), late ? creationAsId() : "+");
            position.verify(connection.get());
            started = true;
        }
    }

    /** Reads on while the bell rings, and silences it once there is no more. */
    public Fetched poll(int count, long bytes) {
        Connection server = connection.get();
        Fetched read = position.verify(server) ? server.call(readRequest(count), new ReadOutput(bytes)) : NOTHING;
        position.pass(read.entries());
        if (read.entries().isEmpty()) {
            bell.caughtUpAt(position.id());
        }
        return bell.noting(read, count);
    }

    /** Tells any thread whether the last entry has been read. */
    public boolean isAtEnd() {
        Request request =
                new Request("XREVRANGE").add(key).add("+").add("-").add("COUNT").add(1);
        List<Reply> last = redis.shared(key).call(request).items();
        return started && (last.isEmpty() || last.get(0).get(0).text().equals(position.id()));
    }

    /** Ends a read in progress, and refuses further ones. */
    public void close() {
        connection.close();
        bell.wake();
    }

    private Request readRequest(int count) {
        return new Request("XREAD")
                .add("COUNT")
                .add(count)
                .add("STREAMS")
                .add(key)
                .add(position.id());
    }

    private String creationAsId() {
        Reply time = connection.get().call(new Request("TIME"));
        long now = Long.parseLong(time.get(0).text()) * 1000
                + Long.parseLong(time.get(1).text()) / 1000;
        return (now - NANOSECONDS.toMillis(System.nanoTime() - createdAt)) + "-0";
    }
}
