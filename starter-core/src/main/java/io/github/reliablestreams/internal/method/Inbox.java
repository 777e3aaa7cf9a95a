package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.internal.send.Outbox;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.transaction.TransactionManager;

/** Records listeners' idempotency keys in the database that their transactions run on. */
public interface Inbox {

    Inbox WITHOUT_JDBC = (manager, warning) -> {
        warning.cannotHold();
        return null;
    };

    /**
     * Returns the table for a manager's transactions, or warns and returns null if they can't have one. It is called at
     * start-up, and creates the table then if the database is there.
     */
    @Nullable
    Table tableFor(TransactionManager manager, Warning warning);

    /** Tells the user that a listener keeps its keys in Redis alone. */
    interface Warning {

        void give(String reason, String fix);

        default void cannotHold() {
            give("its transaction can't hold an inbox", Outbox.USE_A_SUPPORTED_TRANSACTION);
        }
    }

    /** An inbox table. Its methods run in the thread's transaction, and take keys by their SHA-256. */
    interface Table {

        /**
         * Records keys, and returns the indexes of those that were there already.
         *
         * @throws ConcurrencyFailureException if another transaction has recorded one of them, and is still running
         */
        BitSet record(List<byte[]> digests, Duration timeToLive);

        /** Takes back keys that this transaction has recorded. */
        void remove(List<byte[]> digests);
    }
}
