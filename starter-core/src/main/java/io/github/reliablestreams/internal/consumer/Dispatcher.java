package io.github.reliablestreams.internal.consumer;

import io.github.reliablestreams.internal.delivery.Batcher;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.DeliveryPath;
import io.github.reliablestreams.internal.observe.LogContext;
import io.github.reliablestreams.internal.store.IdempotencyStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Passes deliveries whose turn has come to the workers, by way of their idempotency keys. */
final class Dispatcher {

    private static final Log log = LogFactory.getLog(Dispatcher.class);

    private final DeliveryPath path;
    private final WorkQueue queue;
    private final boolean hasIdempotencyKeys;

    /** Idempotency keys are checked on another thread, so that Redis has the next read to work on meanwhile. */
    private final Batcher<Delivery> reservations;

    /** Since when each thread has been running the application's codec. An ordered feed's writers do that too. */
    private final Map<Thread, Long> preparing = new ConcurrentHashMap<>();

    Dispatcher(Parts parts) {
        this.path = parts.path();
        this.queue = parts.queue();
        this.hasIdempotencyKeys = parts.subscription().hasIdempotencyKeys();
        this.reservations = new Batcher<>(
                parts.writers(),
                IdempotencyStore.AT_ONCE,
                1,
                parts.watch(log, "Checking idempotency keys", parts.subscription().stream()),
                prepared -> {
                    exclusively(() -> path.reserve(prepared));
                    offer(prepared);
                });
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
        preparing.put(Thread.currentThread(), System.nanoTime());
        try {
            prepare(deliveries);
        } catch (RuntimeException | Error failure) {
            // Whatever this consumer owns and doesn't hold is handed back.
            queue.expect(-deliveries.size());
            path.drop(deliveries);
            throw failure;
        } finally {
            preparing.remove(Thread.currentThread());
        }
        if (hasIdempotencyKeys) {
            reservations.addAll(deliveries);
        } else {
            offer(deliveries);
        }
    }

    /** Runs a task while no entry can reserve an idempotency key on this instance. */
    synchronized void exclusively(Runnable task) {
        task.run();
    }

    Optional<String> problem() {
        return preparing.entrySet().stream()
                .filter(since -> System.nanoTime() - since.getValue() > Intake.LONGEST_SILENCE)
                .map(since -> "Decoding a message for its idempotency key is stuck on thread '"
                        + since.getKey().getName() + "'. A thread dump shows where.")
                .findFirst();
    }

    /** Lets nothing more start, and hands back what has not. */
    void close() {
        queue.close().forEach(path::handBack);
    }

    private void prepare(List<Delivery> deliveries) {
        if (!hasIdempotencyKeys) {
            path.prepare(deliveries);
            return;
        }
        // Finding a key runs the application's codec on this thread.
        for (Delivery delivery : deliveries) {
            path.prepare(List.of(delivery));
            LogContext.clear();
        }
    }

    private void offer(List<Delivery> deliveries) {
        queue.offer(deliveries).forEach(path::handBack);
    }
}
