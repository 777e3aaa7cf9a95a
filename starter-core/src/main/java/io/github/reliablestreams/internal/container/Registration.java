package io.github.reliablestreams.internal.container;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.ListenerDefinition;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.listener.Engine;
import io.github.reliablestreams.internal.listener.Listener;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** One listener over all its starts and stops. Its state changes only under the lock of its {@link Listeners}. */
final class Registration implements org.springframework.data.redis.stream.Subscription {

    private final Listeners owner;
    private final RunningListeners runs;
    private final Engine engine;
    private final Subscription subscription;
    private final long mostBytes;
    private final @Nullable ListenerDefinition definition;

    /** Whether it runs while the container does. Only {@code auto-startup} and the registry decide this. */
    private boolean wanted;

    /** As in Spring's own container, a cancelled subscription runs again after the container is restarted. */
    private boolean cancelled;

    private boolean removed;
    private volatile @Nullable Listener listener;
    private volatile CountDownLatch started = new CountDownLatch(1);

    Registration(
            Listeners owner,
            RunningListeners runs,
            Engine engine,
            Subscription subscription,
            long mostBytes,
            @Nullable ListenerDefinition definition) {
        this.owner = owner;
        this.runs = runs;
        this.engine = engine.withOwnMeters();
        this.subscription = subscription;
        this.mostBytes = mostBytes;
        this.definition = definition;
        this.wanted = subscription.settings().autoStartup();
    }

    String id() {
        return subscription.id();
    }

    Subscription subscription() {
        return subscription;
    }

    /** Returns null for an annotated or hand-written listener. */
    @Nullable
    ListenerDefinition definition() {
        return definition;
    }

    /** Returns the listener if it is started. */
    Optional<Listener> listener() {
        return Optional.ofNullable(listener);
    }

    @Override
    public boolean isActive() {
        return listener != null;
    }

    @Override
    public boolean await(Duration timeout) throws InterruptedException {
        return started.await(NANOSECONDS.convert(timeout), NANOSECONDS);
    }

    @Override
    public void cancel() {
        synchronized (owner) {
            cancelled = true;
            beginStop();
        }
    }

    boolean isWanted() {
        return wanted && !cancelled;
    }

    void want() {
        wanted = true;
        cancelled = false;
    }

    /** Takes the lock itself, since it waits for the group without it. */
    void startIfWanted(long joinDeadline) {
        Listener fresh;
        CountDownLatch signal;
        synchronized (owner) {
            if (!owner.isRunning() || !isWanted() || removed || isActive()) {
                return;
            }
            fresh = new Listener(engine, subscription, mostBytes);
            runs.start(fresh);
            listener = fresh;
            signal = started;
        }
        try {
            fresh.awaitFirstAttempt(joinDeadline);
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
        signal.countDown();
    }

    void stopWithContainer() {
        cancelled = false;
        beginStop();
    }

    Ending stopUntilWanted() {
        wanted = false;
        return beginStop();
    }

    /** Stops it for good. Its meters go once no handler is left to record in them, also from an earlier start. */
    Ending remove() {
        removed = true;
        beginStop();
        return Ending.ofAll(runs.endingsOf(this)).andThen(this::release);
    }

    private void release() {
        engine.meters().release();
        // It may have borrowed one for each partition's retries and one for dead letters, and the pool never shrinks.
        engine.redis().closeSpareConnections(subscription.partitions() + 1);
    }

    private Ending beginStop() {
        Listener current = listener;
        if (current == null) {
            return Ending.ofAll(List.of());
        }
        listener = null;
        started = new CountDownLatch(1);
        return runs.stop(current, this);
    }
}
