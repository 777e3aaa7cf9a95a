package io.github.reliablestreams.internal.send;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.observe.TaskMonitors;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.runtime.Scheduler;
import io.github.reliablestreams.internal.store.DelayStore;
import io.micrometer.core.instrument.Counter;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Appends one stream's delayed messages when they are due. Any number of instances may run one. */
public final class DelayTimer {

    private static final Log log = LogFactory.getLog(DelayTimer.class);

    /** Messages that fall due closely together, and sends that come so, share a round trip. */
    private static final long SHORTEST_PAUSE_MILLIS = 20;

    /** Over a longer pause, the server's clock could drift from this machine's. */
    private static final long LONGEST_PAUSE_MILLIS = MINUTES.toMillis(10);

    private static final long RETRY_MILLIS = 500;

    private final String stream;
    private final DelayStore store;
    private final Scheduler scheduler;
    private final Counter lost;
    private final TaskMonitor monitor;
    private final Runnable afterWaking;

    private Scheduler.@Nullable Timer planned;
    private long plannedAt;
    private boolean closed;

    public DelayTimer(String stream, DelayStore store, Scheduler scheduler, Counter lost, TaskMonitors monitors) {
        this(stream, store, scheduler, lost, monitors, () -> {});
    }

    /** Runs {@code afterWaking} after each planned look, which may have appended messages. */
    DelayTimer(
            String stream,
            DelayStore store,
            Scheduler scheduler,
            Counter lost,
            TaskMonitors monitors,
            Runnable afterWaking) {
        this.afterWaking = afterWaking;
        this.stream = stream;
        this.store = store;
        this.scheduler = scheduler;
        this.lost = lost;
        this.monitor = monitors.watch(log, "Appending delayed messages to " + Text.quote(stream));
    }

    /**
     * Appends what is due, plans a look for when the next message is due, and tells whether messages still wait. Call it
     * from time to time to find the messages of other instances.
     */
    public boolean look() {
        long startedAt = scheduler.monotonicTime();
        try {
            releaseDue();
            monitor.succeeded();
        } catch (RedisFailure failure) {
            if (!failure.isPassing()) {
                monitor.failed(failure, startedAt);
            }
            if (store.isInUse()) {
                lookIn(RETRY_MILLIS);
            }
        }
        return store.isInUse();
    }

    /** Cancels the planned look, and plans no more. */
    public synchronized void close() {
        closed = true;
        cancelPlanned();
    }

    /** Appends what is due, plans the next look, and returns how many messages still wait. */
    long releaseDue() {
        DelayStore.Left left = store.releaseDue();
        if (left.lost() > 0) {
            lost.increment((double) left.lost());
            log.error(left.lost() + " delayed messages of " + Text.quote(stream)
                    + " are lost: they were deleted before they were due");
        }
        if (left.dueInMillis() >= 0) {
            lookIn(left.dueInMillis() == 0 ? 0 : Math.max(left.dueInMillis(), SHORTEST_PAUSE_MILLIS));
        }
        return left.count();
    }

    void lookSoon() {
        lookIn(SHORTEST_PAUSE_MILLIS);
    }

    private synchronized void lookIn(long millis) {
        long pause = MILLISECONDS.toNanos(Math.min(millis, LONGEST_PAUSE_MILLIS));
        long at = scheduler.monotonicTime() + pause;
        if (!closed && (planned == null || at - plannedAt < 0)) {
            cancelPlanned();
            plannedAt = at;
            planned = scheduler.after(pause, () -> scheduler.execute(this::wake));
        }
    }

    private void wake() {
        cancelPlanned();
        look();
        afterWaking.run();
    }

    private synchronized void cancelPlanned() {
        if (planned != null) {
            planned.cancel();
            planned = null;
        }
    }
}
