package io.github.reliablestreams.internal.delivery;

/** What becomes of a delivery. The names are also the values of its timer's tag. */
public enum Outcome {
    SUCCESS,
    /** Its idempotency key is done. */
    DUPLICATE,
    /** No method takes its type, and the listener ignores such messages. */
    IGNORED,
    /** Another entry with its idempotency key is still pending. */
    WAITING,
    /** This instance won't run it, or gave its run up at shutdown. */
    HANDED_BACK,
    RETRY,
    DEAD_LETTER
}
