package io.github.reliablestreams.internal.attempt;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.delivery.Call;
import io.github.reliablestreams.internal.delivery.Decoded;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.gate.Permit;
import io.github.reliablestreams.internal.observe.ActiveObservation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One call of a handler, inside its span and its interceptors, and the messages that the handler names as failed. */
final class HandlerCall implements Call {

    private static final String MISNAMED =
            "BatchFailures.add needs a cause and the very object that is in the handler's list, not a copy or an index";

    private final Subscription subscription;
    private final RetryPolicy retries;
    private final Permit permit;
    private final List<Delivery> deliveries;
    private final List<Decoded> messages;

    private ActiveObservation batchSpan = ActiveObservation.NONE;
    private volatile @Nullable Throwable @Nullable [] named;
    private volatile boolean misnamed;

    HandlerCall(Subscription subscription, RetryPolicy retries, Permit permit) {
        this.subscription = subscription;
        this.retries = retries;
        this.permit = permit;
        this.deliveries = new ArrayList<>(permit.deliveries().size());
        this.messages = new ArrayList<>(permit.deliveries().size());
    }

    void add(Delivery delivery, Decoded message) {
        deliveries.add(delivery);
        messages.add(message);
    }

    /**
     * Calls the handler for the messages that have no outcome yet, and completes when its work has ended.
     *
     * @param endings takes over from the thread that completes an asynchronous handler. That may be an event loop, and
     *     settling takes locks and writes to the log.
     */
    CompletableFuture<Outcome> invoke(Executor endings) {
        for (int i = deliveries.size() - 1; i >= 0; i--) {
            if (deliveries.get(i).isConcluded()) {
                deliveries.remove(i);
                messages.remove(i);
            }
        }
        if (deliveries.isEmpty()) {
            return completedFuture(Outcome.SUCCESS);
        }
        CompletableFuture<@Nullable Throwable> end;
        try (ActiveObservation.Scope ignored = span().open()) {
            end = runFrom(0);
        } catch (Throwable thrown) {
            return completedFuture(outcome(thrown));
        }
        if (end == null) {
            return completedFuture(outcome(null));
        }
        return end.isDone() ? end.thenApply(this::outcome) : end.thenApplyAsync(this::outcome, endings);
    }

    @Override
    public List<Delivery> deliveries() {
        return deliveries;
    }

    @Override
    public List<Decoded> messages() {
        return messages;
    }

    @Override
    public @Nullable Throwable namedFailure(int index) {
        @Nullable Throwable[] causes = named;
        return causes != null ? causes[index] : null;
    }

    @Override
    public void concludeNamed() {
        for (int i = 0; named != null && i < deliveries.size(); i++) {
            Throwable cause = namedFailure(i);
            if (cause != null) {
                deliveries.get(i).conclude(retries.outcomeOf(cause, deliveries.get(i)));
            }
        }
    }

    @Override
    public boolean hasMisnamed() {
        return misnamed;
    }

    /** Messages that decode to one shared object, such as an enum constant, can't be told apart, and all fail. */
    @Override
    public synchronized void add(Object message, Throwable cause) {
        @Nullable Throwable[] causes = named;
        causes = causes != null ? causes : new Throwable[messages.size()];
        boolean found = false;
        for (int i = 0; i < causes.length; i++) {
            if (isSame(message, messages.get(i).message())) {
                causes[i] = cause;
                found = true;
            }
        }
        if (!found || cause == null) {
            misnamed = true;
            throw new IllegalArgumentException(MISNAMED);
        }
        named = causes;
    }

    @SuppressWarnings("ReferenceEquality") // Two messages with equal payloads can end differently.
    private static boolean isSame(Object given, StreamMessage<Object> message) {
        return given == message || given == message.payload();
    }

    /** Returns the message's span or, for a batch, a new one that is linked to those of its messages. */
    private ActiveObservation span() {
        ActiveObservation first = deliveries.get(0).observation();
        if (!first.isObserved() || permit.deliveries().size() == 1) {
            return first;
        }
        batchSpan = subscription
                .tracing()
                .batch(
                        subscription.stream(),
                        subscription.group(),
                        deliveries.stream().map(Delivery::observation).toList());
        first.alsoEnd(batchSpan);
        return batchSpan;
    }

    private Outcome outcome(@Nullable Throwable thrown) {
        // The handler may have swallowed the complaint, as on another thread, and yet some message has failed.
        Throwable failure = thrown == null && misnamed ? new IllegalArgumentException(MISNAMED) : thrown;
        batchSpan.end(null, failure);
        if (failure != null) {
            return retries.outcomeOfCall(failure, deliveries);
        }
        concludeNamed();
        return Outcome.SUCCESS;
    }

    /**
     * Runs the interceptors from an index on, and the handler. Returns null if the work has succeeded within this call.
     * Otherwise it throws, or returns the end of the work: a future whose value is the failure, if there is one.
     */
    @Nullable
    CompletableFuture<@Nullable Throwable> runFrom(int index) throws Exception {
        if (index < subscription.interceptors().size()) {
            return new Interception(this, subscription, permit, index).run();
        }
        CompletionStage<?> stage = requireNonNull(deliveries.get(0).route()).invoke(this);
        if (stage == null) {
            return null;
        }
        CompletableFuture<?> work = stage.toCompletableFuture();
        permit.cancelOnInterrupt(work);
        return failureOf(work);
    }

    /** Makes the failure a value. Passing it on as an exception would call its {@code toString}, which can throw. */
    private static CompletableFuture<@Nullable Throwable> failureOf(CompletableFuture<?> work) {
        return work.handle((result, thrown) ->
                thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown);
    }
}
