package io.github.reliablestreams.internal.send;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.observe.TaskMonitors;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.DelayStore;
import io.micrometer.core.instrument.Counter;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Appends one stream's delayed messages when they are due. Any number of instances may run one. */
public final class DelayTimer {

    private static final Log log = LogFactory.getLog(DelayTimer.class);

    /** Messages that fall due closely together, and sends that come so, share a round trip. */
    private static final long SHORTEST_PAUSE_MILLIS = 20;

    /** A wake-up can't be taken back, so none is planned far ahead. */
    private static final long LONGEST_PAUSE_MILLIS = 5000;

    private static final long RETRY_MILLIS = 500;

    private final String stream;
    private final DelayStore store;
    private final ScheduledExecutorService threads;
    private final Counter lost;
    private final TaskMonitor monitor;

    private boolean planned;
    private long plannedAt;

    public DelayTimer(
            String stream, DelayStore store, ScheduledExecutorService threads, Counter lost, TaskMonitors monitors) {
        this.stream = stream;
        this.store = store;
        this.threads = threads;
        this.lost = lost;
        this.monitor = monitors.watch(log, "Appending delayed messages to " + Text.quote(stream));
    }

    /** Appends what is due, and plans the next look. Called from time to time, it finds other instances' messages. */
    public void look() {
        long startedAt = System.nanoTime();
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

    @SuppressWarnings("FutureReturnValueIgnored") // A look reports its own failures.
    private synchronized void lookIn(long millis) {
        long pause = MILLISECONDS.toNanos(Math.min(millis, LONGEST_PAUSE_MILLIS));
        long at = System.nanoTime() + pause;
        if (!planned || at - plannedAt < 0) {
            planned = true;
            plannedAt = at;
            threads.schedule(() -> wake(at), pause, NANOSECONDS);
        }
    }

    private void wake(long at) {
        synchronized (this) {
            if (!planned || plannedAt != at) {
                return;
            }
            planned = false;
        }
        look();
    }
}
