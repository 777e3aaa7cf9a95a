package io.github.reliablestreams.chaos;

/** A fact about one message that was sent with a schedule id. */
record Reminder(Fact fact, int number) {

    enum Fact {
        /** Its send was confirmed, and nothing can have replaced or cancelled it. */
        OWED,
        /** A cancellation returned true for it, or was confirmed before its due time. */
        CANCELLED,
        /** Its replacement was confirmed before its due time. */
        REPLACED,
        /** Its send failed with the promise that it is not stored. */
        REFUSED,
        /** A listener was called for it. */
        HANDLED,
        /** It was found in its stream. This is entered once for each copy. */
        STORED
    }
}
