package io.github.reliablestreams.internal.delivery;

import org.jspecify.annotations.Nullable;

/**
 * An outcome, with the failure that led to it, if any.
 *
 * @param delayMillis for a delivery that is parked, how long until it is due
 */
public record Result(Outcome outcome, @Nullable Failure failure, long delayMillis) {

    static final Result HANDED_BACK = new Result(Outcome.HANDED_BACK, null, 0);
    static final Result QUEUED = new Result(Outcome.QUEUED, null, 0);
    static final Result SUCCESS = new Result(Outcome.SUCCESS, null, 0);
    static final Result DUPLICATE = new Result(Outcome.DUPLICATE, null, 0);
    static final Result IGNORED = new Result(Outcome.IGNORED, null, 0);

    static Result waiting(long millis) {
        return new Result(Outcome.WAITING, null, millis);
    }

    /** Returns what this amounts to where nothing can be parked or dead-lettered. */
    public Result withNoSecondChance() {
        return failure != null ? new Result(Outcome.FAILED, failure, 0) : outcome == Outcome.SUCCESS ? this : IGNORED;
    }
}
