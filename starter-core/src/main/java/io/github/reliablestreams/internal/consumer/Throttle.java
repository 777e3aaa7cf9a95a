package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.config.RateLimit;
import io.github.reliablestreams.internal.observe.Outage;
import io.github.reliablestreams.internal.redis.GroupStore;
import io.github.reliablestreams.internal.redis.RedisFailure;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Holds workers back to the group's {@code rate-limit}. A turn is taken only when it is due, so an instance that stops
 * or dies has used up nothing of the future.
 */
final class Throttle {

    private static final Log log = LogFactory.getLog(Throttle.class);

    /** At high rates a turn grows to cover this much time, so that a message doesn't take a round trip of its own. */
    private static final long TURN_NANOS = MILLISECONDS.toNanos(10);

    private final GroupStore store;
    private final double nanosPerMessage;
    private final Outage outage;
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
        this.outage = parts.watch(log, "Checking the rate limit", stream);
    }

    boolean isOn() {
        return nanosPerMessage > 0;
    }

    /** Waits until some messages may start, and tells whether that was before the deadline and before a stop. */
    boolean awaitTurn(int messages, long deadline) {
        asking.lock();
        try {
            long pause = 0;
            while (!closed.await(Math.min(pause, deadline - System.nanoTime()), NANOSECONDS)
                    && System.nanoTime() - deadline < 0) {
                pause = tryTurn(messages);
                if (pause == 0) {
                    return true;
                }
            }
            return false;
        } catch (InterruptedException stray) {
            return false;
        } finally {
            asking.unlock();
        }
    }

    void close() {
        closed.countDown();
    }

    /** Returns 0 if the messages may start, and else the nanoseconds until it is worth asking again. */
    private long tryTurn(int messages) {
        long now = System.nanoTime();
        if (now - creditEnd >= 0) {
            // Credit that was saved up would come on top of other instances' turns, and taking it kept them waiting.
            turnSize = Math.max(turnSize - credit, 1);
            credit = 0;
        } else if (credit < messages) {
            turnSize = Math.max(Math.min(2 * turnSize, (long) (TURN_NANOS / nanosPerMessage)), 1);
            creditEnd = now;
        }
        if (credit < messages) {
            long wanted = Math.max(messages - credit, turnSize);
            try {
                long micros = store.takeTurn(wanted, nanosPerMessage / 1000);
                outage.succeeded();
                if (micros > 0) {
                    return MICROSECONDS.toNanos(micros);
                }
            } catch (RedisFailure failure) {
                return outage.failed(failure, now) + 1;
            }
            credit += wanted;
            creditEnd = System.nanoTime() + 2 * TURN_NANOS;
        }
        credit -= messages;
        return 0;
    }
}
