package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.entry.Fields;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Fetches entries for one consumer, over a connection of its own. One thread at a time uses it. */
public final class GroupReader extends WatchingReader {

    /** Precedes every entry's id. */
    public static final String BEGINNING = "0-0";

    /** How long one wait for a new entry lasts. */
    static final long WATCH_MILLIS = 8000;

    private static final long MOST_ALLOWANCE_MILLIS = 60_000;

    // A read that reaches either size suggests a backlog. Larger reads would leave Redis and the JVM less to overlap.
    private static final int LARGE_READ_ENTRIES = 500;
    private static final long LARGE_READ_BYTES = 512 << 10;

    private final GroupStore store;

    /** A script returns at least one entry of any size. If that is too slow for the link, each try gets more time. */
    private long allowanceMillis;

    /** How many entries each read asks for in a backlog, or 0 outside one. */
    private int backlogCount;

    /** Takes a task to run when a wait for new entries has ended, which must not block. */
    public GroupReader(GroupStore store, Runnable onNewEntries) {
        super(store, WATCH_MILLIS, onNewEntries);
        this.store = store;
    }

    /** Reads new entries, if there are any now. */
    public Fetched read(int count, long bytes) {
        return connection().call(readRequest(count, 0), output(bytes));
    }

    public boolean mayBeginRead() {
        return backlogCount > 0 ? !hasTwoUnderway() : !isUnderway();
    }

    /**
     * Begins a read that waits for new entries. Its result comes from {@link #takeRead}. In a backlog, two reads share
     * the room and neither waits, so that Redis works on one while the other's reply is decoded. Each of them has to
     * bring whole batches.
     */
    public void beginRead(int count, long bytes, int batchSize, long blockMillis) {
        backlogCount -= backlogCount % batchSize;
        if (count < 2 * backlogCount) {
            backlogCount = 0;
        }
        if (backlogCount > 0) {
            begin(readRequest(backlogCount, 0), 0, bytes / 2);
        } else if (!isUnderway()) {
            begin(readRequest(count, blockMillis), blockMillis, bytes);
        }
    }

    /** Returns the result of the oldest read that is underway, if it has ended. */
    public @Nullable Fetched takeRead() {
        Fetched read = takeResult();
        if (read != null) {
            backlogCount = backlogCountAfter(read);
            if (!read.skipped().isEmpty()) {
                // The caller hands back all that it doesn't hold. The next read's entries have to be among those.
                awaitAndDiscard();
            }
        }
        return read;
    }

    @Override
    public boolean stopWaiting() {
        backlogCount = 0;
        return super.stopWaiting();
    }

    /** Reads new entries, and goes back to watching once there are no more. */
    public Fetched poll(int count, long bytes) {
        Fetched read = noting(read(count, bytes), count);
        if (read.entries().isEmpty()) {
            pendingAfter(BEGINNING, 0);
        }
        return read;
    }

    /**
     * Like {@link #poll}, but skips all that it reads unless that directly follows the pending entries that the caller
     * knows. Checking after the read is enough, since whatever becomes pending later also comes later in the stream.
     */
    public Fetched pollInOrder(String knownUpTo, int count, long bytes) {
        Connection current = connection();
        Connection.Call<Fetched> reading = current.send(readRequest(count, 0), output(bytes));
        Connection.Call<Reply> checking =
                current.send(new Request("XPENDING", key, store.group(), "(" + knownUpTo, "+", 1), Reply.output());
        Fetched read = reading.await();
        List<Reply> unknown = checking.await().items();
        EntryId first = read.firstId();
        if (first == null) {
            return noting(read, count);
        }
        boolean overtakes =
                !unknown.isEmpty() && first.isAfter(EntryId.parse(unknown.get(0).text(0)));
        return overtakes || read.goesBackTo(knownUpTo) ? read.allSkipped() : noting(read, count);
    }

    /** Lists the group's next pending entries, whoever owns them. If there are none, it goes back to watching. */
    public List<Pending> pendingAfter(String id, int most) {
        Reply reply = Script.LIST_PENDING.run(connection(), store.groupKeys(), store.group(), id, most, Fields.KEY);
        if (reply.get(1).items().isEmpty()) {
            caughtUpAt(reply.text(0));
        }
        return reply.get(1)
                .map(pending -> new Pending(
                        pending.text(0),
                        pending.items().size() == 1
                                ? null
                                : Fields.asText(pending.get(1).bytes())));
    }

    /** Takes parked entries that are due: any, or else only from among these ids. */
    public Fetched claimDue(List<String> ids, int count, long bytes) {
        return claim(ids, count, bytes, "due", 0);
    }

    /**
     * Takes a group of suspects, whose size goes by how many messages the listener runs at once and by their crashes.
     * In solitude it takes one, and records that it runs alone.
     */
    public Fetched claimSuspects(List<String> ids, int count, long bytes, long messagesAtOnce, boolean inSolitude) {
        return claim(ids, count, bytes, inSolitude ? "alone" : "group", messagesAtOnce);
    }

    /** Tells, in one command, whether the group has read up to exactly this id and has nothing pending. */
    @Override
    boolean isStillCaughtUp(String id) {
        Reply groups = connection().call(new Request("XINFO", "GROUPS", key));
        return groups.items().stream()
                .anyMatch(group -> group.get("name").text().equals(store.group())
                        && group.get("last-delivered-id").text().equals(id)
                        && group.get("pending").number() == 0);
    }

    private int backlogCountAfter(Fetched read) {
        List<Entry> entries = read.entries();
        long bytes = 0;
        for (Entry entry : entries) {
            bytes += entry.fields().size();
        }
        long large = Math.max(Math.min(LARGE_READ_BYTES * entries.size() / Math.max(bytes, 1), LARGE_READ_ENTRIES), 1);
        boolean wasFull = entries.size() >= large || entries.size() == backlogCount;
        return wasFull && !entries.isEmpty() && read.skipped().isEmpty() ? (int) large : 0;
    }

    private ReadOutput output(long bytes) {
        return new ReadOutput(bytes, clock.monotonicTime());
    }

    private Request readRequest(int count, long blockMillis) {
        Request request = new Request("XREADGROUP", "GROUP", store.group(), store.consumer(), "COUNT", count);
        if (blockMillis > 0) {
            request.add("BLOCK").add(blockMillis);
        }
        return request.add("STREAMS").add(key).add(">");
    }

    private Fetched claim(List<String> ids, int count, long bytes, String which, long messagesAtOnce) {
        long requestedAt = clock.monotonicTime();
        Function<Connection, Reply> script = free -> {
            long allowance = allowanceMillis;
            allowanceMillis = Math.min(2 * allowance + 1000, MOST_ALLOWANCE_MILLIS);
            return Script.CLAIM.runWith(
                    free,
                    store.groupKeys(),
                    request -> request.addEach(store.group(), store.consumer(), ConsumerName.PARKING)
                            .addEach(count, bytes, which, messagesAtOnce, ids)
                            .allow(allowance));
        };
        Reply reply = isUnderway() ? redis.exclusively(key, script) : script.apply(connection());
        allowanceMillis = 0;
        return new Fetched(
                requestedAt,
                reply.get(1).map(GroupReader::entry),
                List.of(),
                reply.get(2).map(Reply::text),
                reply.get(3).items().stream()
                        .collect(Collectors.toMap(refused -> refused.text(0), refused -> refused.number(1), Math::max)),
                ParkedEntries.of(reply.get(0)));
    }

    private static Entry entry(Reply claimed) {
        // A last error starts with its kind. Only a dead-letter listener parks an entry for its crashes.
        String record = claimed.text(2).split(" ", 2)[0];
        Entry.Past past = switch (record) {
            case "" -> Entry.Past.NONE;
            case "condemned", "!crash" -> Entry.Past.CONDEMNED;
            case "!non_retryable" -> Entry.Past.OTHER;
            default -> record.startsWith("!") ? Entry.Past.FAILED : Entry.Past.OTHER;
        };
        return Entry.of(claimed.text(0), claimed.get(3).fields(), (int) claimed.number(1), past);
    }

    /**
     * A pending entry.
     *
     * @param key its message's key {@linkplain Fields#asText as text}, or {@code null} if it holds up no key
     */
    public record Pending(String id, @Nullable String key) {}
}
