package io.github.reliablestreams.internal.send;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.SendException;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.StreamFullException;
import io.github.reliablestreams.internal.entry.NewEntry;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** One message on its way. Its result is decided once, under its queue's lock, and published afterwards. */
final class Send implements Callbacks.Result {

    /** What a queued message takes on the heap beside its bytes, roughly. */
    private static final int OVERHEAD = 300;

    final NewEntry entry;
    final long startedAt;
    final boolean async;
    final CompletableFuture<String> future = new CompletableFuture<>();

    private @Nullable SendOutcome outcome;
    private @Nullable String id;
    private @Nullable SendException failure;

    Send(NewEntry entry, long startedAt, boolean async) {
        this.entry = entry;
        this.startedAt = startedAt;
        this.async = async;
    }

    long weight() {
        String scheduleId = entry.scheduleId();
        return entry.fields().size() + (scheduleId == null ? 0L : scheduleId.length()) + OVERHEAD;
    }

    boolean isDecided() {
        return outcome != null;
    }

    SendOutcome outcome() {
        return requireNonNull(outcome);
    }

    void succeed(String entryId, boolean repeat) {
        id = entryId;
        outcome = repeat ? SendOutcome.DUPLICATE : SendOutcome.SUCCESS;
    }

    void fail(SendException cause) {
        failure = cause;
        outcome = SendOutcome.of(cause);
    }

    @Override
    public CompletableFuture<String> future() {
        return future;
    }

    /** A message larger than the whole queue counts as half of it, so that it can be sent at all. */
    @Override
    public int queuedBytes() {
        return (int) Math.min(weight(), SendResources.QUEUE_BYTES / 2);
    }

    @Override
    public void publish() {
        if (failure != null) {
            future.completeExceptionally(failure);
        } else {
            future.complete(requireNonNull(id));
        }
    }

    /** Waits for a send, and throws its failure. */
    static String await(CompletableFuture<String> future) {
        try {
            return future.get();
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
            throw new SendUnconfirmedException(
                    "A message may or may not be stored: the thread was interrupted while waiting", interrupt);
        } catch (ExecutionException failed) {
            throw withCallersTrace(requireNonNull(failed.getCause()));
        }
    }

    /** A failure is made on a sending thread and shared by a batch, so each caller gets a copy of its own. */
    private static SendException withCallersTrace(Throwable failure) {
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof StreamFullException) {
            return new StreamFullException(message);
        }
        return failure instanceof SendRejectedException
                ? new SendRejectedException(message, failure.getCause())
                : new SendUnconfirmedException(message, failure.getCause());
    }
}
