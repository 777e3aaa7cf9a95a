package io.github.reliablestreams.internal.consumer;

import java.util.concurrent.Semaphore;

/**
 * Arranges for a suspect, an entry that two consumers died with, to run with nothing else in its listener and no other
 * suspect in the JVM. A third death then points at it alone. Each feed has one, which only its reader calls.
 */
final class Isolation {

    private static final Semaphore ONE_IN_THE_JVM = new Semaphore(1);

    enum Step {
        /** Fetch as usual. */
        NONE,
        /** Fetch nothing. */
        WAIT,
        CLAIM_SUSPECT
    }

    private final WorkQueue queue;
    private final Holdings holdings;

    private boolean entered;
    private boolean claimed;

    Isolation(WorkQueue queue, Holdings holdings) {
        this.queue = queue;
        this.holdings = holdings;
    }

    Step next(boolean hasSuspects) throws InterruptedException {
        entered = entered || (hasSuspects && ONE_IN_THE_JVM.tryAcquire());
        if (!entered) {
            return Step.NONE;
        }
        boolean takenElsewhere = !claimed && !hasSuspects;
        if (!takenElsewhere && !(queue.suspend(Fetcher.LONGEST_WAIT) && holdings.awaitQuiet(Fetcher.LONGEST_WAIT))) {
            return Step.WAIT;
        }
        if (takenElsewhere || claimed) {
            leave();
            return Step.WAIT;
        }
        claimed = true;
        return Step.CLAIM_SUSPECT;
    }

    /** A feed that can't fetch must not hold up the other partitions. */
    void leaveUnlessSuspectRuns() {
        if (!claimed || holdings.isQuiet()) {
            leave();
        }
    }

    void leave() {
        if (entered) {
            queue.resume();
            ONE_IN_THE_JVM.release();
        }
        entered = false;
        claimed = false;
    }
}
