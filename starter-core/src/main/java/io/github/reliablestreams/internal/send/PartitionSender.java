package io.github.reliablestreams.internal.send;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.StreamFullException;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.format.NotSent;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.runtime.Scheduler;
import io.github.reliablestreams.internal.store.StreamStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Sends to one partition of a stream. Concurrent messages go out together, with one call in flight, so their order
 * holds and an idle sender never waits for a timer.
 */
final class PartitionSender {

    private static final Log log = LogFactory.getLog(PartitionSender.class);
    private static final long EXPIRY_SLACK = MILLISECONDS.toNanos(20);
    private static final String SLOW_OR_SILENT =
            "Redis is slow or silent, or so is a replica that has to confirm the write because of"
                    + " reliable-streams.send.wait-for-replicas";

    private final String stream;
    private final Duration timeout;
    private final StreamStore store;
    private final Trimmer trimmer;
    private final FullServer fullServer;
    private final DelayTimer delays;
    private final Backlog backlog;
    private final SendResources resources;
    private final Scheduler scheduler;
    private final Meters.Timers<SendOutcome> timers;
    private final TaskMonitor monitor;
    private final SendQueue queue = new SendQueue();
    private final AtomicBoolean expiryScheduled = new AtomicBoolean();

    private volatile @Nullable RedisFailure lastFailure;

    /** Whether the last attempt met a full server and found nothing to free. Only the drainer uses it. */
    private boolean foundNoRoom;

    PartitionSender(
            String stream,
            Duration timeout,
            StreamStore store,
            Trimmer trimmer,
            FullServer fullServer,
            DelayTimer delays,
            SendResources resources,
            Meters.Timers<SendOutcome> timers) {
        this.stream = stream;
        this.timeout = timeout;
        this.store = store;
        this.trimmer = trimmer;
        this.fullServer = fullServer;
        this.delays = delays;
        this.backlog = new Backlog(store, trimmer, delays);
        this.resources = resources;
        this.scheduler = resources.background();
        this.timers = timers;
        this.monitor = new TaskMonitor(scheduler, log, "Sending to " + Text.quote(stream));
    }

    /**
     * Queues messages that are all synchronous or all asynchronous, waiting first if memory is short.
     *
     * @param last whether the caller has nothing to queue for other partitions before it waits
     */
    void submit(List<Send> sends, boolean last) {
        try {
            resources.reserve(sends, stream);
        } catch (SendRejectedException rejected) {
            sends.forEach(send -> send.fail(rejected));
            count(sends);
            sends.forEach(Send::publish);
            return;
        }
        boolean idle = queue.add(sends);
        if (!expiryScheduled.get()) {
            scheduleExpiry();
        }
        if (!idle) {
            return;
        }
        // A caller that is going to wait anyway saves two thread switches by making the call itself.
        boolean callerWaits = last && !sends.get(0).async && !monitor.isOngoing();
        asDrainer(() -> {
            if (!callerWaits || !resources.tryOnCallersThread(this::stepThenHandOver)) {
                handOver(0);
            }
        });
    }

    Trimmer trimmer() {
        return trimmer;
    }

    RowSender rows() {
        return new RowSender(stream, store.relay(), trimmer, fullServer, delays, backlog);
    }

    Backlog backlog() {
        return backlog;
    }

    DelayTimer delays() {
        return delays;
    }

    private void handOver(long pause) {
        resources.drain(() -> asDrainer(this::drain), pause);
    }

    /** Should memory or threads run out, the next send must not be left to a drainer that isn't there. */
    private void asDrainer(Runnable work) {
        try {
            work.run();
        } catch (Error error) {
            queue.abandonDraining();
            throw error;
        }
    }

    private void stepThenHandOver() {
        long pause = step();
        if (queue.keepDraining()) {
            handOver(pause);
        }
    }

    private void drain() {
        long pause;
        do {
            pause = step();
            if (!queue.keepDraining()) {
                return;
            }
        } while (pause == 0 && !Thread.currentThread().isInterrupted() && !resources.othersWaitToDrain());
        handOver(pause);
    }

    /** Makes one attempt at one batch, and returns the nanoseconds to pause before the next. */
    private long step() {
        long startedAt = scheduler.monotonicTime();
        try {
            StreamStore.Receipt receipt = store.append(queue::nextBatch, queue::isBatchWanted);
            monitor.succeeded();
            lastFailure = null;
            foundNoRoom = false;
            List<Send> stored = queue.accept(receipt);
            publish(stored);
            if (receipt.hasDelayed()) {
                delays.lookSoon();
            }
            if (queue.isBatchWanted()) {
                retryOrRefuse(backlog.relieve(queue.batchEntries()));
            } else {
                trimmer.appended(stored.size(), bytesOf(stored));
            }
            return 0;
        } catch (RedisFailure failure) {
            return failed(failure, startedAt);
        } catch (RuntimeException | Error unexpected) {
            queue.doubtBatch();
            failBatch(unexpected.toString(), unexpected);
            return monitor.failed(unexpected, startedAt);
        } finally {
            trimmer.noteWrite();
        }
    }

    private long failed(RedisFailure failure, long startedAt) {
        lastFailure = failure;
        switch (failure.kind()) {
            case UNAVAILABLE -> queue.putBatchBack();
            case UNCONFIRMED -> queue.doubtBatch();
            case OUT_OF_MEMORY -> {
                retryOrRefuse(relieveMemory());
                return 0;
            }
            case PARTIAL -> {
                queue.doubtBatch();
                failBatch(String.valueOf(failure.getMessage()), failure);
                return 0;
            }
            case REFUSED, NO_GROUP -> {
                failBatch(String.valueOf(failure.getMessage()), failure);
                return 0;
            }
        }
        // An interrupt is no fault of the server's.
        return Thread.currentThread().isInterrupted() ? 0 : monitor.failed(failure, startedAt);
    }

    /** With nothing to free, it tries once more all the same, since another sender may just have made room. */
    private Optional<String> relieveMemory() {
        boolean freed = fullServer.makeRoomFor(stream);
        boolean giveUp = !freed && foundNoRoom;
        foundNoRoom = !freed && !giveUp;
        return giveUp ? Optional.of(fullServer.explain(stream)) : Optional.empty();
    }

    private static long bytesOf(List<Send> sends) {
        long bytes = 0;
        for (Send send : sends) {
            bytes += send.entry.fields().size();
        }
        return bytes;
    }

    private void retryOrRefuse(Optional<String> stillFull) {
        if (stillFull.isEmpty()) {
            queue.putBatchBack();
            return;
        }
        String reason = stillFull.get();
        publish(queue.failBatch(
                () -> new StreamFullException(NotSent.text(stream, reason)), () -> inDoubt(reason, null)));
    }

    private void failBatch(String reason, Throwable cause) {
        publish(queue.failBatch(() -> NotSent.because(stream, reason, cause), () -> inDoubt(reason, cause)));
    }

    private void scheduleExpiry() {
        queue.oldest().ifPresent(oldest -> {
            if (expiryScheduled.compareAndSet(false, true)) {
                long remaining = oldest.startedAt + timeout.toNanos() - scheduler.monotonicTime();
                scheduler.after(Math.max(remaining, EXPIRY_SLACK), this::expire);
            }
        });
    }

    private void expire() {
        expiryScheduled.set(false);
        RedisFailure cause = lastFailure;
        String reason = "reliable-streams.send.timeout (" + Text.of(timeout) + ") has passed. "
                + (cause != null ? cause.getMessage() : SLOW_OR_SILENT);
        long cutoff = scheduler.monotonicTime() - timeout.toNanos();
        publish(queue.expire(cutoff, NotSent.because(stream, reason, cause), inDoubt(reason, cause)));
        scheduleExpiry();
    }

    private void publish(List<Send> decided) {
        count(decided);
        resources.release(decided);
    }

    private void count(List<Send> decided) {
        long now = scheduler.monotonicTime();
        for (Send send : decided) {
            if (!send.entry.isCancellation()) {
                timers.record(send.outcome(), now - send.startedAt);
            }
        }
    }

    private SendUnconfirmedException inDoubt(String reason, @Nullable Throwable cause) {
        return new SendUnconfirmedException(
                "A message to " + Text.quote(stream) + " may or may not be stored: " + reason, cause);
    }
}
