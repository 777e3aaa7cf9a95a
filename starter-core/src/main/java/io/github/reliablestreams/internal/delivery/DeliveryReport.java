package io.github.reliablestreams.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.delivery.Outcome.Kind;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.format.TraceFields;
import io.github.reliablestreams.internal.observe.ActiveObservation;
import io.github.reliablestreams.internal.observe.ExceptionSnapshot;
import io.github.reliablestreams.internal.observe.LogBudget;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.observe.Tracing;
import io.github.reliablestreams.internal.store.NewDeadLetter;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.Counter;
import java.util.Locale;
import java.util.Objects;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Tells operators what became of one listener's messages, in meters, spans and the log. It changes no outcome. */
public final class DeliveryReport {

    private static final Log log = LogFactory.getLog(DeliveryReport.class);

    private final Subscription subscription;
    private final Meters.Timers<Kind> timers;
    private final Counter lost;
    private final Counter lostWhileDelayed;
    private final Counter reclaimed;
    private final Counter duplicates;
    private final LogBudget retryLog;
    private final LogBudget deadLetterLog;
    private final LogBudget lostLog;

    public DeliveryReport(Subscription subscription, Meters meters, Clock clock) {
        this.subscription = subscription;
        this.timers = meters.deliveries(subscription.stream(), subscription.group(), Kind.class);
        this.lost = meters.lost(subscription.stream(), subscription.group());
        this.lostWhileDelayed = meters.lost(subscription.stream(), "");
        this.reclaimed = meters.reclaimed(subscription.stream(), subscription.group());
        this.duplicates = meters.duplicates(subscription.stream(), subscription.group());
        this.retryLog = new LogBudget(
                clock, log, (subscription.isBroadcast() ? "failures of " : "retries of ") + subscription.label());
        this.deadLetterLog = new LogBudget(clock, log, "dead letters of " + subscription.label());
        this.lostLog = new LogBudget(clock, log, "lost entries of " + subscription.label());
    }

    /** Starts the span of an attempt, which ends with its outcome. So a handler that hangs keeps no span open. */
    public void attemptBegins(Delivery delivery) {
        if (!subscription.tracing().isOn()) {
            return;
        }
        Entry entry = delivery.entry();
        Tracing.Received received = new Tracing.Received(
                delivery.origin().key(), entry.id(), entry.attempt(), name -> TraceFields.find(entry.fields(), name));
        delivery.observeWith(subscription.tracing().delivery(subscription.stream(), subscription.group(), received));
        // A timeout or a stop may have settled it while it had no span.
        if (delivery.isConcluded()) {
            endSpan(delivery, delivery.outcome());
        }
    }

    public void concluded(Delivery delivery, Outcome outcome, long nanos) {
        timers.record(outcome.kind(), nanos);
        if (outcome.kind() == Kind.RETRY) {
            int attempt = delivery.entry().attempt();
            failed(delivery, "failed attempt " + attempt + " and will be retried in " + outcome.delayMillis() + " ms");
        } else if (outcome.kind() == Kind.SHELVED && outcome.failure() != null) {
            failed(delivery, "failed in an outage, at no cost in attempts");
        } else if (outcome.kind() == Kind.FAILED) {
            failed(delivery, "failed, and a broadcast is not retried");
        } else if (outcome.kind() == Kind.DUPLICATE) {
            skipped(delivery);
        }
        endSpan(delivery, outcome);
    }

    public void deadLettered(NewDeadLetter letter) {
        if (deadLetterLog.allows()) {
            log.error("%s was moved to %s at attempt %d: %s"
                    .formatted(
                            entry(letter.key(), letter.entry().id()),
                            Text.quote(subscription.deadLetterStream()),
                            letter.entry().attempt(),
                            Text.oneLine(letter.cause().reason())));
        }
    }

    /** Takes a pending entry that is gone. A dead letter is not lost then: someone has replayed or deleted it. */
    public void lost(String key, String id) {
        if (StreamSettings.holdsDeadLetters(key)) {
            return;
        }
        lost.increment();
        if (lostLog.allows()) {
            log.error(entry(key, id) + " is lost: it was deleted or trimmed from the stream before it was handled");
        }
    }

    public Counter lostWhileDelayed() {
        return lostWhileDelayed;
    }

    public void reclaimed(int entries) {
        reclaimed.increment(entries);
    }

    private static void endSpan(Delivery delivery, Outcome outcome) {
        if (delivery.observation().isObserved()) {
            Failure failure = outcome.failure();
            delivery.observation()
                    .end(
                            outcome.kind().name().toLowerCase(Locale.ROOT),
                            failure == null ? null : Objects.requireNonNullElse(failure.getCause(), failure));
        }
    }

    private void skipped(Delivery delivery) {
        duplicates.increment();
        if (log.isDebugEnabled()) {
            log.debug(entry(delivery.origin().key(), delivery.id()) + " is skipped as a duplicate of idempotency key "
                    + Text.quote(requireNonNull(delivery.idempotencyKey()).value()));
        }
    }

    private void failed(Delivery delivery, String what) {
        if (!retryLog.allows()) {
            return;
        }
        Failure failure = requireNonNull(delivery.outcome().failure());
        String line =
                entry(delivery.origin().key(), delivery.id()) + " " + what + ": " + Text.oneLine(failure.reason());
        ExceptionSnapshot cause = failure.snapshot();
        // In the span, the line gets the trace's id.
        try (ActiveObservation.Scope ignored = delivery.observation().open()) {
            if (cause != null && delivery.entry().attempt() == 1) {
                cause.warn(log, line);
            } else {
                log.warn(line);
            }
        }
    }

    private String entry(String key, String id) {
        return "Entry " + id + " of " + Text.quote(key) + " for "
                + (subscription.isBroadcast() ? subscription.label() : "group " + Text.quote(subscription.group()));
    }
}
