package io.github.reliablestreams.internal.gate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Origin;
import io.micrometer.core.instrument.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The right to run suspects, which are entries that two or more consumers have died with. One feed in the JVM has it at
 * a time, so that a crash points at that feed's suspects alone. They run in a group beside other messages, or else one
 * runs in solitude, with nothing else in its listener.
 */
public final class SuspectTurn {

    private static final AtomicReference<@Nullable SuspectTurn> ONE_IN_THE_JVM = new AtomicReference<>();

    /** After a run in solitude, new messages get this long to be fetched before the next. */
    private static final long BREAK = MILLISECONDS.toNanos(100);

    private final Gate gate;
    private final Clock clock;
    private final Set<Delivery> running = new HashSet<>();

    private @Nullable Origin holder;
    private boolean solitude;
    private long breakEnd;

    SuspectTurn(Gate gate, Clock clock) {
        this.gate = gate;
        this.clock = clock;
        this.breakEnd = clock.monotonicTime();
    }

    /** Takes the turn if it is free, and tells whether this feed has it and has yet to claim its suspects. */
    public boolean take(Origin feed) {
        synchronized (gate) {
            if (holder == null
                    && !gate.isClosed()
                    && clock.monotonicTime() - breakEnd >= 0
                    && ONE_IN_THE_JVM.compareAndSet(null, this)) {
                holder = feed;
            }
            return feed.equals(holder) && running.isEmpty();
        }
    }

    /** Keeps other entries from being fetched until the turn ends. */
    public void demandSolitude() {
        synchronized (gate) {
            solitude = holder != null;
        }
    }

    public boolean keepsOthersOut() {
        synchronized (gate) {
            return solitude;
        }
    }

    /** Keeps the turn until these suspects, which are about to be admitted, are released. */
    public void keepFor(List<Delivery> suspects) {
        synchronized (gate) {
            if (holder != null) {
                running.addAll(suspects);
            }
        }
    }

    /** Ends a feed's turn, unless its suspects are running. */
    public void giveUp(Origin feed) {
        synchronized (gate) {
            if (feed.equals(holder) && running.isEmpty()) {
                end();
                gate.changed();
            }
        }
    }

    /** Needs the gate's lock. */
    void released(List<Delivery> deliveries) {
        if (!running.isEmpty()) {
            deliveries.forEach(running::remove);
            if (running.isEmpty()) {
                end();
            }
        }
    }

    void end() {
        synchronized (gate) {
            breakEnd = clock.monotonicTime() + (solitude ? BREAK : 0);
            holder = null;
            solitude = false;
            running.clear();
            ONE_IN_THE_JVM.compareAndSet(this, null);
        }
    }
}
