package io.github.reliablestreams.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows the end of a stream's key without a group. One thread reads, and any may close. */
public final class TailReader {

    private final Redis redis;
    private final byte[] key;
    private final OwnConnection connection;
    private final Bell bell;
    private final long createdAt = System.nanoTime();

    private boolean triedToStart;
    private volatile @Nullable String position;

    public TailReader(Redis redis, String key) {
        this.redis = redis;
        this.key = key.getBytes(UTF_8);
        this.connection = new OwnConnection(redis, this.key);
        this.bell = new Bell(connection, this.key);
    }

    public Bell bell() {
        return bell;
    }

    /** Finds out where the new entries begin. If Redis was away at first, they begin when this reader was created. */
    public void start(Runnable check) {
        if (position == null) {
            boolean late = triedToStart;
            triedToStart = true;
            check.run();
            position = late ? earlier(lastId(), creationAsId()) : lastId();
        }
    }

    /** Reads on while the bell rings, and silences it once there is no more. */
    public Fetched poll(int count, long bytes) {
        String after = requireNonNull(position);
        if (connection.isNew()) {
            // A promoted replica may lack the last entries, and give the next ones lower ids.
            after = earlier(after, lastId());
            position = after;
        }
        Request request = new Request("XREAD")
                .add("COUNT")
                .add(count)
                .add("STREAMS")
                .add(key)
                .add(after);
        Fetched read = bell.noting(connection.get().call(request, new ReadOutput(bytes)), count);
        if (read.entries().isEmpty()) {
            bell.caughtUpAt(after);
        } else {
            position = read.lastId();
        }
        return read;
    }

    /** Tells any thread whether the last entry has been read. */
    public boolean isAtEnd() {
        String last = lastId(redis.shared(key));
        String reached = position;
        return reached != null && earlier(last, reached).equals(last);
    }

    /** Ends a read in progress, and refuses further ones. */
    public void close() {
        connection.close();
        bell.wake();
    }

    private static String earlier(String one, String other) {
        return EntryId.parse(one).isAfter(EntryId.parse(other)) ? other : one;
    }

    private String lastId() {
        return lastId(connection.get());
    }

    private String lastId(Connection through) {
        List<Reply> last = through.call(new Request("XREVRANGE")
                        .add(key)
                        .add("+")
                        .add("-")
                        .add("COUNT")
                        .add(1))
                .items();
        return last.isEmpty() ? GroupReader.BEGINNING : last.get(0).get(0).text();
    }

    private String creationAsId() {
        Reply time = connection.get().call(new Request("TIME"));
        long now = Long.parseLong(time.get(0).text()) * 1000
                + Long.parseLong(time.get(1).text()) / 1000;
        return (now - NANOSECONDS.toMillis(System.nanoTime() - createdAt)) + "-0";
    }
}
