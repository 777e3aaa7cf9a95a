package io.github.reliablestreams.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.delivery.Failure.Kind;
import io.github.reliablestreams.internal.observe.LogContext;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.redis.Entry;
import io.github.reliablestreams.internal.redis.IdempotencyKey;
import io.github.reliablestreams.internal.redis.IdempotencyStore;
import io.github.reliablestreams.internal.redis.IdempotencyStore.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/**
 * The steps that every entry takes, whether it is new, retried or reclaimed: decode, check the idempotency key, invoke,
 * choose an outcome, settle. Only settling acknowledges.
 */
public final class DeliveryPath {

    private static final long BRIEF_WAIT_MILLIS = 500;

    private final Subscription subscription;
    private final ListenerSettings settings;
    private final IdempotencyStore idempotency;
    private final RetryPolicy retries;
    private final DeliveryTracing tracing;
    private final LogContext logContext;
    private final UnmatchedTypes unmatchedTypes;

    public DeliveryPath(Subscription subscription, IdempotencyStore idempotency) {
        this.subscription = subscription;
        this.settings = subscription.settings();
        this.idempotency = idempotency;
        this.retries = new RetryPolicy(settings.retry());
        this.tracing = new DeliveryTracing(subscription);
        this.logContext = new LogContext(subscription.group());
        this.unmatchedTypes = new UnmatchedTypes(subscription);
    }

    /** Finds each delivery's handler and, if that has one, its idempotency key. It settles those that can't run. */
    public void prepare(List<Delivery> fetched) {
        for (Delivery delivery : fetched) {
            String addressee = delivery.entry().addressee();
            if (addressee != null && !addressee.equals(subscription.group())) {
                settle(delivery, Result.IGNORED, 0);
                continue;
            }
            Route route = subscription.route(delivery.entry().fields());
            delivery.routeTo(route);
            if (route != null && route.hasIdempotencyKey()) {
                findIdempotencyKey(delivery, route);
            }
        }
    }

    /** Checks idempotency keys in one round trip, and settles the deliveries that may not run. It can be repeated. */
    public void reserve(List<Delivery> prepared) {
        Map<IdempotencyKey, String> firstByKey = new LinkedHashMap<>(2 * prepared.size());
        for (Delivery delivery : prepared) {
            IdempotencyKey key = delivery.idempotencyKey();
            if (key != null) {
                firstByKey.putIfAbsent(key, holder(delivery));
            }
        }
        Map<IdempotencyKey, Refusal> refusals = firstByKey.isEmpty() ? Map.of() : idempotency.reserve(firstByKey);
        for (Delivery delivery : prepared) {
            IdempotencyKey key = delivery.idempotencyKey();
            if (key == null) {
                continue;
            }
            // Of several entries with one key only the first was asked about, but any of them may be its holder.
            Refusal refusal = refusals.get(key);
            if (refusal != null && refusal.isDuplicate()) {
                settle(delivery, Result.DUPLICATE, 0);
            } else if (!holder(delivery).equals(refusal != null ? refusal.holder() : firstByKey.get(key))) {
                settle(delivery, Result.waiting(refusal != null ? refusal.waitMillis() : BRIEF_WAIT_MILLIS), 0);
            }
        }
    }

    /**
     * Calls the handler for one delivery, or for several that share a batch. Returns each one's result, for the caller
     * to settle unless the call has timed out.
     */
    public List<Result> run(List<Delivery> deliveries) {
        Delivery first = deliveries.get(0);
        logContext.enter(first.origin().key(), first.id(), deliveries.size());
        try {
            return decodeAndCall(deliveries);
        } finally {
            logContext.leave();
        }
    }

    private List<Result> decodeAndCall(List<Delivery> deliveries) {
        List<Result> results = new ArrayList<>(deliveries.size());
        List<Decoded> messages = new ArrayList<>(deliveries.size());
        for (Delivery delivery : deliveries) {
            tracing.begin(delivery);
            results.add(decodeInto(messages, delivery));
            if (deliveries.size() > 1) {
                // Removes what the codec has left in the MDC.
                Delivery first = deliveries.get(0);
                logContext.enter(first.origin().key(), first.id(), deliveries.size());
            }
        }
        if (messages.isEmpty()) {
            return results;
        }
        Delivery first = deliveries.get(0);
        int attempt = first.entry().attempt();
        HandlerCall call = new HandlerCall(subscription, requireNonNull(first.route()), messages);
        Result ofCall = null;
        try {
            tracing.run(call, deliveries);
        } catch (Throwable thrown) {
            ofCall = retries.resultOfCall(thrown, attempt, messages.size());
        }
        for (int i = 0, called = 0; i < results.size(); i++) {
            if (results.get(i).outcome() == Outcome.SUCCESS) {
                Throwable named = call.namedFailure(called++);
                results.set(
                        i, ofCall != null ? ofCall : named != null ? retries.resultOf(named, attempt) : Result.SUCCESS);
            }
        }
        return results;
    }

    /** Returns the results of a call that is still going at {@code handler-timeout}, which show where it is. */
    public List<Result> timedOut(List<Delivery> deliveries, Thread worker) {
        String reason =
                "The handler was still running after its handler-timeout of " + Text.of(settings.handlerTimeout());
        TimeoutException where = new TimeoutException(reason);
        where.setStackTrace(worker.getStackTrace());
        Result result = retries.resultOfCall(
                new Failure(Kind.TIMEOUT, reason, where),
                deliveries.get(0).entry().attempt(),
                deliveries.size());
        return Collections.nCopies(deliveries.size(), result);
    }

    /** Settles the deliveries of one call, each with its share of the time. */
    public void settle(List<Delivery> deliveries, List<Result> results, long nanos) {
        for (int i = 0; i < deliveries.size(); i++) {
            settle(deliveries.get(i), results.get(i), nanos / deliveries.size());
        }
    }

    public void handBack(Delivery delivery) {
        settle(delivery, Result.HANDED_BACK, 0);
    }

    public void queueBehindKey(Delivery delivery) {
        settle(delivery, Result.QUEUED, 0);
    }

    /** Lets go of deliveries with no result. They are handed back when their lease has passed, if not before. */
    public void drop(List<Delivery> deliveries) {
        deliveries.forEach(delivery -> delivery.origin().release(List.of(delivery)));
        forsake(deliveries);
    }

    /** Ends the spans of deliveries that will get no result. */
    public void forsake(List<Delivery> deliveries) {
        deliveries.forEach(delivery -> delivery.span().end(null, null));
    }

    private void settle(Delivery delivery, Result result, long nanos) {
        tracing.settle(delivery, result, nanos);
    }

    private String holder(Delivery delivery) {
        return idempotency.holder(delivery.origin().key(), delivery.id());
    }

    /** Returns {@link Result#SUCCESS} if the message is now in the list, and else the result that keeps it out. */
    private Result decodeInto(List<Decoded> messages, Delivery delivery) {
        try {
            Decoded decoded = delivery.decoded();
            if (decoded == null) {
                checkRunnable(delivery.entry());
                Route route = delivery.route();
                if (route == null) {
                    return unmatchedTypes.resultOf(delivery.entry());
                }
                decoded = route.decode(delivery.origin().key(), delivery.entry());
            }
            messages.add(decoded);
            return Result.SUCCESS;
        } catch (Throwable thrown) {
            return retries.resultOf(thrown, delivery.entry().attempt());
        }
    }

    private void findIdempotencyKey(Delivery delivery, Route route) {
        try {
            checkRunnable(delivery.entry());
            Decoded decoded = route.decode(delivery.origin().key(), delivery.entry());
            StreamMessage<?> message = decoded.message();
            delivery.prepare(decoded, new IdempotencyKey(message.type(), route.idempotencyKey(message)));
        } catch (Throwable thrown) {
            settle(delivery, retries.resultOf(thrown, delivery.entry().attempt()), 0);
        }
    }

    private void checkRunnable(Entry entry) {
        if (entry.crashes() == Entry.Crashes.CONDEMNED) {
            throw new Failure(
                    Kind.CRASH,
                    "Three consumers died or lost Redis while they held it, the last while running nothing else",
                    null);
        }
        long limit = subscription.streamSettings().maxMessageSize();
        if (entry.fields().size() > limit) {
            throw new Failure(
                    Kind.TOO_LARGE,
                    "It has " + entry.fields().size() + " bytes, and the stream's max-message-size is " + limit,
                    null);
        }
    }
}
