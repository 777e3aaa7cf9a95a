package io.github.reliablestreams.internal.redis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fetches entries for one consumer, over a connection of its own. One thread reads, and any may close. */
public final class GroupReader {

    private static final long MOST_ALLOWANCE_MILLIS = 60_000;

    private final Redis redis;
    private final GroupStore store;

    private volatile @Nullable Connection connection;
    private volatile boolean closed;

    /** A claim returns at least one entry of any size. If that is too slow for the link, each try gets more time. */
    private long claimAllowanceMillis;

    GroupReader(Redis redis, GroupStore store) {
        this.redis = redis;
        this.store = store;
    }

    /** Reads new entries, waiting up to {@code blockMillis} for the first. */
    public Fetched read(int count, long bytes, long blockMillis) {
        Request request = new Request("XREADGROUP")
                .add("GROUP")
                .add(store.group())
                .add(store.consumer())
                .add("COUNT")
                .add(count);
        if (blockMillis > 0) {
            request.add("BLOCK").add(blockMillis).allow(blockMillis);
        }
        return connection().call(request.add("STREAMS").add(store.stream()).add(">"), new ReadOutput(bytes));
    }

    /** Takes parked entries that are due. */
    public Fetched claimDue(int count, long bytes) {
        return claim(count, bytes, "due");
    }

    /** Takes one suspect, and records that it is started alone. */
    public Fetched claimSuspect() {
        return claim(1, 1, "suspect");
    }

    /** Ends a read in progress, and refuses further ones. */
    public void close() {
        closed = true;
        Connection current = connection;
        if (current != null) {
            current.close();
        }
    }

    private Fetched claim(int count, long bytes, String which) {
        Connection own = connection();
        long allowance = claimAllowanceMillis;
        claimAllowanceMillis = Math.min(2 * allowance + 1000, MOST_ALLOWANCE_MILLIS);
        Reply reply = Script.CLAIM.run(
                own,
                store.groupKeys(),
                request -> request.add(store.group())
                        .add(store.consumer())
                        .add(ConsumerName.PARKING)
                        .add(count)
                        .add(bytes)
                        .add(which)
                        .allow(allowance));
        claimAllowanceMillis = 0;
        return new Fetched(
                reply.get(1).items().stream().map(GroupReader::entry).toList(),
                List.of(),
                reply.get(2).items().stream().map(Reply::text).toList(),
                Schedule.of(reply.get(0)));
    }

    private static Entry entry(Reply claimed) {
        Entry.Crashes crashes = switch (claimed.get(2).text()) {
            case "" -> Entry.Crashes.NONE;
            case "condemned" -> Entry.Crashes.CONDEMNED;
            default -> Entry.Crashes.SOME;
        };
        Fields fields =
                new Fields(claimed.get(3).items().stream().map(Reply::bytes).toArray(byte[][]::new));
        return Entry.of(claimed.get(0).text(), fields, (int) claimed.get(1).number(), crashes);
    }

    private Connection connection() {
        Connection current = connection;
        boolean open = current != null && current.isOpen();
        Node primary = redis.primaryOf(store.stream());
        if (current != null && open && current.node().equals(primary)) {
            return current;
        }
        if (current != null) {
            current.close();
        }
        current = redis.pool().borrow(primary);
        connection = current;
        if (closed) {
            current.close();
        }
        return current;
    }
}
