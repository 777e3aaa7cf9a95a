package io.github.reliablestreams.internal.task;

import io.github.reliablestreams.internal.observe.TaskMonitor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/**
 * Writes items to Redis together: at once when no write is in flight, and otherwise with the next. A batch that fails
 * is kept and written again.
 */
public final class Batcher<T> {

    /** With this many items in flight, batches are large enough, and more writes would only cost Redis more. */
    private static final int FEW = 32;

    private static final int SPARE_WRITERS = 3;

    private final Tasks tasks;
    private final int batchSize;
    private final Consumer<List<T>> write;
    private final TaskMonitor monitor;
    private final Writer first;
    private final Writer second;
    private final List<Writer> spares = new ArrayList<>();
    private final Deque<T> waiting = new ArrayDeque<>();

    private int inFlight;

    /**
     * Creates a batcher.
     *
     * @param overlap whether a quarter of a batch may be written while another write is in flight, and overtake it
     */
    public Batcher(Tasks tasks, String task, int batchSize, boolean overlap, Consumer<List<T>> write) {
        this.tasks = tasks;
        this.batchSize = batchSize;
        this.write = write;
        this.monitor = tasks.monitor(task);
        this.first = new Writer(false);
        this.second = overlap ? new Writer(false) : first;
    }

    /** From now on, an item is written at once if only a few are in flight, and may overtake them. */
    public synchronized void hurry() {
        while (spares.size() < SPARE_WRITERS) {
            spares.add(new Writer(true));
        }
    }

    public void add(T item) {
        Writer writer;
        synchronized (this) {
            waiting.add(item);
            writer = waiting.size() == 1 ? freeOrFirst() : waiting.size() == batchSize / 4 ? second : null;
        }
        if (writer != null) {
            writer.loop.wake();
        }
    }

    /** Adds items so that the first write doesn't begin with only some of them. */
    public void addAll(List<T> items) {
        synchronized (this) {
            waiting.addAll(items);
        }
        first.loop.wake();
    }

    private Writer freeOrFirst() {
        if (first.taken > 0 && inFlight < FEW) {
            for (Writer spare : spares) {
                if (spare.taken == 0) {
                    return spare;
                }
            }
        }
        return first;
    }

    private final class Writer {

        private final Loop loop = tasks.loop(monitor, this::step);
        private final boolean isSpare;

        private List<T> unwritten = List.of();

        /** The size of its batch when it took that. A write that fails may remove items. */
        private int taken;

        Writer(boolean isSpare) {
            this.isSpare = isSpare;
        }

        private long step() {
            boolean hadFailed = taken > 0;
            if (unwritten.isEmpty() && !takeBatch()) {
                first.loop.wake();
                return Loop.IDLE;
            }
            if (!unwritten.isEmpty()) {
                write.accept(unwritten);
            }
            // Finding nothing to write says nothing about another writer's failure.
            if (hadFailed || taken > 0) {
                monitor.succeeded();
            }
            synchronized (Batcher.this) {
                replaceBatch(List.of());
                return waiting.isEmpty() ? Loop.IDLE : 0;
            }
        }

        /** Returns false if what waits is left to the first writer. */
        private boolean takeBatch() {
            synchronized (Batcher.this) {
                if (isSpare && inFlight + waiting.size() > FEW) {
                    replaceBatch(List.of());
                    return false;
                }
                List<T> batch = new ArrayList<>(Math.min(waiting.size(), batchSize));
                while (!waiting.isEmpty() && batch.size() < batchSize) {
                    batch.add(waiting.remove());
                }
                replaceBatch(batch);
                return true;
            }
        }

        private void replaceBatch(List<T> batch) {
            inFlight += batch.size() - taken;
            taken = batch.size();
            unwritten = batch;
        }
    }
}
