package io.github.reliablestreams.internal.delivery;

import org.jspecify.annotations.Nullable;

/** An outcome, with its failure if it is a retry or a dead letter. */
public record Result(Outcome outcome, @Nullable Failure failure) {

    public static final Result HANDED_BACK = new Result(Outcome.HANDED_BACK, null);

    static final Result SUCCESS = new Result(Outcome.SUCCESS, null);
    static final Result DUPLICATE = new Result(Outcome.DUPLICATE, null);
    static final Result IGNORED = new Result(Outcome.IGNORED, null);
    static final Result WAITING = new Result(Outcome.WAITING, null);
}
