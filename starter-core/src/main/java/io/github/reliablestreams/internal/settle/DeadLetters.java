package io.github.reliablestreams.internal.settle;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Failure;
import io.github.reliablestreams.internal.observe.ExceptionSnapshot;
import io.github.reliablestreams.internal.store.NewDeadLetter;
import io.micrometer.core.instrument.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.Locale;

/** Describes a failed delivery in the fields that its dead letter gains. */
final class DeadLetters {

    private static final int TRACE_CHARACTERS = 8000;
    private static final int FRAMES_PER_CAUSE = 15;

    private DeadLetters() {}

    static NewDeadLetter of(Delivery delivery, String group, Clock clock) {
        Failure failure = requireNonNull(delivery.outcome().failure());
        ExceptionSnapshot thrown = failure.snapshot();
        NewDeadLetter.Cause cause = new NewDeadLetter.Cause(
                Instant.ofEpochMilli(clock.wallTime()).toString(),
                failure.kind().name().toLowerCase(Locale.ROOT),
                failure.reason(),
                thrown == null ? "" : trace(thrown.copy()));
        return new NewDeadLetter(delivery.origin().key(), group, delivery.entry(), cause);
    }

    /** Keeps the top of each cause's stack, since a bound on the whole would cut off the root cause. */
    private static String trace(Throwable thrown) {
        StringBuilder trace = new StringBuilder();
        for (Throwable cause = thrown; cause != null && trace.length() < TRACE_CHARACTERS; cause = cause.getCause()) {
            trace.append(trace.isEmpty() ? "" : "Caused by: ")
                    .append(bounded(cause.toString(), Failure.REASON_CHARACTERS))
                    .append('\n');
            Arrays.stream(cause.getStackTrace())
                    .limit(FRAMES_PER_CAUSE)
                    .forEach(frame -> trace.append("\tat ").append(frame).append('\n'));
        }
        return bounded(trace.toString(), TRACE_CHARACTERS);
    }

    private static String bounded(String text, int characters) {
        return text.length() <= characters ? text : text.substring(0, characters);
    }
}
