package io.github.reliablestreams.internal.gate;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.config.RateLimit;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.task.Loop;
import io.github.reliablestreams.internal.task.Tasks;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Holds handler calls back to the group's {@code rate-limit}. A turn is booked in Redis only a moment ahead, and one at
 * a time, so an instance that stops or dies has used up next to nothing of the future.
 */
public final class RateLimiter {

    /** At high rates a turn grows to cover this much time, so that a message doesn't take a round trip of its own. */
    private static final long TURN_NANOS = MILLISECONDS.toNanos(10);

    /** If instances raced for each turn as it fell due, the one nearest to Redis would win them all. */
    private static final long BOOKING_MICROS = MILLISECONDS.toMicros(100);

    private final Bookings bookings;
    private final double nanosPerMessage;
    private final int concurrency;
    private final Clock clock;
    private final Loop loop;
    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();

    /** Those that have had their turn. Turns for more than can run at once would pile up, and be used in a burst. */
    private final List<Permit> allowed = new ArrayList<>();

    /** When the booked turn begins, or else when it is worth asking again. */
    private long waitUntil;

    private long booked;

    /** How many messages may start now, until {@link #creditEnd}. */
    private long credit;

    private long creditEnd;
    private long turnSize = 1;

    public RateLimiter(Subscription subscription, Bookings bookings, Tasks tasks) {
        RateLimit limit = subscription.rateLimit();
        this.bookings = bookings;
        this.nanosPerMessage = limit == null ? 0 : (double) limit.period().toNanos() / limit.messages();
        this.concurrency = subscription.settings().concurrency();
        this.clock = tasks.scheduler();
        this.loop = tasks.loop("Checking the rate limit for " + subscription.label(), this::step);
        this.waitUntil = clock.monotonicTime();
        this.creditEnd = waitUntil;
    }

    /** Returns the time between two messages, or 0 if there is no limit. */
    double nanosPerMessage() {
        return nanosPerMessage;
    }

    /** Runs a task once so many of a permit's messages may start, unless the permit ends first. */
    void whenAllowed(Permit permit, int messages, Runnable task) {
        if (nanosPerMessage == 0 || messages == 0) {
            task.run();
        } else {
            calls.add(new Call(permit, messages, task));
            loop.wake();
        }
    }

    void permitHasEnded() {
        if (!calls.isEmpty()) {
            loop.wake();
        }
    }

    private long step() {
        long now = clock.monotonicTime();
        if (waitUntil - now > 0) {
            return waitUntil - now;
        }
        if (booked > 0) {
            credit += booked;
            creditEnd = now + 2 * TURN_NANOS;
            booked = 0;
        }
        for (Call call = calls.peek(); call != null; call = calls.peek()) {
            allowed.removeIf(Permit::hasEnded);
            if (allowed.size() >= concurrency) {
                return Loop.IDLE;
            }
            if (!call.permit().hasEnded() && !spendCredit(call.messages(), now)) {
                return book(Math.max(call.messages() - credit, turnSize));
            }
            allowed.add(call.permit());
            calls.remove().task().run();
        }
        return Loop.IDLE;
    }

    private boolean spendCredit(int messages, long now) {
        if (now - creditEnd >= 0) {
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

    private long book(long messages) {
        long micros = bookings.bookTurn(messages, nanosPerMessage / 1000, BOOKING_MICROS);
        booked = micros <= BOOKING_MICROS ? messages : 0;
        // Chance decides who is first to book a turn that is further off.
        long early = booked > 0 ? 0 : ThreadLocalRandom.current().nextLong(BOOKING_MICROS);
        long wait = MICROSECONDS.toNanos(micros - early);
        waitUntil = clock.monotonicTime() + wait;
        return wait;
    }

    /** The group's record of turns. */
    public interface Bookings {

        /** Returns the microseconds until the next turn, and books it if that is within the given time. */
        long bookTurn(long messages, double microsEach, long withinMicros);
    }

    private record Call(Permit permit, int messages, Runnable task) {}
}
