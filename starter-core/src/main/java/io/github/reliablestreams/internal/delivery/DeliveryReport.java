package io.github.reliablestreams.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.observe.ExceptionSnapshot;
import io.github.reliablestreams.internal.observe.LogBudget;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.NewDeadLetter;
import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.Counter;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Tells operators what became of one listener's messages, in meters and in the log. */
public final class DeliveryReport {

    private static final Log log = LogFactory.getLog(DeliveryReport.class);

    private final Subscription subscription;
    private final Meters.Timers<Outcome> timers;
    private final Counter lost;
    private final Counter lostWhileDelayed;
    private final Counter reclaimed;
    private final Counter duplicates;
    private final LogBudget retryLog;
    private final LogBudget deadLetterLog;
    private final LogBudget lostLog;

    public DeliveryReport(Subscription subscription, Meters meters, Clock clock) {
        this.subscription = subscription;
        this.timers = meters.deliveries(subscription.stream(), subscription.group(), Outcome.class);
        this.lost = meters.lost(subscription.stream(), subscription.group());
        this.lostWhileDelayed = meters.lostWhileDelayed(subscription.stream());
        this.reclaimed = meters.reclaimed(subscription.stream(), subscription.group());
        this.duplicates = meters.duplicates(subscription.stream(), subscription.group());
        this.retryLog = new LogBudget(
                clock, log, (subscription.isBroadcast() ? "failures of " : "retries of ") + subscription.label());
        this.deadLetterLog = new LogBudget(clock, log, "dead letters of " + subscription.label());
        this.lostLog = new LogBudget(clock, log, "lost entries of " + subscription.label());
    }

    public void lost(String key, String id) {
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

    public void conclude(Delivery delivery, Result result, long nanos) {
        delivery.conclude(result);
        Outcome outcome = result.outcome();
        timers.record(outcome, nanos);
        if (outcome == Outcome.RETRY && retryLog.allows()) {
            failed(
                    delivery,
                    "failed attempt %d and will be retried in %d ms"
                            .formatted(delivery.entry().attempt(), result.delayMillis()));
        } else if (outcome == Outcome.FAILED && retryLog.allows()) {
            failed(delivery, "failed, and a broadcast is not retried");
        } else if (outcome == Outcome.DUPLICATE) {
            skipped(delivery);
        }
    }

    private void skipped(Delivery delivery) {
        duplicates.increment();
        if (log.isDebugEnabled()) {
            log.debug(entry(delivery) + " is skipped as a duplicate of idempotency key "
                    + Text.quote(requireNonNull(delivery.idempotencyKey()).value()));
        }
    }

    private void failed(Delivery delivery, String what) {
        Failure failure = requireNonNull(delivery.result().failure());
        String line = entry(delivery) + " " + what + ": " + Text.oneLine(failure.reason());
        ExceptionSnapshot cause = failure.snapshot();
        if (cause != null && delivery.entry().attempt() == 1) {
            cause.warn(log, line);
        } else {
            log.warn(line);
        }
    }

    void deadLettered(NewDeadLetter letter) {
        if (deadLetterLog.allows()) {
            log.error("%s was moved to %s at attempt %d: %s"
                    .formatted(
                            entry(letter.key(), letter.entry().id()),
                            Text.quote(subscription.deadLetterStream()),
                            letter.entry().attempt(),
                            Text.oneLine(letter.cause().reason())));
        }
    }

    private String entry(Delivery delivery) {
        return entry(delivery.origin().key(), delivery.id());
    }

    private String entry(String key, String id) {
        return "Entry " + id + " of " + Text.quote(key) + " for "
                + (subscription.isBroadcast() ? subscription.label() : "group " + Text.quote(subscription.group()));
    }
}
