package io.github.reliablestreams.internal.entry;

import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * An entry to append, with the sender's idempotency key and its due time if it has those. One without fields is a
 * cancellation, which takes the way of a message so that it keeps its order among them.
 */
public record NewEntry(
        Fields fields,
        @Nullable IdempotencyKey idempotencyKey,
        @Nullable Due due) {

    public static NewEntry cancelling(String scheduleId) {
        Assert.hasText(scheduleId, "A schedule id must not be null or blank: it names the message to cancel");
        return new NewEntry(new Fields(), null, new Due(0, false, scheduleId));
    }

    public boolean isCancellation() {
        return fields.count() == 0;
    }

    public @Nullable String scheduleId() {
        return due == null ? null : due.scheduleId();
    }

    /**
     * When a delayed entry is appended, by the server's clock.
     *
     * @param millis since the epoch or, if relative, since the server stored it
     * @param scheduleId the name by which it can be replaced or cancelled until then
     */
    public record Due(
            long millis, boolean relative, @Nullable String scheduleId) {}
}
