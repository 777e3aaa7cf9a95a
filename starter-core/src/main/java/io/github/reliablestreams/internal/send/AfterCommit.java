package io.github.reliablestreams.internal.send;

import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.internal.format.NotSent;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Holds a send back until the transaction that asked for it has committed. */
final class AfterCommit implements TransactionSynchronization {

    private final String stream;
    private final Supplier<CompletableFuture<String>> send;
    private final Runnable onDropped;
    private final Consumer<Throwable> onFailure;
    private final CompletableFuture<String> result = new CompletableFuture<>();
    private final Set<Object> laterSavepoints = Collections.newSetFromMap(new IdentityHashMap<>());

    private boolean undone;

    private AfterCommit(
            String stream,
            Supplier<CompletableFuture<String>> send,
            Runnable onDropped,
            Consumer<Throwable> onFailure) {
        this.stream = stream;
        this.send = send;
        this.onDropped = onDropped;
        this.onFailure = onFailure;
    }

    static CompletableFuture<String> run(
            String stream,
            Supplier<CompletableFuture<String>> send,
            Runnable onDropped,
            Consumer<Throwable> onFailure) {
        AfterCommit afterCommit = new AfterCommit(stream, send, onDropped, onFailure);
        if (TransactionSynchronizationManager.isSynchronizationActive()
                && TransactionSynchronizationManager.isActualTransactionActive()) {
            TransactionSynchronizationManager.registerSynchronization(afterCommit);
        } else {
            afterCommit.afterCompletion(STATUS_COMMITTED);
        }
        return afterCommit.result;
    }

    @Override
    public void savepoint(Object savepoint) {
        laterSavepoints.add(savepoint);
    }

    /** Rolling back to a savepoint from before the call undoes the work that the message is about. */
    @Override
    public void savepointRollback(Object savepoint) {
        undone |= !laterSavepoints.contains(savepoint);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback passes on either result.
    public void afterCompletion(int status) {
        if (undone || status == STATUS_ROLLED_BACK) {
            result.completeExceptionally(notSent("its transaction rolled back"));
        } else if (status == STATUS_UNKNOWN) {
            onDropped.run();
            fail(notSent("it is unknown whether its transaction committed"));
        } else {
            send.get().whenComplete((id, failure) -> {
                if (failure == null) {
                    result.complete(id);
                } else {
                    fail(failure);
                }
            });
        }
    }

    private void fail(Throwable failure) {
        onFailure.accept(failure);
        result.completeExceptionally(failure);
    }

    private SendRejectedException notSent(String reason) {
        return NotSent.because(stream, reason, null);
    }
}
