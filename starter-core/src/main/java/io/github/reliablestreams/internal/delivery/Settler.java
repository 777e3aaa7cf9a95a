package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.internal.observe.Outages;
import io.github.reliablestreams.internal.redis.DeadLetter;
import io.github.reliablestreams.internal.redis.Entry;
import io.github.reliablestreams.internal.redis.GroupStore;
import io.github.reliablestreams.internal.redis.GroupStore.Ownership;
import io.github.reliablestreams.internal.redis.IdempotencyKey;
import io.github.reliablestreams.internal.redis.IdempotencyStore;
import io.github.reliablestreams.internal.redis.Parking;
import io.github.reliablestreams.internal.redis.RedisFailure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Writes results to Redis. A result that can't be written is kept until it can, and its entry's lease is renewed
 * meanwhile, so the handler doesn't run again. Each kind has its own queue, so that none holds up another.
 */
public final class Settler {

    private static final Log log = LogFactory.getLog(Settler.class);

    private final Subscription subscription;
    private final GroupStore store;
    private final IdempotencyStore idempotency;
    private final DeadLetterWriter deadLetterWriter;
    private final DeliveryReport report;
    private final Consumer<List<Delivery>> onSettled;
    private final LongConsumer onDueInMillis;

    private final ExecutorService threads;
    private final Outages outages;
    private final Batcher<Delivery> acknowledgements;
    private final Batcher<Parked> parkings;
    private final Batcher<Dead> deadLetters;

    /** Takes whom to tell once results are in Redis, and when an entry that was parked will be due. */
    public Settler(
            Subscription subscription,
            Stores stores,
            DeliveryReport report,
            ExecutorService threads,
            Outages outages,
            Consumer<List<Delivery>> onSettled,
            LongConsumer onDueInMillis) {
        this.subscription = subscription;
        this.store = stores.group();
        this.idempotency = stores.idempotency();
        this.deadLetterWriter = stores.deadLetters();
        this.report = report;
        this.onSettled = onSettled;
        this.onDueInMillis = onDueInMillis;

        this.threads = threads;
        this.outages = outages;
        // Idempotency keys take a round trip before their acknowledgement, and Redis can work on another batch between.
        int writers = subscription.hasIdempotencyKeys() ? 2 : 1;
        this.acknowledgements = batcher(GroupStore.PAGE, writers, "Acknowledging", this::acknowledge);
        this.parkings = batcher(GroupStore.PAGE, 1, "Scheduling retries", this::park);
        this.deadLetters = batcher(DeadLetterWriter.AT_ONCE, 1, "Giving up failed messages", this::deadLetter);
    }

    public void settle(Delivery delivery, Result result, long nanos) {
        report.conclude(delivery, result, nanos);
        switch (result.outcome()) {
            case SUCCESS, DUPLICATE, IGNORED -> acknowledgements.add(delivery);
            case WAITING -> park(delivery, Parking.Reason.WAITING);
            case QUEUED -> park(delivery, Parking.Reason.QUEUED);
            case HANDED_BACK -> park(delivery, Parking.Reason.HANDED_BACK);
            case RETRY -> park(delivery, Parking.Reason.FAILED);
            case DEAD_LETTER, FAILED -> deadLetters.add(new Dead(delivery, DeadLetters.of(delivery, subscription)));
        }
    }

    private void park(Delivery delivery, Parking.Reason reason) {
        parkings.add(new Parked(
                delivery,
                new Parking(
                        delivery.id(),
                        delivery.entry().attempt(),
                        reason,
                        delivery.result().delayMillis())));
    }

    private void acknowledge(List<Delivery> batch) {
        List<String> ids = new ArrayList<>(batch.size());
        List<IdempotencyKey> done = new ArrayList<>();
        Map<IdempotencyKey, String> released = new HashMap<>();
        List<String> crashed = new ArrayList<>();
        for (Delivery delivery : batch) {
            ids.add(delivery.id());
            IdempotencyKey key = delivery.idempotencyKey();
            if (key != null && delivery.isDeadLetter()) {
                released.put(key, idempotency.holder(store.key(), delivery.id()));
            } else if (key != null && delivery.result().outcome() != Outcome.DUPLICATE) {
                done.add(key);
            }
            if (delivery.entry().crashes() != Entry.Crashes.NONE) {
                crashed.add(delivery.id());
            }
        }
        idempotency.finish(done, released);
        if (!crashed.isEmpty()) {
            store.forgetCrashes(crashed);
        }
        store.acknowledge(ids);
        batch.forEach(Delivery::markAcknowledged);
        onSettled.accept(batch);
    }

    private void park(List<Parked> batch) {
        List<Ownership> found;
        try {
            found = store.park(
                    store.consumer(), 0, batch.stream().map(Parked::parking).toList());
        } catch (RedisFailure failure) {
            if (failure.kind() == RedisFailure.Kind.UNCONFIRMED) {
                dropUnrepeatable(batch);
            }
            throw failure;
        }
        for (int i = 0; i < batch.size(); i++) {
            Parked parked = batch.get(i);
            if (found.get(i) == Ownership.OWNER) {
                onDueInMillis.accept(parked.parking().delayMillis());
            } else if (found.get(i) == Ownership.DELETED || parked.delivery().markUnparked()) {
                report.lost(store.key(), parked.delivery().id());
            }
        }
        onSettled.accept(batch.stream().map(Parked::delivery).toList());
    }

    /**
     * An entry that was parked at no cost comes back with the same delivery count, so parking it again could take it from
     * a new run. If the first call didn't arrive after all, it is handed back as one that this consumer doesn't hold.
     */
    private void dropUnrepeatable(List<Parked> batch) {
        Predicate<Parked> unrepeatable = parked -> parked.parking().reason() != Parking.Reason.FAILED;
        onSettled.accept(
                batch.stream().filter(unrepeatable).map(Parked::delivery).toList());
        batch.removeIf(unrepeatable);
    }

    /** Appends before it acknowledges, so a crash in between leaves a second copy and never none. */
    private void deadLetter(List<Dead> batch) {
        List<Ownership> found =
                store.renew(batch.stream().map(dead -> dead.delivery().id()).toList());
        List<DeadLetter> ours = new ArrayList<>();
        for (int i = 0; i < batch.size(); i++) {
            Dead dead = batch.get(i);
            if (found.get(i) == Ownership.DELETED) {
                dead.delivery().markDeleted();
            }
            if (!dead.letter().isSafe()
                    && (found.get(i) == Ownership.OWNER || dead.delivery().isDeleted())) {
                ours.add(dead.letter());
            }
        }

        deadLetterWriter.writeOrLeave(
                ours, batch.stream().anyMatch(dead -> dead.delivery().isDeleted()));
        List<Delivery> noLongerOurs = new ArrayList<>();
        for (Dead dead : batch) {
            if (dead.letter().isSafe()) {
                acknowledgements.add(dead.delivery());
                report.deadLettered(dead.letter());
                continue;
            }
            noLongerOurs.add(dead.delivery());
            if (dead.delivery().markUnparked()) {
                report.lost(store.key(), dead.delivery().id());
            }
        }
        onSettled.accept(noLongerOurs);
    }

    private <T> Batcher<T> batcher(int size, int writers, String task, Consumer<List<T>> write) {
        return new Batcher<>(
                threads, size, writers, outages.watch(log, task + " for " + subscription.label(store.key())), write);
    }

    public record Stores(GroupStore group, IdempotencyStore idempotency, DeadLetterWriter deadLetters) {}

    private record Parked(Delivery delivery, Parking parking) {}

    private record Dead(Delivery delivery, DeadLetter letter) {}
}
