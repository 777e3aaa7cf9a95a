package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.format.TraceFields;
import io.github.reliablestreams.internal.observe.ActiveObservation;
import io.github.reliablestreams.internal.observe.Tracing;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * Gives each attempt a span, from decoding until it is settled. So a handler that ignores its timeout keeps no span
 * open, and an entry that fails before it reaches a worker has one too.
 */
final class DeliveryTracing {

    private final Subscription subscription;
    private final Tracing tracing;

    DeliveryTracing(Subscription subscription) {
        this.subscription = subscription;
        this.tracing = subscription.tracing();
    }

    void begin(Delivery delivery) {
        if (!tracing.isOn()) {
            return;
        }
        Entry entry = delivery.entry();
        delivery.traceWith(tracing.delivery(
                subscription.stream(),
                subscription.group(),
                new Tracing.Received(
                        delivery.origin().key(),
                        entry.id(),
                        entry.attempt(),
                        name -> TraceFields.find(entry.fields(), name))));
        // A timeout or a stop may have settled it while it had no span.
        if (delivery.isConcluded()) {
            end(delivery);
        }
    }

    /** Runs a handler in its message's span or, if it has several, in one that is linked to theirs. */
    void run(HandlerCall call, List<Delivery> deliveries) throws Exception {
        ActiveObservation first = deliveries.get(0).span();
        if (!first.isObserved()) {
            call.run();
        } else if (deliveries.size() == 1) {
            runIn(first, call);
        } else {
            ActiveObservation batch = tracing.batch(
                    subscription.stream(),
                    subscription.group(),
                    deliveries.stream().map(Delivery::span).toList());
            first.alsoEnd(batch);
            try {
                runIn(batch, call);
                batch.end(null, null);
            } catch (Exception | Error thrown) {
                batch.end(null, thrown);
                throw thrown;
            }
        }
    }

    void settle(Delivery delivery, Result result, long nanos) {
        if (!tracing.isOn()) {
            delivery.origin().settle(delivery, result, nanos);
            return;
        }
        boolean failed = result.failure() != null;
        if (!delivery.span().isObserved() && (failed || result.outcome() == Outcome.DUPLICATE)) {
            begin(delivery);
        }
        // The line that reports a retry gets the trace's id.
        try (ActiveObservation.Scope ignored = (failed ? delivery.span() : ActiveObservation.NONE).open()) {
            delivery.origin().settle(delivery, result, nanos);
        }
        end(delivery);
    }

    private static void end(Delivery delivery) {
        Result result = delivery.result();
        Failure failure = result.failure();
        delivery.span()
                .end(
                        result.outcome().name().toLowerCase(Locale.ROOT),
                        failure == null ? null : Objects.requireNonNullElse(failure.getCause(), failure));
    }

    private static void runIn(ActiveObservation span, HandlerCall call) throws Exception {
        try (ActiveObservation.Scope ignored = span.open()) {
            call.run();
        }
    }
}
