package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Workload.Group;

/**
 * One call of a handler, for one message. Times are in milliseconds since the epoch, here and in the rest of the ledger.
 *
 * @param id that of the {@link Entry}
 */
record Run(String instance, Group group, int number, long id, int attempt, long start, long end, Ending ending) {

    enum Ending {
        SUCCEEDED,
        /** It threw, and asked for a retry. */
        FAILED,
        /** It threw, and asked for a dead letter. */
        REJECTED,
        /** Its JVM ended first. */
        UNFINISHED
    }

    static Run begun(String instance, Group group, Entry entry, int attempt, long start) {
        return new Run(instance, group, entry.number(), entry.id(), attempt, start, Long.MAX_VALUE, Ending.UNFINISHED);
    }

    Run ended(long time, Ending how) {
        return new Run(instance, group, number, id, attempt, start, time, how);
    }

    Entry entry() {
        return new Entry(number, id);
    }

    /** Whether the message needs no further run. */
    boolean isFinal() {
        return ending == Ending.SUCCEEDED || ending == Ending.REJECTED;
    }

    int work() {
        return group.work(number);
    }

    boolean isRetryOf(Run earlier) {
        return earlier.ending == Ending.FAILED && attempt > earlier.attempt && start >= earlier.end;
    }
}
