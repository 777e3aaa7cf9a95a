package io.github.reliablestreams.internal.send;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.SendException;
import io.github.reliablestreams.internal.entry.NewEntry;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One message on its way. Its result is decided once, under its queue's lock, and published afterwards. */
final class Send {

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
        return entry.fields().size() + OVERHEAD;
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

    void publish() {
        if (failure != null) {
            future.completeExceptionally(failure);
        } else {
            future.complete(requireNonNull(id));
        }
    }
}
