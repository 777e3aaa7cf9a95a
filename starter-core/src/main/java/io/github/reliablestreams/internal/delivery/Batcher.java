package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.internal.observe.TaskMonitor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Writes items to Redis together: at once when no write is in flight, else with the next. A batch that fails is kept
 * and written again.
 */
public final class Batcher<T> {

    private final ExecutorService threads;
    private final int batchSize;
    private final int mostWriters;
    private final Consumer<List<T>> write;
    private final TaskMonitor monitor;
    private final Deque<T> waiting = new ArrayDeque<>();

    private int writers;

    /**
     * One writer keeps the batches in order. With more, a quarter of a batch doesn't wait for the writes in flight, and
     * may overtake them. Writing ends when the executor is shut down.
     */
    public Batcher(
            ExecutorService threads, int batchSize, int mostWriters, TaskMonitor monitor, Consumer<List<T>> write) {
        this.threads = threads;
        this.batchSize = batchSize;
        this.mostWriters = mostWriters;
        this.monitor = monitor;
        this.write = write;
    }

    public void addAll(List<T> items) {
        synchronized (this) {
            waiting.addAll(items);
            if (!enlistWriter()) {
                return;
            }
        }
        start();
    }

    void add(T item) {
        synchronized (this) {
            waiting.add(item);
            if (!enlistWriter()) {
                return;
            }
        }
        start();
    }

    private boolean enlistWriter() {
        boolean needed = writers == 0 || (writers < mostWriters && waiting.size() >= batchSize / 4);
        if (needed) {
            writers++;
        }
        return needed;
    }

    private void start() {
        orLetNextStart(() -> threads.execute(() -> orLetNextStart(this::drain)));
    }

    /** Should memory or threads run out, the next item must not be left to a writer that isn't there. */
    private void orLetNextStart(Runnable step) {
        try {
            step.run();
        } catch (Error error) {
            synchronized (this) {
                writers--;
            }
            throw error;
        }
    }

    private void drain() {
        for (List<T> batch = next(); !batch.isEmpty(); batch = next()) {
            while (!tryWrite(batch)) {
                if (threads.isShutdown()) {
                    return;
                }
            }
        }
    }

    private synchronized List<T> next() {
        List<T> batch = new ArrayList<>(Math.min(waiting.size(), batchSize));
        while (!waiting.isEmpty() && batch.size() < batchSize) {
            batch.add(waiting.remove());
        }
        if (batch.isEmpty()) {
            writers--;
        }
        return batch;
    }

    private boolean tryWrite(List<T> batch) {
        long startedAt = System.nanoTime();
        try {
            write.accept(batch);
            monitor.succeeded();
            return true;
        } catch (RuntimeException | Error failure) {
            // An ordered feed's writers run the application's codec, which may leave a stray interrupt.
            if (!Thread.interrupted() && !threads.isShutdown()) {
                LockSupport.parkNanos(monitor.failed(failure, startedAt));
            }
            return false;
        }
    }
}
