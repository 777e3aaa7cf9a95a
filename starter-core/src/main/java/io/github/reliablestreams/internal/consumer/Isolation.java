package io.github.reliablestreams.internal.consumer;

import java.util.concurrent.Semaphore;

/**
 * Arranges for a suspect, an entry that two consumers died with, to run with nothing else in its listener and no other
 * suspect in the JVM. A third death then points at it alone. Only the reader's thread calls this.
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

    private final DueClock clock;
    private final Holdings holdings;

    private boolean entered;
    private boolean claimed;

    Isolation(DueClock clock, Holdings holdings) {
        this.clock = clock;
        this.holdings = holdings;
    }

    Step next(long patienceNanos) throws InterruptedException {
        entered = entered || (clock.hasSuspects() && ONE_IN_THE_JVM.tryAcquire());
        if (!entered) {
            return Step.NONE;
        }
        boolean takenElsewhere = !claimed && !clock.hasSuspects();
        if (!takenElsewhere && !holdings.awaitQuiet(patienceNanos)) {
            return Step.WAIT;
        }
        if (takenElsewhere || claimed) {
            leave();
            return clock.hasSuspects() ? Step.WAIT : Step.NONE;
        }
        claimed = true;
        return Step.CLAIM_SUSPECT;
    }

    void leave() {
        if (entered) {
            ONE_IN_THE_JVM.release();
        }
        entered = false;
        claimed = false;
    }
}
