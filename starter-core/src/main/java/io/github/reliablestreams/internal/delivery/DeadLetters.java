package io.github.reliablestreams.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.observe.ExceptionSnapshot;
import io.github.reliablestreams.internal.redis.DeadLetter;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** Describes a failed delivery in the fields that its dead letter gains. */
final class DeadLetters {

    private static final int TRACE_CHARACTERS = 8000;
    private static final int FRAMES_PER_CAUSE = 15;

    private DeadLetters() {}

    static DeadLetter of(Delivery delivery, Subscription subscription) {
        Failure failure = requireNonNull(delivery.result().failure());
        Map<String, String> details = new LinkedHashMap<>();
        details.put("original_id", delivery.id());
        details.put("original_stream", delivery.origin().key());
        details.put("original_group", subscription.group());
        details.put("delivery_count", Integer.toString(delivery.entry().attempt()));
        details.put(
                "failed_at", Instant.ofEpochMilli(System.currentTimeMillis()).toString());
        details.put("error_kind", failure.kind().name().toLowerCase(Locale.ROOT));
        details.put("error_reason", failure.reason());
        ExceptionSnapshot cause = failure.snapshot();
        details.put("error_trace", cause == null ? "" : trace(cause.copy()));
        return new DeadLetter(delivery.entry().fields(), details);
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
