package io.github.reliablestreams.internal.order;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.entry.EntryId;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The unfinished entries of one key, in stream order: {@link #current}, then {@link #held}, then those kept as ids. */
final class KeyQueue {

    /** The time over which a key's pace is measured. */
    static final long PACING = MILLISECONDS.toNanos(500);

    /** A key that has finished a run in this time can finish one twice as long, well before that could be parked. */
    private static final long QUICK_RUN = PACING / 4;

    private static final int MOST_FOLLOWERS = 63;
    private static final long[] NO_IDS = {};

    final String key;

    /** Entries that wait for their turn with their bodies. */
    final Deque<Delivery> held = new ArrayDeque<>(1);

    /** The entry whose turn it is, from when it may start until its result is in Redis. */
    @Nullable
    Delivery current;

    /** Whether the first id waits for a retry or for another consumer. */
    boolean blocked;

    /** When to ask Redis for the first id. */
    long askAt;

    /** How many more ids to claim together with the first. */
    int followers;

    /** How many entries it has finished since {@link #pacedSince}. */
    private int finished;

    private long pacedSince;

    /** A ring with two numbers for each id, which takes a quarter of the memory of text. */
    private long[] ids = NO_IDS;

    private int first;
    private int idCount;

    KeyQueue(String key) {
        this.key = key;
    }

    boolean isEmpty() {
        return current == null && idCount == 0 && held.isEmpty();
    }

    void beginPacing(long now) {
        pacedSince = now;
        finished = 0;
    }

    /** Counts an entry toward the pace. If it was the last of its run, its wait sizes the next run. */
    void noteFinished(Delivery delivery, Clock clock) {
        finished++;
        if (idCount > 0 && held.isEmpty()) {
            boolean quick = clock.monotonicTime() - delivery.receivedAt() < QUICK_RUN;
            followers = quick ? Math.min(2 * followers + 1, MOST_FOLLOWERS) : followers / 2;
        }
    }

    /** Returns false if a measurement has ended, and shows that the held entries would take longer than allowed. */
    boolean checkPace(long now, long allowedNanos) {
        if (now - pacedSince <= PACING) {
            return true;
        }
        boolean inTime = held.size() <= (double) finished * allowedNanos / (now - pacedSince);
        beginPacing(now);
        return inTime;
    }

    int idCount() {
        return idCount;
    }

    String firstId() {
        return idAt(0).toString();
    }

    /** Returns the first so many ids, with spaces between. */
    String firstIds(int count) {
        return IntStream.range(0, count)
                .mapToObj(position -> idAt(position).toString())
                .collect(Collectors.joining(" "));
    }

    /** Returns the ids that have an unfinished entry ahead of them. */
    Stream<EntryId> idsBehindOthers() {
        return IntStream.range(current == null ? 1 : 0, idCount).mapToObj(this::idAt);
    }

    void addFirstId(String id) {
        makeRoom();
        first = (first + ids.length - 2) % ids.length;
        put(first, id);
    }

    void addLastId(String id) {
        makeRoom();
        put((first + 2 * idCount) % ids.length, id);
    }

    void removeFirstId() {
        first = (first + 2) % ids.length;
        if (--idCount == 0) {
            clearIds();
        }
    }

    void clearIds() {
        ids = NO_IDS;
        first = 0;
        idCount = 0;
    }

    private EntryId idAt(int position) {
        int index = (first + 2 * position) % ids.length;
        return new EntryId(ids[index], ids[index + 1]);
    }

    private void put(int index, String id) {
        EntryId numbers = EntryId.parse(id);
        ids[index] = numbers.time();
        ids[index + 1] = numbers.sequence();
        idCount++;
    }

    private void makeRoom() {
        if (2 * idCount == ids.length) {
            long[] larger = new long[2 * (idCount + idCount / 2 + 1)];
            System.arraycopy(ids, first, larger, 0, ids.length - first);
            System.arraycopy(ids, 0, larger, ids.length - first, first);
            ids = larger;
            first = 0;
        }
    }
}
