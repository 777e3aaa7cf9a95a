package io.github.reliablestreams.internal.feed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.runtime.Scheduler;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.task.Loop;
import io.github.reliablestreams.internal.task.Tasks;
import java.util.function.Consumer;

/**
 * Asks Redis about once a second, in one command, whether the group is paused and whether any entries are parked or
 * delayed. That is most of what an idle feed costs. The question takes no thread unless the connection is in trouble.
 */
public final class Probe {

    /** Under a second, so that a delayed message whose sender has gone is still on time. */
    private static final long INTERVAL = MILLISECONDS.toNanos(900);

    /** A pause has to take effect within two seconds, so an older answer won't do. */
    private static final long LONGEST_TRUST = MILLISECONDS.toNanos(1400);

    /** A server that answers this late has been away, even though no command failed. */
    private static final long LONGEST_GAP = MILLISECONDS.toNanos(2500);

    private final GroupStore store;
    private final Scheduler scheduler;
    private final Consumer<GroupStore.Signs> listener;
    private final Loop askingOnAThread;

    private Scheduler.Timer timer = Scheduler.Timer.NONE;
    private boolean stopped;
    private boolean unanswered;
    private boolean steady;
    private long steadySince;
    private long answeredAt;
    private volatile long trustedUntil;
    private volatile GroupStore.Signs last = GroupStore.Signs.NONE;

    /** Takes a listener that is told each answer, and must not block. */
    Probe(GroupStore store, Tasks tasks, String label, Consumer<GroupStore.Signs> listener) {
        this.store = store;
        this.scheduler = tasks.scheduler();
        this.listener = listener;
        this.trustedUntil = scheduler.monotonicTime();
        this.askingOnAThread = tasks.routine("Watching " + label, () -> {
            ask();
            return Loop.IDLE;
        });
    }

    /** All probes ask at the same moments, so that their commands travel together. */
    synchronized void start() {
        if (!stopped) {
            timer = scheduler.after(INTERVAL - Math.floorMod(scheduler.monotonicTime(), INTERVAL), this::tick);
        }
    }

    synchronized void stop() {
        stopped = true;
        timer.cancel();
    }

    GroupStore.Signs last() {
        return last;
    }

    /** Tells whether the group is paused, and asks Redis first if the last answer is too old. */
    public boolean isPaused() {
        if (scheduler.monotonicTime() - trustedUntil >= 0) {
            ask();
        }
        return last.paused();
    }

    /** Tells whether Redis has answered without a break for so long. */
    synchronized boolean hasBeenSteadyFor(long nanos) {
        long now = scheduler.monotonicTime();
        return steady && now - answeredAt <= LONGEST_GAP && now - steadySince >= nanos;
    }

    private void tick() {
        start();
        long askedAt = scheduler.monotonicTime();
        if (markUnanswered() || !store.signsWithoutWaiting(signs -> answered(signs, askedAt), this::failed)) {
            askingOnAThread.wake();
            listener.accept(last);
        }
    }

    private void ask() {
        long askedAt = scheduler.monotonicTime();
        try {
            answered(store.signs(), askedAt);
        } catch (RedisFailure failure) {
            noteBreak();
            throw failure;
        }
    }

    private void failed() {
        noteBreak();
        askingOnAThread.wake();
    }

    private synchronized void noteBreak() {
        steady = false;
    }

    /** Tells whether the question before this one is still open. */
    private synchronized boolean markUnanswered() {
        boolean earlier = unanswered;
        unanswered = true;
        return earlier;
    }

    private void answered(GroupStore.Signs signs, long askedAt) {
        synchronized (this) {
            long now = scheduler.monotonicTime();
            if (!steady || now - answeredAt > LONGEST_GAP) {
                steady = true;
                steadySince = now;
            }
            answeredAt = now;
            unanswered = false;
            last = signs;
            trustedUntil = askedAt + LONGEST_TRUST;
        }
        listener.accept(signs);
    }
}
