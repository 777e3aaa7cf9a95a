package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.config.RateLimit;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.store.GroupStore;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Holds workers back to the group's {@code rate-limit}. A turn is booked only a moment ahead, and one at a time, so an
 * instance that stops or dies has used up next to nothing of the future.
 */
final class Throttle {

    private static final Log log = LogFactory.getLog(Throttle.class);

    /** At high rates a turn grows to cover this much time, so that a message doesn't take a round trip of its own. */
    private static final long TURN_NANOS = MILLISECONDS.toNanos(10);

    /** If instances raced for each turn as it fell due, the one nearest to Redis would win them all. */
    private static final long BOOKING_NANOS = MILLISECONDS.toNanos(100);

    private final GroupStore store;
    private final double nanosPerMessage;
    private final TaskMonitor monitor;
    private final ReentrantLock asking = new ReentrantLock(true);
    private final CountDownLatch closed = new CountDownLatch(1);

    private long credit;
    private long creditEnd = System.nanoTime();
    private long turnSize = 1;

    Throttle(Parts parts) {
        String stream = parts.subscription().stream();
        RateLimit limit = parts.subscription().rateLimit();
        // The limit holds across partitions, so it is kept under the stream's own name.
        this.store = parts.store(stream);
        this.nanosPerMessage = limit == null ? 0 : (double) limit.period().toNanos() / limit.messages();
        this.monitor = parts.watch(log, "Checking the rate limit", stream);
    }

    boolean isOn() {
        return nanosPerMessage > 0;
    }

    /** Waits until some messages may start, and tells whether that was before the deadline and before a stop. */
    boolean awaitTurn(int messages, long deadline) {
        asking.lock();
        try {
            return sleep(0, deadline) && (spendCredit(messages) || awaitCredit(messages, deadline));
        } catch (InterruptedException stray) {
            return false;
        } finally {
            asking.unlock();
        }
    }

    void close() {
        closed.countDown();
    }

    private boolean spendCredit(int messages) {
        if (System.nanoTime() - creditEnd >= 0) {
            // Credit that was saved up would come on top of other instances' turns, and taking it kept them waiting.
            turnSize = Math.max(turnSize - credit, 1);
            credit = 0;
        } else if (credit < messages) {
            turnSize = Math.max(Math.min(2 * turnSize, (long) (TURN_NANOS / nanosPerMessage)), 1);
        }
        if (credit < messages) {
            return false;
        }
        credit -= messages;
        return true;
    }

    private boolean awaitCredit(int messages, long deadline) throws InterruptedException {
        long wanted = Math.max(messages - credit, turnSize);
        for (boolean booked = false; !booked; ) {
            long now = System.nanoTime();
            long within = NANOSECONDS.toMicros(Math.min(BOOKING_NANOS, deadline - now));
            long pause;
            try {
                long micros = store.bookTurn(wanted, nanosPerMessage / 1000, within);
                monitor.succeeded();
                booked = micros <= within;
                // Chance decides who is first to book a turn that is further off.
                long early = booked ? 0 : ThreadLocalRandom.current().nextLong(Math.max(within, 1));
                pause = MICROSECONDS.toNanos(micros - early);
            } catch (RedisFailure failure) {
                pause = monitor.failed(failure, now);
            }
            if (!sleep(pause, deadline)) {
                return false;
            }
        }
        credit += wanted - messages;
        creditEnd = System.nanoTime() + 2 * TURN_NANOS;
        return true;
    }

    /** Tells whether the pause ended before the deadline and before a stop. */
    private boolean sleep(long nanos, long deadline) throws InterruptedException {
        return !closed.await(Math.min(nanos, deadline - System.nanoTime()), NANOSECONDS)
                && System.nanoTime() - deadline < 0;
    }
}
