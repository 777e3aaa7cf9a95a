package io.github.reliablestreams.internal.gate;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.LogContext;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.runtime.Threads;
import io.github.reliablestreams.internal.store.IdempotencyStore;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/** Runs permits on threads that the listener has only while it has work for them. */
final class Workers {

    private static final Log log = LogFactory.getLog(Workers.class);

    /** Each worker that finds work starts more, so quick or asynchronous handlers never take a thread for each place. */
    private static final int MOST_STARTING = 4;

    /** Reactive handlers don't block, so more workers would only wait for a core. */
    private static final int MOST_IF_REACTIVE = 16;

    private static final int MANY_THREADS = 200;

    private static final CompletableFuture<Boolean> AT_ONCE = completedFuture(true);

    private final Gate gate;
    private final Places places;
    private final Work work;
    private final RateLimiter rate;
    private final Executor threads;
    private final Clock clock;
    private final long leaseNanos;
    private final boolean hasKeys;
    private final boolean handlersWait;
    private final boolean isReactive;
    private final String label;
    private final String threadName;
    private final String printableGroup;
    private final TaskMonitor monitor;

    /** The permits that are being decoded. Those that are done wait for them, so that they go on together and in order. */
    private final List<Permit> decoding = new ArrayList<>();

    private int decodedSincePause;
    private int starting;

    /** Counts those that are starting too. */
    private int running;

    private int mostRunning;
    private boolean hasWarnedOfThreads;

    Workers(
            Subscription subscription,
            Gate gate,
            Places places,
            Work work,
            RateLimiter rate,
            Executor threads,
            Clock clock) {
        this.gate = gate;
        this.places = places;
        this.work = work;
        this.rate = rate;
        this.threads = threads;
        this.clock = clock;
        // No other consumer can take a broadcast entry, so it may wait for any time.
        this.leaseNanos = subscription.isBroadcast()
                ? Long.MAX_VALUE
                : subscription.settings().lease().toNanos();
        this.hasKeys = subscription.hasIdempotencyKeys();
        this.handlersWait = hasKeys || subscription.rateLimit() != null;
        this.isReactive = subscription.routes().areAllReactive();
        this.mostRunning = isReactive ? MOST_IF_REACTIVE : Integer.MAX_VALUE;
        this.label = subscription.label();
        this.threadName = Threads.name(Text.oneLine(subscription.id()));
        this.printableGroup = Text.oneLine(subscription.group());
        this.monitor = new TaskMonitor(clock, log, "A worker of " + label);
    }

    /** Such an interceptor makes reactive handlers block, so from now on the listener may have a worker for each place. */
    void interceptorWaits() {
        if (!isReactive) {
            return;
        }
        boolean warns;
        synchronized (gate) {
            mostRunning = Integer.MAX_VALUE;
            gate.changed();
            warns = running > MANY_THREADS && !hasWarnedOfThreads && !(threads instanceof VirtualThreadTaskExecutor);
            hasWarnedOfThreads |= warns;
        }
        if (warns) {
            log.warn("The handlers of " + label + " are reactive, but take more than " + MANY_THREADS + " threads,"
                    + " because a DeliveryInterceptor waits for each in chain.proceed(). Call chain.start() instead, or"
                    + " set spring.threads.virtual.enabled=true on Java 21 or later.");
        }
    }

    /** Needs the gate's lock. */
    void startAsNeeded() {
        while (starting < Math.min(places.startable(), MOST_STARTING) && running - places.replaced() < mostRunning) {
            try {
                threads.execute(this::work);
            } catch (OutOfMemoryError noThread) {
                // The supervisor tries again.
                monitor.failed(noThread, clock.monotonicTime());
                return;
            }
            starting++;
            running++;
        }
    }

    /**
     * Tells whether a delivery may start, or has to be handed back. One that has waited for a whole lease should go to
     * another instance. After a freeze, one whose lease has passed may be another consumer's already.
     *
     * @param decodingNanos how much of the time since its fetch it has been worked on
     */
    boolean mayStart(Delivery delivery, long now, long decodingNanos) {
        return !gate.isClosed()
                && now - delivery.requestedAt() - decodingNanos <= leaseNanos
                && now - delivery.leasedAt() <= leaseNanos
                && delivery.origin().mayStart();
    }

    private boolean mayStart(Permit permit, long now) {
        for (Delivery delivery : permit.deliveries()) {
            if (!mayStart(delivery, now, permit.earlierNanos)) {
                return false;
            }
        }
        return true;
    }

    CompletableFuture<?> awaitHandlersTurn(Permit permit) {
        if (!handlersWait) {
            permit.handlerHasStarted = true;
            return AT_ONCE;
        }
        CompletableFuture<Boolean> resumption = new CompletableFuture<>();
        permit.resumption = resumption;
        rate.whenAllowed(permit, permit.unconcluded(), () -> {
            synchronized (gate) {
                permit.isReadyToResume = true;
                update(permit);
            }
        });
        return resumption;
    }

    /** Settles the deliveries of a permit that the caller has {@linkplain Permit#end ended}. */
    void settle(Permit permit, Outcome outcome) {
        permit.totalNanos = permit.earlierNanos + (permit.hasPlace ? clock.monotonicTime() - permit.placedAt : 0);
        for (Delivery delivery : permit.deliveries()) {
            delivery.settle(outcome, permit.totalNanos / permit.deliveries().size());
        }
        rate.permitHasEnded();
        if (permit.thread != Thread.currentThread()) {
            update(permit);
        }
    }

    void update(Permit permit) {
        synchronized (gate) {
            places.update(permit);
            gate.changed();
        }
    }

    /** Lets the others go on without the permits whose decoding began before a time. Needs the gate's lock. */
    void stopWaitingForDecoding(long beganBefore) {
        if (decoding.removeIf(permit -> permit.placedAt - beganBefore < 0)) {
            noteDecoding(null, null);
        }
    }

    private void noteDecoding(@Nullable Permit done, @Nullable Permit taken) {
        decodedSincePause +=
                done != null && decoding.remove(done) ? done.deliveries().size() : 0;
        boolean decodesOn = taken != null && taken.resumption == null;
        if (decoding.isEmpty() && (!decodesOn || decodedSincePause >= IdempotencyStore.AT_ONCE)) {
            decodedSincePause = 0;
            work.decodingHasPaused();
        }
        if (taken != null && decodesOn) {
            decoding.add(taken);
        }
    }

    private void work() {
        Thread thread = Thread.currentThread();
        String sharedName = thread.getName();
        thread.setName(threadName + sharedName.substring(sharedName.lastIndexOf('-') + 1));
        LogContext logContext = new LogContext(printableGroup);
        try {
            for (Permit permit = next(null); permit != null; permit = next(permit)) {
                run(permit, logContext);
            }
        } finally {
            LogContext.clear();
            thread.setName(sharedName);
        }
    }

    private @Nullable Permit next(@Nullable Permit last) {
        synchronized (gate) {
            if (last == null) {
                starting--;
            } else {
                last.thread = null;
                places.update(last);
            }
            // An interrupt was meant for the last permit. Under this lock no other can follow.
            Thread.interrupted();
            Permit permit = gate.isClosed() ? null : places.take(this);
            running -= permit == null ? 1 : 0;
            if (hasKeys) {
                noteDecoding(last, permit);
            }
            gate.changed();
            return permit;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets every result.
    private void run(Permit permit, LogContext logContext) {
        try {
            Delivery first = permit.deliveries().get(0);
            logContext.enter(
                    first.origin().key(), first.id(), permit.deliveries().size());
            CompletableFuture<Boolean> resumption = permit.resumption;
            if (permit.hasEnded() || !mayStart(permit, permit.placedAt)) {
                attempted(permit, Outcome.HANDED_BACK, null);
            } else if (resumption != null) {
                permit.handlerHasStarted = permit.unconcluded() > 0;
                resumption.complete(true);
            } else {
                work.attempt(permit).whenComplete((outcome, unexpected) -> attempted(permit, outcome, unexpected));
            }
        } catch (RuntimeException | Error unexpected) {
            attempted(permit, null, unexpected);
        }
    }

    /** Without an outcome, something has failed outside the application's code, such as the heap running out. */
    private void attempted(Permit permit, @Nullable Outcome outcome, @Nullable Throwable unexpected) {
        if (!permit.end()) {
            return;
        }
        if (permit.thread == Thread.currentThread()) {
            LogContext.leave();
        }
        try {
            settle(permit, outcome != null ? outcome : work.failed(permit.deliveries(), requireNonNull(unexpected)));
        } catch (RuntimeException | Error unsettled) {
            // What this consumer owns and doesn't hold is handed back when its lease has passed, if not before.
            for (Delivery delivery : permit.deliveries()) {
                delivery.origin().release(List.of(delivery), false);
                delivery.observation().end(null, null);
            }
            update(permit);
            monitor.failed(unsettled, clock.monotonicTime());
        }
    }
}
