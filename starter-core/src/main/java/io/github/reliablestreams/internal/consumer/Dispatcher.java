package io.github.reliablestreams.internal.consumer;

import io.github.reliablestreams.internal.delivery.Batcher;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.DeliveryPath;
import io.github.reliablestreams.internal.redis.IdempotencyStore;
import java.util.List;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Passes one feed's deliveries whose turn has come to the workers, by way of their idempotency keys. */
final class Dispatcher {

    private static final Log log = LogFactory.getLog(Dispatcher.class);

    private final DeliveryPath path;
    private final WorkQueue queue;

    /** Idempotency keys are found and checked on another thread, so that the next read is under way meanwhile. */
    private final Batcher<Delivery> reservations;

    private volatile @Nullable Decoding decoding;

    Dispatcher(Parts parts, String key) {
        this.path = parts.path();
        this.queue = parts.queue();
        this.reservations = new Batcher<>(
                parts.writers(),
                IdempotencyStore.AT_ONCE,
                parts.watch(log, "Checking idempotency keys", key),
                this::reserve);
    }

    /** Takes deliveries that the queue doesn't expect yet. */
    void admit(List<Delivery> deliveries) {
        if (!deliveries.isEmpty()) {
            queue.expect(deliveries.size());
            dispatch(deliveries);
        }
    }

    /** Takes deliveries that the queue expects. */
    void dispatch(List<Delivery> deliveries) {
        try {
            path.route(deliveries);
        } catch (RuntimeException | Error failure) {
            // Whatever this consumer owns and doesn't hold is handed back.
            queue.expect(-deliveries.size());
            path.drop(deliveries);
            throw failure;
        }
        if (path.hasIdempotencyKeys()) {
            reservations.addAll(deliveries);
        } else {
            offer(deliveries);
        }
    }

    /** Runs a task while none of this feed's entries can reserve a key, and so none can start. */
    synchronized void exclusively(Runnable task) {
        task.run();
    }

    Optional<String> problem() {
        return Optional.ofNullable(decoding)
                .filter(current -> System.nanoTime() - current.since() > Intake.LONGEST_SILENCE)
                .map(current -> "Decoding a message for its idempotency key is stuck on thread '"
                        + current.thread().getName() + "'. A thread dump shows where.");
    }

    private void reserve(List<Delivery> routed) {
        decoding = new Decoding(Thread.currentThread(), System.nanoTime());
        try {
            path.findIdempotencyKeys(routed);
        } finally {
            decoding = null;
        }
        exclusively(() -> path.reserve(routed));
        offer(routed);
    }

    private void offer(List<Delivery> deliveries) {
        queue.offer(deliveries).forEach(path::handBack);
    }

    /** The application's codec is running. */
    private record Decoding(Thread thread, long since) {}
}
