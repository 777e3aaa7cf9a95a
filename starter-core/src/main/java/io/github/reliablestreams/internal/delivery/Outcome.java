package io.github.reliablestreams.internal.delivery;

/** What becomes of a delivery. The names are also the values of its timer's tag. */
public enum Outcome {
    SUCCESS,
    /** Its idempotency key is done. */
    DUPLICATE,
    /** It is not for this listener: no method wants its type, or it was replayed to another group. */
    IGNORED,
    /** Another entry with its idempotency key is still pending. */
    WAITING,
    /** It is parked behind an earlier message of its key. */
    QUEUED,
    /** This instance won't run it, or gave its run up at shutdown. */
    HANDED_BACK,
    RETRY,
    DEAD_LETTER,
    /** It failed in a broadcast listener, which neither retries nor keeps dead letters. */
    FAILED
}
