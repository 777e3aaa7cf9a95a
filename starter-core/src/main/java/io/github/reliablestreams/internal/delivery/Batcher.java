package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.internal.observe.Outage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Writes items to Redis together: at once when no write is in flight, else with the next. A batch that fails is kept
 * and written again.
 */
public final class Batcher<T> {

    private final Executor threads;
    private final int batchSize;
    private final Consumer<List<T>> write;
    private final Outage outage;
    private final Deque<T> waiting = new ArrayDeque<>();

    private boolean writing;

    /** The writing thread ends when it is interrupted. */
    public Batcher(Executor threads, int batchSize, Outage outage, Consumer<List<T>> write) {
        this.threads = threads;
        this.batchSize = batchSize;
        this.outage = outage;
        this.write = write;
    }

    public void addAll(List<T> items) {
        synchronized (this) {
            waiting.addAll(items);
        }
        start();
    }

    void add(T item) {
        synchronized (this) {
            waiting.add(item);
            if (writing) {
                return;
            }
        }
        start();
    }

    private void start() {
        synchronized (this) {
            if (writing) {
                return;
            }
            writing = true;
        }
        orLetNextStart(() -> threads.execute(() -> orLetNextStart(this::drain)));
    }

    /** Should memory or threads run out, the next item must not be left to a writer that isn't there. */
    private void orLetNextStart(Runnable step) {
        try {
            step.run();
        } catch (Error error) {
            synchronized (this) {
                writing = false;
            }
            throw error;
        }
    }

    private void drain() {
        for (List<T> batch = next(); !batch.isEmpty(); batch = next()) {
            while (!tryWrite(batch)) {
                if (Thread.currentThread().isInterrupted()) {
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
        writing = !batch.isEmpty();
        return batch;
    }

    private boolean tryWrite(List<T> batch) {
        long startedAt = System.nanoTime();
        try {
            write.accept(batch);
            outage.succeeded();
            return true;
        } catch (RuntimeException | Error failure) {
            if (!Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(outage.failed(failure, startedAt));
            }
            return false;
        }
    }
}
