package io.github.reliablestreams.internal.send;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.observe.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;

/** The memory and threads that all streams' sends share, for one start-to-stop run. */
final class SendResources {

    private static final int QUEUE_BYTES = 32 << 20;

    /** Each call in flight takes a connection, so these also bound the connections that sends use. */
    private static final int DRAINERS = 8;

    private static final int SENDING_CALLERS = 8;

    private final Duration timeout;
    private final Semaphore bytes = new Semaphore(QUEUE_BYTES, true);
    private final Semaphore callers = new Semaphore(SENDING_CALLERS);
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor(Threads.daemons("timer"));
    private final ThreadPoolExecutor drainers = new ThreadPoolExecutor(
            DRAINERS, DRAINERS, 60, SECONDS, new LinkedBlockingQueue<>(), Threads.daemons("send"));

    /** This kind of pool adds a thread while a callback waits for another future, so callbacks may send. */
    private final ForkJoinPool callbacks = new ForkJoinPool(4, CallbackThread::new, null, true);

    private volatile boolean closed;

    SendResources(Duration timeout) {
        this.timeout = timeout;
        drainers.allowCoreThreadTimeOut(true);
    }

    /** Takes queue memory for messages, waiting for it as long as their send may take. */
    void reserve(List<Send> sends, String stream) {
        int needed = weight(sends);
        String reason = "the application has stopped";
        try {
            if (!bytes.tryAcquire(needed, timeout.toNanos(), NANOSECONDS)) {
                reason = "the send queue stayed full for " + Text.of(timeout) + ", as Redis is slow or away";
            } else if (closed) {
                bytes.release(needed);
            } else {
                return;
            }
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
            reason = "the thread was interrupted";
        }
        throw new SendRejectedException("A message to " + Text.quote(stream) + " was not sent: " + reason, null);
    }

    /** Frees decided messages' memory and completes their futures, on another thread where callbacks may wait. */
    void release(List<Send> decided) {
        List<Send> async = new ArrayList<>();
        for (Send send : decided) {
            if (send.async) {
                async.add(send);
            } else {
                send.publish();
            }
        }
        if (!async.isEmpty()) {
            callbacks.execute(() -> async.forEach(Send::publish));
        }
        bytes.release(weight(decided));
    }

    boolean tryOnCallersThread(Runnable call) {
        if (!callers.tryAcquire()) {
            return false;
        }
        try {
            call.run();
            return true;
        } finally {
            callers.release();
        }
    }

    void drain(Runnable drain, long pauseNanos) {
        if (pauseNanos == 0) {
            drainers.execute(drain);
        } else {
            schedule(() -> drainers.execute(drain), pauseNanos);
        }
    }

    boolean othersWaitToDrain() {
        return !drainers.getQueue().isEmpty();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The tasks report their own failures.
    void schedule(Runnable quickTask, long delayNanos) {
        timer.schedule(quickTask, delayNanos, NANOSECONDS);
    }

    /** Refuses new messages, waits until each queued one is stored or has timed out, and ends the threads. */
    void close() {
        closed = true;
        bytes.acquireUninterruptibly(QUEUE_BYTES);
        bytes.release(QUEUE_BYTES);
        timer.shutdownNow();
        drainers.shutdownNow();
        callbacks.shutdown();
        callbacks.awaitQuiescence(1, SECONDS);
    }

    /** A message larger than the whole queue counts as half of it, so that it can be sent at all. */
    private static int weight(List<Send> sends) {
        long total = 0;
        for (Send send : sends) {
            total += Math.min(send.weight(), QUEUE_BYTES / 2);
        }
        return (int) total;
    }

    private static final class CallbackThread extends ForkJoinWorkerThread {

        CallbackThread(ForkJoinPool pool) {
            super(pool);
            setName(Threads.name("callback") + "worker");
        }
    }
}
