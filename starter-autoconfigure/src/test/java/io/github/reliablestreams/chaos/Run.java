package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Workload.Group;

/** One call of a handler. Times are in milliseconds since the epoch, here and in the rest of the ledger. */
record Run(String instance, Group group, int number, int attempt, long start, long end, Ending ending) {

    enum Ending {
        SUCCEEDED,
        /** It threw, and asked for a retry. */
        FAILED,
        /** It threw, and asked for a dead letter. */
        REJECTED,
        /** Its JVM ended first. */
        UNFINISHED
    }

    static Run begun(String instance, Group group, int number, int attempt, long start) {
        return new Run(instance, group, number, attempt, start, Long.MAX_VALUE, Ending.UNFINISHED);
    }

    Run ended(long time, Ending how) {
        return new Run(instance, group, number, attempt, start, time, how);
    }

    int work() {
        return group.work(number);
    }

    boolean isRetryOf(Run earlier) {
        return earlier.ending == Ending.FAILED && attempt > earlier.attempt && start >= earlier.end;
    }
}
