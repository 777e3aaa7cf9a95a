package io.github.reliablestreams.internal.delivery;

import org.jspecify.annotations.Nullable;

/**
 * What is to become of a delivery.
 *
 * @param failure the failure that led to it, if any
 * @param delayMillis for a delivery that is parked, how long until it is due
 * @param untilOutageEnds whether it is parked with no due time
 */
public record Outcome(Kind kind, @Nullable Failure failure, long delayMillis, boolean untilOutageEnds) {

    public static final Outcome SUCCESS = new Outcome(Kind.SUCCESS, null, 0);
    public static final Outcome DUPLICATE = new Outcome(Kind.DUPLICATE, null, 0);
    public static final Outcome IGNORED = new Outcome(Kind.IGNORED, null, 0);
    public static final Outcome QUEUED = new Outcome(Kind.QUEUED, null, 0);
    public static final Outcome HANDED_BACK = new Outcome(Kind.HANDED_BACK, null, 0);

    public Outcome(Kind kind, @Nullable Failure failure, long delayMillis) {
        this(kind, failure, delayMillis, false);
    }

    public static Outcome shelvedUntilOutageEnds(@Nullable Failure failure) {
        return new Outcome(Kind.SHELVED, failure, 0, true);
    }

    /** The names are also the values of the delivery timer's tag. */
    public enum Kind {
        SUCCESS,
        /** Its idempotency key has already succeeded. */
        DUPLICATE,
        /** It is not for this listener: no method wants its type, or it was replayed to another group. */
        IGNORED,
        /** Another entry with its idempotency key is unfinished. */
        WAITING,
        /** It is parked behind an earlier message with its message key. */
        QUEUED,
        /** This instance won't run it, or gave its run up at shutdown. */
        HANDED_BACK,
        RETRY,
        /** Its method is in an outage. It has failed at no cost in attempts, or was a retry and did not run. */
        SHELVED,
        DEAD_LETTER,
        /** It failed in a broadcast listener, which neither retries nor keeps dead letters. */
        FAILED
    }
}
