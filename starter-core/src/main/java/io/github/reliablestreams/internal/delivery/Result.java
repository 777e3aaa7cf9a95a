package io.github.reliablestreams.internal.delivery;

import org.jspecify.annotations.Nullable;

/**
 * An outcome, with its failure if it is a retry or a dead letter.
 *
 * @param delayMillis for a delivery that is parked, how long until it is due
 */
public record Result(Outcome outcome, @Nullable Failure failure, long delayMillis) {

    static final Result HANDED_BACK = new Result(Outcome.HANDED_BACK, null, 0);
    static final Result SUCCESS = new Result(Outcome.SUCCESS, null, 0);
    static final Result DUPLICATE = new Result(Outcome.DUPLICATE, null, 0);
    static final Result IGNORED = new Result(Outcome.IGNORED, null, 0);

    static Result waiting(long millis) {
        return new Result(Outcome.WAITING, null, millis);
    }
}
