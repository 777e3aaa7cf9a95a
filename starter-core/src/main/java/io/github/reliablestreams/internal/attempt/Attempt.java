package io.github.reliablestreams.internal.attempt;

import io.github.reliablestreams.internal.delivery.Decoded;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.DeliveryReport;
import io.github.reliablestreams.internal.delivery.Failure;
import io.github.reliablestreams.internal.delivery.Failure.Kind;
import io.github.reliablestreams.internal.delivery.Idempotency;
import io.github.reliablestreams.internal.delivery.ListenerContext;
import io.github.reliablestreams.internal.delivery.Outages;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.delivery.Route;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import io.github.reliablestreams.internal.gate.Permit;
import io.github.reliablestreams.internal.gate.Work;
import io.github.reliablestreams.internal.observe.LogContext;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.runtime.ScopedScheduler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * What every entry goes through, whether it is new, retried or reclaimed, and whatever the kind of listener. All of the
 * application's code is called from here, on a worker and under {@code handler-timeout}.
 */
public final class Attempt implements Work {

    private static final int MOST_THREADS_FOR_ENDINGS = 4;

    private final Subscription subscription;
    private final Idempotency idempotency;
    private final Outages outages;
    private final DeliveryReport report;
    private final RetryPolicy retries;
    private final UnmatchedTypes unmatchedTypes;
    private final Executor endings;

    public Attempt(ListenerContext context) {
        this.subscription = context.subscription();
        this.idempotency = context.idempotency();
        this.outages = context.outages();
        this.report = context.report();
        this.retries =
                new RetryPolicy(subscription.settings().retry(), !subscription.takesDeadLetters(), outages::isInOutage);
        this.unmatchedTypes = new UnmatchedTypes(subscription);
        this.endings = new ScopedScheduler(context.tasks().scheduler(), MOST_THREADS_FOR_ENDINGS);
    }

    /**
     * Takes one delivery, or a batch, from decoding to its outcome. Any step may conclude a delivery, and the later
     * steps then leave it out. No thread is held while a step waits.
     */
    @Override
    public CompletableFuture<Outcome> attempt(Permit permit) {
        List<Delivery> deliveries = permit.deliveries();
        HandlerCall call = new HandlerCall(subscription, retries, permit);
        Runnable forgetWhatTheCodecLogged = deliveries.size() > 1 ? LogContext.restorer() : () -> {};
        for (Delivery delivery : deliveries) {
            try {
                decodeInto(call, delivery);
            } catch (Throwable unfit) {
                delivery.conclude(retries.outcomeOf(unfit, delivery));
            }
            forgetWhatTheCodecLogged.run();
        }
        return idempotency
                .reserve(deliveries, permit.number())
                .thenCompose(reserved -> permit.awaitHandlersTurn())
                .thenCompose(allowed -> call.invoke(endings));
    }

    @Override
    public Outcome failed(List<Delivery> deliveries, Throwable cause) {
        return retries.outcomeOfCall(cause, deliveries);
    }

    @Override
    public void decodingHasPaused() {
        idempotency.flush();
    }

    private void decodeInto(HandlerCall call, Delivery delivery) {
        Entry entry = delivery.entry();
        if (!subscription.isAddresseeOf(entry)) {
            delivery.conclude(Outcome.IGNORED);
            return;
        }
        if (!outages.admits(delivery)) {
            delivery.conclude(Outcome.shelvedUntilOutageEnds(null));
            return;
        }
        report.attemptBegins(delivery);
        checkMayRun(entry);
        Route route = delivery.route();
        if (route == null) {
            delivery.conclude(unmatchedTypes.outcomeOf(entry));
            return;
        }
        Decoded decoded = route.decode(delivery.origin().key(), entry);
        if (decoded == null) {
            delivery.conclude(unmatchedTypes.outcomeOfUndecodableLetter(entry));
            return;
        }
        if (route.hasIdempotencyKey()) {
            delivery.identifyBy(new IdempotencyKey(decoded.message().type(), route.idempotencyKey(decoded.message())));
        }
        call.add(delivery, decoded);
    }

    private void checkMayRun(Entry entry) {
        if (entry.past() == Entry.Past.CONDEMNED) {
            throw new Failure(
                    Kind.CRASH,
                    "Three or more consumers died or lost Redis while they held it, the last while running nothing else",
                    null);
        }
        long limit = subscription.streamSettings().maxMessageSize();
        if (entry.fields().size() > limit) {
            throw new Failure(
                    Kind.TOO_LARGE,
                    "It has " + entry.fields().size() + " bytes, and the stream's max-message-size is " + limit,
                    null);
        }
        if (subscription.acknowledgesItself()
                && entry.attempt() > subscription.settings().retry().maxAttempts()) {
            throw new Failure(
                    Kind.HANDLER,
                    "Its listener left it unacknowledged for foreign-lease ("
                            + Text.of(subscription.settings().foreignLease()) + ") at the last attempt",
                    null);
        }
    }
}
