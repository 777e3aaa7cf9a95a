package io.github.reliablestreams.chaos;

import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.StreamFullException;
import java.sql.SQLException;
import java.util.Locale;

/** One send, cancellation or producer's transaction, from the call until its result was known. */
record Send(int number, long start, long end, Outcome outcome) {

    enum Outcome {
        CONFIRMED,
        /** It failed with {@link StreamFullException}. */
        FULL,
        /** It failed with any other {@link SendRejectedException}. */
        REJECTED,
        UNCONFIRMED,
        /** Its transaction lost the connection to the database, or got none. */
        DISCONNECTED,
        /** It failed in a way that the docs don't allow for, whatever the faults. */
        UNEXPECTED;

        /** Takes the call's exception, or null if it had none. */
        static Outcome of(Throwable failure) {
            if (failure == null) {
                return CONFIRMED;
            }
            // The deepest cause decides, since the outbox rejects a message whose row the database didn't take.
            Outcome outcome = UNEXPECTED;
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof SendRejectedException) {
                    outcome = cause instanceof StreamFullException ? FULL : REJECTED;
                } else if (cause instanceof SendUnconfirmedException) {
                    outcome = UNCONFIRMED;
                } else if (cause instanceof SQLException sql && isDisconnection(sql.getSQLState())) {
                    outcome = DISCONNECTED;
                }
            }
            return outcome;
        }

        /** Whether the library has promised that the message is not stored. */
        boolean isRefusal() {
            return this == FULL || this == REJECTED;
        }

        String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        /** The pool's own errors have no state. Class 08 is for connections, and 57P for a server that stops or starts. */
        private static boolean isDisconnection(String state) {
            return state == null || state.startsWith("08") || state.startsWith("57P");
        }
    }

    boolean confirmed() {
        return outcome == Outcome.CONFIRMED;
    }
}
