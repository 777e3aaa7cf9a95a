package io.github.reliablestreams.internal.store;

/**
 * An entry to park.
 *
 * @param attempt the delivery count that it must still have, or 0 for any
 */
public record Parking(String id, int attempt, Reason reason, long delayMillis) {

    public enum Reason {
        /** Its run failed. This alone costs an attempt. */
        FAILED,
        /** Another entry has its idempotency key. */
        WAITING,
        /** Its owner won't run it. */
        HANDED_BACK,
        /** An earlier entry of its key is unfinished. */
        QUEUED,
        /** Its owner is gone, which counts as a crash. */
        ABANDONED
    }
}
