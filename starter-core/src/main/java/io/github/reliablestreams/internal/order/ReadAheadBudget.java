package io.github.reliablestreams.internal.order;

import io.github.reliablestreams.internal.delivery.Delivery;

/**
 * Counts the memory that one partition's waiting entries take, and decides how far to read ahead. The lock of
 * {@link KeyQueues} guards it.
 */
final class ReadAheadBudget {

    /** Enough waiting entries to keep a fast handler busy during the next read. */
    private static final int READ_AHEAD = 1500;

    /** How far a listener may read ahead over all partitions, to find keys for idle workers. The gate allows a little more. */
    private static final int SEARCH_AHEAD = 8000;

    private static final long LEAST_BYTES_OF_IDS = 2 << 20;
    private static final int BYTES_OF_A_QUEUE = 250;
    private static final int BYTES_OF_AN_ID = 24;

    private final long mostBytesOfIds;
    private final int mostHeld;
    private final long mostHeldBytes;

    /** How many entries wait with their bodies. */
    private int held;

    private long heldBytes;

    /** How many entries wait as ids. */
    private long ids;

    private long bytesOfQueues;

    ReadAheadBudget(long bytesOfListener, int partitions) {
        this.mostBytesOfIds = Math.max(bytesOfListener / partitions, LEAST_BYTES_OF_IDS);
        this.mostHeld = SEARCH_AHEAD / partitions;
        this.mostHeldBytes = bytesOfListener / partitions / 2;
    }

    /** Tells whether to read on. Past a long queue, that is only worth it to find work for an idle worker. */
    boolean allowsReading(boolean hasIdleWorkers) {
        boolean worthIt = held < READ_AHEAD ? ids < READ_AHEAD || hasIdleWorkers : hasIdleWorkers && !isCrowded();
        return worthIt && !isFull();
    }

    /** Returns how many more entries can be held without stopping the reading. It is negative past that point. */
    int roomToHold() {
        return READ_AHEAD - 1 - held;
    }

    /** Tells whether this partition holds its share of bodies. Before they can fill the gate, some partition does. */
    boolean isCrowded() {
        return held >= mostHeld || heldBytes >= mostHeldBytes;
    }

    /** Tells whether there is no memory for more queues and ids. */
    boolean isFull() {
        return bytesOfQueues + ids * BYTES_OF_AN_ID >= mostBytesOfIds;
    }

    boolean hasIds() {
        return ids > 0;
    }

    void addHeld(Delivery delivery) {
        held++;
        heldBytes += delivery.entry().fields().size();
    }

    void removeHeld(Delivery delivery) {
        held--;
        heldBytes -= delivery.entry().fields().size();
    }

    void addId() {
        ids++;
    }

    void removeId() {
        ids--;
    }

    void addQueue(String key) {
        bytesOfQueues += bytesOfQueue(key);
    }

    void removeQueue(String key) {
        bytesOfQueues -= bytesOfQueue(key);
    }

    void clearQueuesAndIds() {
        ids = 0;
        bytesOfQueues = 0;
    }

    private static long bytesOfQueue(String key) {
        return (long) BYTES_OF_A_QUEUE + key.length();
    }
}
