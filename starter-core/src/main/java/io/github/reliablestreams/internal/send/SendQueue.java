package io.github.reliablestreams.internal.send;

import io.github.reliablestreams.SendException;
import io.github.reliablestreams.internal.entry.NewEntry;
import io.github.reliablestreams.internal.store.StreamStore;
import io.github.reliablestreams.internal.store.StreamStore.Batch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One stream's unsent messages, and the one batch that has left them. A message that is still queued is surely not
 * stored; one in the batch may be. Each method that decides results returns those messages, to be published.
 */
final class SendQueue {

    static final int BATCH_MESSAGES = 1000;
    static final long BATCH_BYTES = 1 << 20;

    private final Deque<Send> queued = new ArrayDeque<>();
    private List<Send> batch = List.of();
    private long batchNumber;
    private boolean batchInDoubt;
    private boolean draining;

    /** Adds messages, and tells whether the caller has to see to it that the queue is drained. */
    synchronized boolean add(List<Send> sends) {
        queued.addAll(sends);
        boolean idle = !draining;
        draining = true;
        return idle;
    }

    /** Tells whether there is more to send. If not, whoever adds next has to drain. */
    synchronized boolean keepDraining() {
        draining = !queued.isEmpty() || isBatchWanted();
        return draining;
    }

    synchronized void abandonDraining() {
        draining = false;
    }

    /** Returns the batch in doubt again, unchanged, or else a new one, which may be empty. */
    synchronized Batch nextBatch() {
        boolean isNew = !isBatchWanted();
        if (isNew) {
            batch = new ArrayList<>();
            batchNumber++;
            batchInDoubt = false;
            long bytes = 0;
            while (!queued.isEmpty() && batch.size() < BATCH_MESSAGES && bytes < BATCH_BYTES) {
                Send send = queued.remove();
                batch.add(send);
                bytes += send.weight();
            }
        }
        List<NewEntry> entries = new ArrayList<>(batch.size());
        batch.forEach(send -> entries.add(send.entry));
        int fitting = isNew ? StreamStore.fitting(entries) : entries.size();
        while (batch.size() > fitting) {
            entries.remove(batch.size() - 1);
            queued.addFirst(batch.remove(batch.size() - 1));
        }
        return new Batch(batchNumber, entries);
    }

    synchronized boolean isBatchWanted() {
        // Messages expire in order, so the last one is the last to be given up.
        for (int i = batch.size() - 1; i >= 0; i--) {
            if (!batch.get(i).isDecided()) {
                return true;
            }
        }
        return false;
    }

    /** Applies the server's receipt. Messages that it refused stay in the batch, and are surely not stored. */
    synchronized List<Send> accept(StreamStore.Receipt receipt) {
        List<Send> stored = new ArrayList<>(batch.size());
        List<Send> refused = new ArrayList<>();
        for (int i = 0; i < batch.size(); i++) {
            Send send = batch.get(i);
            if (send.isDecided()) {
                continue;
            }
            if (receipt.isRefused(i)) {
                refused.add(send);
            } else {
                send.succeed(receipt.id(i), receipt.isRepeat(i));
                stored.add(send);
            }
        }
        // Sent again under the old number, the rest would be given the receipt of the messages before them.
        batch = refused;
        batchNumber++;
        batchInDoubt = false;
        return stored;
    }

    synchronized List<NewEntry> batchEntries() {
        return batch.stream().map(send -> send.entry).toList();
    }

    synchronized void doubtBatch() {
        batchInDoubt = true;
    }

    /** Puts the batch back after an attempt that stored nothing, unless an earlier attempt may have. */
    synchronized void putBatchBack() {
        if (!batchInDoubt) {
            for (int i = batch.size() - 1; i >= 0; i--) {
                if (!batch.get(i).isDecided()) {
                    queued.addFirst(batch.get(i));
                }
            }
            batch = List.of();
        }
    }

    /** A cancellation is not refused for the messages beside it: it stays in the batch, to be tried without them. */
    synchronized List<Send> failBatch(Supplier<SendException> ifNotStored, Supplier<SendException> ifInDoubt) {
        List<Send> open = batch.stream().filter(send -> !send.isDecided()).toList();
        List<Send> messages =
                open.stream().filter(send -> !send.entry.isCancellation()).toList();
        List<Send> failed = batchInDoubt || messages.isEmpty() ? open : messages;
        SendException failure = (batchInDoubt ? ifInDoubt : ifNotStored).get();
        failed.forEach(send -> send.fail(failure));
        batch = open.stream().filter(send -> !send.isDecided()).toList();
        return failed;
    }

    /** Gives up on the messages whose send started before the cutoff. */
    synchronized List<Send> expire(long cutoff, SendException ifNotStored, SendException ifInDoubt) {
        List<Send> expired = new ArrayList<>();
        for (Send send : batch) {
            if (!send.isDecided() && send.startedAt - cutoff <= 0) {
                send.fail(ifInDoubt);
                expired.add(send);
            }
        }
        while (!queued.isEmpty() && queued.element().startedAt - cutoff <= 0) {
            queued.element().fail(ifNotStored);
            expired.add(queued.remove());
        }
        return expired;
    }

    /** Returns the message that will expire first. */
    synchronized Optional<Send> oldest() {
        return batch.stream()
                .filter(send -> !send.isDecided())
                .findFirst()
                .or(() -> Optional.ofNullable(queued.peek()));
    }
}
