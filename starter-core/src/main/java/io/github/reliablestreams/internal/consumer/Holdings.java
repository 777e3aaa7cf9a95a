package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Every delivery that this consumer holds: waiting, running, or with a result that is not yet in Redis. */
final class Holdings {

    /** When results can't be written, reading stops at this many. */
    private static final int MOST_UNSETTLED = 10_000;

    private final long mostBytes;
    private final long mostEntries;
    private final Set<Delivery> held = new HashSet<>();

    private long bytes;
    private boolean closed;

    Holdings(long mostBytes, long mostRunning) {
        this.mostBytes = mostBytes;
        this.mostEntries = mostRunning + MOST_UNSETTLED;
    }

    synchronized void add(List<Delivery> deliveries) {
        for (Delivery delivery : deliveries) {
            held.add(delivery);
            bytes += delivery.entry().fields().size();
        }
    }

    synchronized void remove(List<Delivery> deliveries) {
        for (Delivery delivery : deliveries) {
            if (held.remove(delivery)) {
                bytes -= delivery.entry().fields().size();
            }
        }
        notifyAll();
    }

    synchronized List<Delivery> from(String streamKey) {
        return held.stream()
                .filter(delivery -> delivery.origin().key().equals(streamKey))
                .toList();
    }

    long mostBytes() {
        return mostBytes;
    }

    synchronized int size() {
        return held.size();
    }

    /** Returns how many more bytes may be fetched, or 0 if the time passed first. */
    synchronized long awaitRoom(long nanos) throws InterruptedException {
        BooleanSupplier hasRoom = () -> bytes < mostBytes && held.size() < mostEntries;
        await(() -> closed || hasRoom.getAsBoolean(), nanos);
        return hasRoom.getAsBoolean() ? mostBytes - bytes : 0;
    }

    /** Tells whether all that is left is dead letters, which run no handler and may be stuck for long. */
    synchronized boolean isQuiet() {
        return held.stream().allMatch(Delivery::isDeadLetter);
    }

    synchronized boolean awaitQuiet(long nanos) throws InterruptedException {
        await(() -> closed || isQuiet(), nanos);
        return !closed && isQuiet();
    }

    synchronized boolean awaitEmpty(long deadline) throws InterruptedException {
        await(held::isEmpty, deadline - System.nanoTime());
        return held.isEmpty();
    }

    /** Ends the reader's waits. */
    synchronized void close() {
        closed = true;
        notifyAll();
    }

    private void await(BooleanSupplier condition, long nanos) throws InterruptedException {
        long deadline = System.nanoTime() + nanos;
        for (long left = nanos; left > 0 && !condition.getAsBoolean(); left = deadline - System.nanoTime()) {
            NANOSECONDS.timedWait(this, left);
        }
    }
}
