package io.github.reliablestreams.internal.consumer;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Arranges for a suspect, an entry that two consumers died with, to run with nothing else in its listener and no other
 * suspect in the JVM. A third death then points at it alone. Each feed has one, which its reader calls. A stop
 * calls {@link #leave} from another thread, and the reader may outlast that.
 */
final class Isolation {

    private static final AtomicReference<@Nullable Isolation> ONE_IN_THE_JVM = new AtomicReference<>();

    enum Step {
        /** Fetch as usual. */
        NONE,
        /** Fetch nothing. */
        WAIT,
        CLAIM_SUSPECT
    }

    private final WorkQueue queue;
    private final Holdings holdings;

    private volatile boolean claimed;

    Isolation(WorkQueue queue, Holdings holdings) {
        this.queue = queue;
        this.holdings = holdings;
    }

    Step next(boolean hasSuspects) throws InterruptedException {
        if (hasSuspects && ONE_IN_THE_JVM.compareAndSet(null, this) && queue.isClosed()) {
            leave();
        }
        if (!equals(ONE_IN_THE_JVM.get())) {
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

    synchronized void leave() {
        claimed = false;
        if (equals(ONE_IN_THE_JVM.get())) {
            queue.resume();
            ONE_IN_THE_JVM.set(null);
        }
    }
}
