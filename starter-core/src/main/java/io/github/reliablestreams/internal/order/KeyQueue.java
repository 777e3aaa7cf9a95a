package io.github.reliablestreams.internal.order;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.entry.EntryId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The unfinished entries of one key, in stream order: {@link #current}, then those kept as ids, then {@link #held}. */
final class KeyQueue {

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

    int idCount() {
        return idCount;
    }

    String firstId() {
        return idAt(0).toString();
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
