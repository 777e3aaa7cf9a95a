package io.github.reliablestreams.internal.task;

import io.github.reliablestreams.internal.observe.TaskMonitor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Writes items to Redis together: at once when no write is in flight, and otherwise with the next. A batch that fails
 * is kept and written again.
 */
public final class Batcher<T> {

    private final int batchSize;
    private final Consumer<List<T>> write;
    private final TaskMonitor monitor;
    private final List<Loop> writers = new ArrayList<>();
    private final Deque<T> waiting = new ArrayDeque<>();

    /**
     * Creates a batcher.
     *
     * @param overlap whether a quarter of a batch may be written while another write is in flight, and overtake it
     */
    public Batcher(Tasks tasks, String task, int batchSize, boolean overlap, Consumer<List<T>> write) {
        this.batchSize = batchSize;
        this.write = write;
        this.monitor = tasks.monitor(task);
        writers.add(tasks.loop(monitor, new Writer()));
        if (overlap) {
            writers.add(tasks.loop(monitor, new Writer()));
        }
    }

    public void add(T item) {
        int size;
        synchronized (this) {
            waiting.add(item);
            size = waiting.size();
        }
        if (size == 1) {
            writers.get(0).wake();
        } else if (size == batchSize / 4) {
            writers.get(writers.size() - 1).wake();
        }
    }

    /** Adds items so that the first write doesn't begin with only some of them. */
    public void addAll(List<T> items) {
        synchronized (this) {
            waiting.addAll(items);
        }
        writers.get(0).wake();
    }

    private synchronized boolean isEmpty() {
        return waiting.isEmpty();
    }

    private synchronized List<T> nextBatch() {
        List<T> batch = new ArrayList<>(Math.min(waiting.size(), batchSize));
        while (!waiting.isEmpty() && batch.size() < batchSize) {
            batch.add(waiting.remove());
        }
        return batch;
    }

    private final class Writer implements LongSupplier {

        private List<T> unwritten = List.of();

        @Override
        public long getAsLong() {
            if (unwritten.isEmpty()) {
                unwritten = nextBatch();
            }
            if (!unwritten.isEmpty()) {
                write.accept(unwritten);
                unwritten = List.of();
            }
            monitor.succeeded();
            return isEmpty() ? Loop.IDLE : 0;
        }
    }
}
