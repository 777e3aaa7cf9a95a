package io.github.reliablestreams.internal.send;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.DelayStore;
import io.github.reliablestreams.internal.task.Loop;
import io.github.reliablestreams.internal.task.Tasks;
import io.micrometer.core.instrument.Counter;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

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
    private final Counter lost;
    private final TaskMonitor monitor;
    private final Loop loop;

    /** Runs {@code afterLooking} after each look of its own, which may have appended messages. */
    public DelayTimer(String stream, DelayStore store, Tasks tasks, Counter lost, Runnable afterLooking) {
        this.stream = stream;
        this.store = store;
        this.lost = lost;
        this.monitor = tasks.monitor("Appending delayed messages to " + Text.quote(stream));
        this.loop = tasks.loop(monitor, () -> {
            look();
            afterLooking.run();
            return Loop.IDLE;
        });
    }

    /** Has it look on another thread. Call it from time to time to find the messages of other instances. */
    public void wake() {
        loop.wake();
    }

    /** Cancels the planned look, and plans no more. */
    @SuppressWarnings("FutureReturnValueIgnored") // A look in progress ends by itself.
    public void close() {
        loop.stop();
    }

    /** Appends what is due, in any partition, and plans the next look. It reports a failure and tries again. */
    void look() {
        RedisFailure.reportLasting(monitor, () -> {
            try {
                DelayStore.Left left = release();
                if (left.needsTransfer() && !transfer()) {
                    lookSoon();
                } else {
                    planLook(left);
                }
            } catch (RedisFailure failure) {
                if (store.isInUse()) {
                    lookIn(RETRY_MILLIS);
                }
                throw failure;
            }
        });
    }

    /**
     * Appends what is due in this partition, and returns how many messages still wait. A transfer is left to the next
     * look, so that a sender neither waits for it nor fails with it.
     */
    long releaseDue() {
        DelayStore.Left left = release();
        planLook(left);
        return left.count();
    }

    private DelayStore.Left release() {
        DelayStore.Left left = store.releaseDue();
        reportLost(left.lost());
        return left;
    }

    private boolean transfer() {
        DelayStore.Transferred transferred = store.transferDue();
        reportLost(transferred.lost());
        return transferred.any();
    }

    private void reportLost(long count) {
        if (count > 0) {
            lost.increment((double) count);
            log.error(count + " delayed messages of " + Text.quote(stream)
                    + " are lost: they were deleted before they were due");
        }
    }

    private void planLook(DelayStore.Left left) {
        if (left.dueInMillis() >= 0) {
            // Even with more due now, the briefest pause lets other streams have the thread.
            lookIn(left.dueInMillis() == 0 ? 1 : Math.max(left.dueInMillis(), SHORTEST_PAUSE_MILLIS));
        }
    }

    void lookSoon() {
        lookIn(SHORTEST_PAUSE_MILLIS);
    }

    private void lookIn(long millis) {
        loop.wakeWithin(MILLISECONDS.toNanos(Math.min(millis, LONGEST_PAUSE_MILLIS)));
    }
}
