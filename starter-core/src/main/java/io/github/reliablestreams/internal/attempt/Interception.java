package io.github.reliablestreams.internal.attempt;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.internal.delivery.Decoded;
import io.github.reliablestreams.internal.delivery.Failure;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.gate.Permit;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** One call of one interceptor, and the chain that it is given. */
final class Interception implements DeliveryInterceptor.Chain {

    private final HandlerCall call;
    private final Subscription subscription;
    private final Permit permit;
    private final int index;

    /** The end of the work that {@link #start} began. It completes after the interceptor's callbacks have run. */
    private @Nullable CompletableFuture<@Nullable Throwable> started;

    private boolean hasReturned;

    Interception(HandlerCall call, Subscription subscription, Permit permit, int index) {
        this.call = call;
        this.subscription = subscription;
        this.permit = permit;
        this.index = index;
    }

    /** Calls the interceptor. The result is as for {@link HandlerCall#runFrom}. */
    @Nullable
    CompletableFuture<@Nullable Throwable> run() throws Exception {
        try {
            if (subscription.batch()) {
                interceptor()
                        .interceptBatch(
                                call.messages().stream().map(Decoded::message).toList(), this);
            } else {
                interceptor().intercept(call.messages().get(0).message(), this);
            }
        } catch (Throwable thrown) {
            CompletableFuture<@Nullable Throwable> end = close();
            if (end == null) {
                throw thrown;
            }
            // Cancelling doesn't stop every kind of work, so only waiting keeps the retry from running beside it.
            return end.thenApply(overruled -> thrown);
        }
        return close();
    }

    @Override
    public String group() {
        return subscription.group();
    }

    @Override
    public void proceed() throws Exception {
        checkNotStarted();
        CompletableFuture<@Nullable Throwable> end = call.runFrom(index + 1);
        if (end == null) {
            return;
        }
        if (!end.isDone()) {
            permit.interceptorWaits();
        }
        Throwable failure = end.get();
        if (failure != null) {
            throw Failure.causeOf(new ExecutionException("The handler's future failed", failure));
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback completes both futures.
    public CompletionStage<Void> start() {
        CompletableFuture<@Nullable Throwable> end = new CompletableFuture<>();
        if (!begin(end)) {
            IllegalStateException late = misuse("called chain.start() after it had returned, which is too late to run"
                    + " the handler. Call it before returning.");
            // The caller is probably a callback that drops exceptions, and the message may be acknowledged unhandled.
            LogFactory.getLog(Interception.class).error(late.getMessage());
            throw late;
        }
        CompletableFuture<Void> stage = new CompletableFuture<>();
        runRest().thenAccept(failure -> {
            try {
                if (failure == null) {
                    stage.complete(null);
                } else {
                    stage.completeExceptionally(failure);
                }
            } finally {
                end.complete(failure);
            }
        });
        return stage;
    }

    private CompletableFuture<@Nullable Throwable> runRest() {
        try {
            CompletableFuture<@Nullable Throwable> end = call.runFrom(index + 1);
            return end != null ? end : completedFuture(null);
        } catch (Throwable thrown) {
            return completedFuture(thrown);
        }
    }

    /** Tells whether the attempt will wait for this end, which it does unless the interceptor has returned. */
    private synchronized boolean begin(CompletableFuture<@Nullable Throwable> end) {
        checkNotStarted();
        started = hasReturned ? null : end;
        return !hasReturned;
    }

    private synchronized @Nullable CompletableFuture<@Nullable Throwable> close() {
        hasReturned = true;
        return started;
    }

    private synchronized void checkNotStarted() {
        if (started != null) {
            throw misuse("ran its chain again after chain.start(). To run the handler more than once in an attempt,"
                    + " use only chain.proceed().");
        }
    }

    private IllegalStateException misuse(String what) {
        return new IllegalStateException("The DeliveryInterceptor "
                + interceptor().getClass().getName() + " of " + subscription.label() + " " + what);
    }

    private DeliveryInterceptor interceptor() {
        return subscription.interceptors().get(index);
    }
}
