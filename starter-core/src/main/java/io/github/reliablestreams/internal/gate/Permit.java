package io.github.reliablestreams.internal.gate;

import io.github.reliablestreams.internal.delivery.Delivery;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The gate's permission for one handler call, with one delivery or a batch. It owns those deliveries until it ends, and
 * it ends once, whether by the attempt, a timeout or a stop. The gate's lock guards the fields that the package uses.
 */
public final class Permit {

    private final List<Delivery> deliveries;
    private final long number;
    private final Workers workers;
    private final AtomicBoolean ended = new AtomicBoolean();

    /** Whether it has one of the listener's {@code concurrency} places, and since when. */
    boolean hasPlace;

    long placedAt;

    /** How long it had a place before it had to wait. */
    long earlierNanos;

    /** How long it had a place in all, once it has ended. */
    long totalNanos;

    /** The worker that is at it. An asynchronous handler keeps its place without one. */
    volatile @Nullable Thread thread;

    /** Completed on a worker, to go on to the handler after a wait. */
    @Nullable
    CompletableFuture<Boolean> resumption;

    boolean isReadyToResume;
    boolean handlerHasStarted;
    Overrun overrun = Overrun.NONE;

    volatile @Nullable CompletableFuture<?> handlersFuture;

    Permit(List<Delivery> deliveries, long number, Workers workers) {
        this.number = number;
        this.deliveries = deliveries;
        this.workers = workers;
    }

    public List<Delivery> deliveries() {
        return deliveries;
    }

    /** Returns its place in the order in which the listener's attempts began. */
    public long number() {
        return number;
    }

    /** Completes on a worker, once the handler may start. Until then the permit holds no worker and no place. */
    public CompletableFuture<?> awaitHandlersTurn() {
        return workers.awaitHandlersTurn(this);
    }

    /** Takes the future of an asynchronous handler, which a timeout or a stop cancels. */
    public void cancelOnInterrupt(CompletableFuture<?> future) {
        handlersFuture = future;
        if (hasEnded()) {
            future.cancel(true);
        }
    }

    /** Notes that an interceptor is about to hold its thread until an asynchronous handler has ended. */
    public void interceptorWaits() {
        workers.interceptorWaits();
    }

    @Override
    public int hashCode() {
        return deliveries.get(0).hashCode();
    }

    boolean hasEnded() {
        return ended.get();
    }

    /** Tells whether the caller is the one that ends it, and so has to settle its deliveries. */
    boolean end() {
        return ended.compareAndSet(false, true);
    }

    /** Returns how many of its deliveries have yet to get an outcome. */
    int unconcluded() {
        int count = 0;
        for (Delivery delivery : deliveries) {
            count += delivery.isConcluded() ? 0 : 1;
        }
        return count;
    }

    /** How far a worker has gone past its timeout. */
    enum Overrun {
        NONE,
        INTERRUPTED,
        /** It has ignored the interrupt, and keeps its place since too many others have. */
        STUCK,
        /** It has ignored the interrupt, and its place has gone to another worker. */
        REPLACED
    }
}
