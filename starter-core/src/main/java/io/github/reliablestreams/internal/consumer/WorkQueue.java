package io.github.reliablestreams.internal.consumer;

import io.github.reliablestreams.internal.delivery.Delivery;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** The deliveries between the readers and the workers. It tells a reader when there is room, and how much. */
final class WorkQueue {

    private final int workers;
    private final int batchSize;
    private final Pace pace;
    private final Deque<Delivery> waiting = new ArrayDeque<>();
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition hasWork = lock.newCondition();
    private final Condition hasLessToDo = lock.newCondition();

    /** The readers that wait for room, by their places. */
    private final NavigableMap<Long, Condition> readers = new TreeMap<>();

    private final AtomicLong places = new AtomicLong();

    private int expected;
    private int running;
    private boolean suspended;
    private boolean closed;

    WorkQueue(int workers, int batchSize) {
        this.workers = workers;
        this.batchSize = batchSize;
        this.pace = new Pace(workers, batchSize);
    }

    /** Returns a place behind all other readers. One keeps its place until it has had room, so partitions take turns. */
    long lastPlace() {
        return places.incrementAndGet();
    }

    /** Waits for room and expects as many entries, for the caller to fetch. Returns 0 if the time passed first. */
    int reserve(long place, long nanos) throws InterruptedException {
        Condition turn = lock.newCondition();
        lock.lock();
        try {
            readers.put(place, turn);
            for (long left = nanos; roomFor(place) == 0 && !closed && left > 0; ) {
                left = turn.awaitNanos(left);
            }
            int room = closed ? 0 : roomFor(place);
            expected += room;
            return room;
        } finally {
            readers.remove(place);
            signalRoom();
            lock.unlock();
        }
    }

    /** Keeps room for more deliveries that will be offered, or for fewer. */
    void expect(int count) {
        lock.lock();
        try {
            expected += count;
            signalRoom();
        } finally {
            lock.unlock();
        }
    }

    /** Gives no more room until {@link #resume}, and tells whether the fetches in progress have ended in time. */
    boolean suspend(long nanos) throws InterruptedException {
        lock.lock();
        try {
            suspended = true;
            for (long left = nanos; expected > 0 && !closed && left > 0; ) {
                left = hasLessToDo.awaitNanos(left);
            }
            return expected == 0;
        } finally {
            lock.unlock();
        }
    }

    void resume() {
        lock.lock();
        try {
            suspended = false;
            signalRoom();
        } finally {
            lock.unlock();
        }
    }

    /** Adds those of the expected deliveries that are still to be run. Once closed, it returns them instead. */
    List<Delivery> offer(List<Delivery> deliveries) {
        lock.lock();
        try {
            expected -= deliveries.size();
            if (closed) {
                return deliveries.stream()
                        .filter(delivery -> !delivery.isConcluded())
                        .toList();
            }
            for (Delivery delivery : deliveries) {
                if (!delivery.isConcluded()) {
                    waiting.add(delivery);
                    hasWork.signal();
                } else if (delivery.isDiscarded()) {
                    // It counts as instant, or a run of duplicates would be read one at a time.
                    pace.record(0);
                }
            }
            signalRoom();
            return List.of();
        } finally {
            lock.unlock();
        }
    }

    /** Returns the deliveries for one call, which counts as running until {@link #finished}, or none once closed. */
    List<Delivery> take() {
        lock.lock();
        try {
            while (waiting.isEmpty() && !closed) {
                hasWork.awaitUninterruptibly();
            }
            if (waiting.isEmpty()) {
                return List.of();
            }
            running++;
            return batchSize == 1 ? List.of(waiting.remove()) : takeBatch();
        } finally {
            lock.unlock();
        }
    }

    void finished(long nanos) {
        lock.lock();
        try {
            running--;
            pace.record(nanos);
            signalRoom();
        } finally {
            lock.unlock();
        }
    }

    /** Removes the deliveries fetched before the cutoff. That there are any shows that the pace was misjudged. */
    List<Delivery> removeStale(long cutoff) {
        lock.lock();
        try {
            List<Delivery> stale = new ArrayList<>();
            while (!waiting.isEmpty() && waiting.element().fetchedAt() - cutoff < 0) {
                stale.add(waiting.remove());
                pace.forget();
            }
            return stale;
        } finally {
            lock.unlock();
        }
    }

    /** Lets nothing more start, and returns what was waiting. */
    List<Delivery> close() {
        lock.lock();
        try {
            closed = true;
            List<Delivery> unstarted = List.copyOf(waiting);
            waiting.clear();
            hasWork.signalAll();
            signalRoom();
            return unstarted;
        } finally {
            lock.unlock();
        }
    }

    boolean isClosed() {
        lock.lock();
        try {
            return closed;
        } finally {
            lock.unlock();
        }
    }

    /** After {@link #close}, waits until nothing is running. */
    void awaitIdle(long deadline) throws InterruptedException {
        lock.lock();
        try {
            for (long left = deadline - System.nanoTime(); running > 0 && left > 0; ) {
                left = hasLessToDo.awaitNanos(left);
            }
        } finally {
            lock.unlock();
        }
    }

    /** Takes the first delivery and those at hand that share its batch. The others keep their order. */
    private List<Delivery> takeBatch() {
        Delivery first = waiting.remove();
        List<Delivery> batch = new ArrayList<>(List.of(first));
        Deque<Delivery> others = new ArrayDeque<>();
        while (batch.size() < batchSize && !waiting.isEmpty()) {
            Delivery next = waiting.remove();
            (first.sharesBatchWith(next) ? batch : others).add(next);
        }
        others.descendingIterator().forEachRemaining(waiting::addFirst);
        return batch;
    }

    private void signalRoom() {
        if (closed || suspended) {
            hasLessToDo.signalAll();
        }
        if (!readers.isEmpty() && (closed || room() > 0)) {
            readers.firstEntry().getValue().signal();
        }
    }

    private int roomFor(long place) {
        return readers.firstKey() == place ? room() : 0;
    }

    /** Reading starts again when half of what was read ahead is used up, so that reads stay large. */
    private int room() {
        long ahead = (long) pace.callsAhead() * batchSize;
        long free = (long) (workers - running) * batchSize + ahead - waiting.size() - expected;
        return !suspended && free >= Math.max(ahead / 2, 1)
                ? (int) Math.min(free, Math.max(Pace.MOST_IN_A_READ, batchSize))
                : 0;
    }
}
