package io.github.reliablestreams.internal.redis;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Fetches entries for one consumer, over a connection of its own. One thread reads, and any may close. */
public final class GroupReader {

    /** Precedes every entry's id. */
    public static final String BEGINNING = "0-0";

    private static final long MOST_ALLOWANCE_MILLIS = 60_000;

    private final Redis redis;
    private final GroupStore store;
    private final OwnConnection connection;
    private final Bell bell;

    /** A script returns at least one entry of any size. If that is too slow for the link, each try gets more time. */
    private long allowanceMillis;

    GroupReader(Redis redis, GroupStore store) {
        this.redis = redis;
        this.store = store;
        this.connection = new OwnConnection(redis, store.stream());
        this.bell = new Bell(connection, store.stream());
    }

    public Bell bell() {
        return bell;
    }

    /** Reads new entries, waiting up to {@code blockMillis} for the first. */
    public Fetched read(int count, long bytes, long blockMillis) {
        return connection.get().call(readRequest(count, blockMillis), new ReadOutput(bytes));
    }

    /** Reads new entries while the bell rings, and silences it once there are no more. */
    public Fetched poll(int count, long bytes) {
        Fetched read = bell.noting(read(count, bytes, 0), count);
        if (read.entries().isEmpty()) {
            silenceBell();
        }
        return read;
    }

    /**
     * Like {@link #poll}, but skips all that it reads unless that directly follows the pending entries that the caller
     * knows. Checking after the read is enough, since whatever becomes pending later also comes later in the stream.
     */
    public Fetched pollInOrder(String knownUpTo, int count, long bytes) {
        Connection current = connection.get();
        Connection.Call<Fetched> reading = current.send(readRequest(count, 0), new ReadOutput(bytes));
        Connection.Call<Reply> checking = current.send(
                new Request("XPENDING")
                        .add(store.stream())
                        .add(store.group())
                        .add("(" + knownUpTo)
                        .add("+")
                        .add(1),
                Reply.output());
        Fetched read = reading.await();
        List<Reply> unknown = checking.await().items();
        EntryId first = read.firstId();
        if (first == null) {
            return read;
        }
        boolean overtakes = !unknown.isEmpty()
                && first.isAfter(EntryId.parse(unknown.get(0).get(0).text()));
        return overtakes || read.goesBackTo(knownUpTo) ? read.allSkipped() : bell.noting(read, count);
    }

    /** Lists the group's next pending entries, whoever owns them. If there are none, it silences the bell. */
    public List<Pending> pendingAfter(String id, int most) {
        Reply reply = Script.LIST_PENDING.run(
                connection.get(),
                List.of(store.stream(), new Keys(store.key()).waitingLetters(store.group())),
                request -> request.add(store.group()).add(id).add(most).add(Fields.KEY));
        if (reply.get(1).items().isEmpty()) {
            bell.caughtUpAt(reply.get(0).text());
        }
        return reply.get(1).items().stream()
                .map(pending -> new Pending(
                        pending.get(0).text(),
                        pending.items().size() == 1
                                ? null
                                : Fields.asText(pending.get(1).bytes())))
                .toList();
    }

    /** Takes parked entries that are due. */
    public Fetched claimDue(int count, long bytes) {
        return claim(count, bytes, "due", List.of());
    }

    /** Takes those of these entries that are parked and due, and looks no further once it has enough. */
    public Fetched claimDue(List<String> ids, int count, long bytes) {
        return claim(count, bytes, "due", ids);
    }

    /** Takes one suspect, and records that it is started alone. */
    public Fetched claimSuspect() {
        return claim(1, 1, "suspect", List.of());
    }

    public Fetched claimSuspect(String id) {
        return claim(1, 1, "suspect", List.of(id));
    }

    /** Tells whether the connection has changed since last asked. After a failover, Redis may have forgotten writes. */
    public boolean hasReconnected() {
        return connection.isNew();
    }

    /** Ends a read in progress, and refuses further ones. */
    public void close() {
        connection.close();
        bell.wake();
    }

    private void silenceBell() {
        pendingAfter(BEGINNING, 0);
    }

    private Request readRequest(int count, long blockMillis) {
        Request request = new Request("XREADGROUP")
                .add("GROUP")
                .add(store.group())
                .add(store.consumer())
                .add("COUNT")
                .add(count);
        if (blockMillis > 0) {
            request.add("BLOCK").add(blockMillis).allow(blockMillis);
        }
        return request.add("STREAMS").add(store.stream()).add(">");
    }

    private Fetched claim(int count, long bytes, String which, List<String> ids) {
        Function<Connection, Reply> script = free -> {
            long allowance = allowanceMillis;
            allowanceMillis = Math.min(2 * allowance + 1000, MOST_ALLOWANCE_MILLIS);
            return Script.CLAIM.run(
                    free,
                    store.groupKeys(),
                    request -> request.add(store.group())
                            .add(store.consumer())
                            .add(ConsumerName.PARKING)
                            .add(count)
                            .add(bytes)
                            .add(which)
                            .addAll(ids)
                            .allow(allowance));
        };
        Reply reply = bell.isListening() ? redis.exclusively(store.stream(), script) : script.apply(connection.get());
        allowanceMillis = 0;
        return new Fetched(
                reply.get(1).items().stream().map(GroupReader::entry).toList(),
                List.of(),
                reply.get(2).items().stream().map(Reply::text).toList(),
                reply.get(3).items().stream()
                        .collect(Collectors.toMap(
                                refused -> refused.get(0).text(),
                                refused -> refused.get(1).number(),
                                Math::max)),
                Schedule.of(reply.get(0)));
    }

    private static Entry entry(Reply claimed) {
        Entry.Crashes crashes = switch (claimed.get(2).text()) {
            case "" -> Entry.Crashes.NONE;
            case "condemned" -> Entry.Crashes.CONDEMNED;
            default -> Entry.Crashes.SOME;
        };
        return Entry.of(
                claimed.get(0).text(),
                Fields.of(claimed.get(3)),
                (int) claimed.get(1).number(),
                crashes);
    }

    /**
     * A pending entry.
     *
     * @param key its message's key {@linkplain Fields#asText as text}, or {@code null} if it holds up no key
     */
    public record Pending(String id, @Nullable String key) {}
}
