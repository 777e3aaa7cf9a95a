package io.github.reliablestreams.internal.delivery;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.observe.Outage;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.observe.Threads;
import io.github.reliablestreams.internal.redis.DeadLetter;
import io.github.reliablestreams.internal.redis.DeadLetterStore;
import io.github.reliablestreams.internal.redis.Entry;
import io.github.reliablestreams.internal.redis.GroupStore;
import io.github.reliablestreams.internal.redis.GroupStore.Ownership;
import io.github.reliablestreams.internal.redis.IdempotencyKey;
import io.github.reliablestreams.internal.redis.Parking;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Writes results to Redis. A result that can't be written is kept until it can, and its entry's lease is renewed
 * meanwhile, so the handler doesn't run again. Each kind has its own queue, so that none holds up another.
 */
public final class Settler {

    private static final Log log = LogFactory.getLog(Settler.class);
    private static final long WAITING_MILLIS = 500;
    private static final int DEAD_LETTERS_AT_ONCE = 100;

    private final Subscription subscription;
    private final GroupStore store;
    private final DeadLetterStore deadLetterStore;
    private final DeliveryReport report;
    private final Consumer<List<Delivery>> onSettled;
    private final LongConsumer onDueInMillis;
    private final RetryPolicy retries;
    private final ThreadPoolExecutor threads;
    private final Batcher<Delivery> acknowledgements;
    private final Batcher<Parked> parkings;
    private final Batcher<Dead> deadLetters;

    /** Takes whom to tell once results are in Redis, and when an entry that was parked will be due. */
    public Settler(
            Subscription subscription,
            GroupStore store,
            DeliveryReport report,
            Consumer<List<Delivery>> onSettled,
            LongConsumer onDueInMillis) {
        this.subscription = subscription;
        this.store = store;
        this.deadLetterStore = store.deadLetters();
        this.report = report;
        this.onSettled = onSettled;
        this.onDueInMillis = onDueInMillis;
        this.retries = new RetryPolicy(subscription.settings().retry());
        this.threads = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                60,
                SECONDS,
                new SynchronousQueue<>(),
                Threads.daemons(subscription.id() + "-results"),
                new ThreadPoolExecutor.DiscardPolicy());
        this.acknowledgements = batcher(GroupStore.PAGE, "Acknowledging", this::acknowledge);
        this.parkings = batcher(GroupStore.PAGE, "Scheduling retries", this::park);
        this.deadLetters = batcher(
                DEAD_LETTERS_AT_ONCE,
                "Writing dead letters to " + Text.quote(subscription.deadLetterStream()),
                this::deadLetter);
    }

    /** Gives up on results that are still unwritten. Their entries stay pending, and run again elsewhere. */
    public void close() {
        threads.shutdownNow();
    }

    void settle(Delivery delivery, Result result, long nanos) {
        delivery.conclude(result);
        report.concluded(delivery, nanos);
        switch (result.outcome()) {
            case SUCCESS, DUPLICATE, IGNORED -> acknowledgements.add(delivery);
            case WAITING -> park(delivery, Parking.Reason.WAITING, WAITING_MILLIS);
            case HANDED_BACK -> park(delivery, Parking.Reason.HANDED_BACK, 0);
            case RETRY -> {
                long delay = retries.delayMillis(delivery.entry().attempt());
                park(delivery, Parking.Reason.FAILED, delay);
                report.retrying(delivery, delay);
            }
            case DEAD_LETTER -> deadLetters.add(new Dead(delivery, DeadLetters.of(delivery, subscription)));
        }
    }

    private void park(Delivery delivery, Parking.Reason reason, long delayMillis) {
        parkings.add(
                new Parked(delivery, new Parking(delivery.id(), delivery.entry().attempt(), reason, delayMillis)));
    }

    private void acknowledge(List<Delivery> batch) {
        List<String> ids = new ArrayList<>(batch.size());
        List<IdempotencyKey> done = new ArrayList<>();
        boolean crashRecords = false;
        for (Delivery delivery : batch) {
            ids.add(delivery.id());
            IdempotencyKey key = delivery.idempotencyKey();
            if (key != null && delivery.result().outcome() == Outcome.SUCCESS) {
                done.add(key);
            }
            crashRecords |= delivery.entry().crashes() != Entry.Crashes.NONE;
        }
        if (done.isEmpty() && !crashRecords) {
            store.acknowledge(ids);
        } else {
            store.finish(ids, done, subscription.settings().idempotencyTtl());
        }
        onSettled.accept(batch);
    }

    private void park(List<Parked> batch) {
        List<Ownership> found = store.park(
                store.consumer(), 0, batch.stream().map(Parked::parking).toList());
        for (int i = 0; i < batch.size(); i++) {
            Parked parked = batch.get(i);
            if (found.get(i) == Ownership.OWNER) {
                onDueInMillis.accept(parked.parking().delayMillis());
            } else if (found.get(i) == Ownership.DELETED || parked.delivery().isDeleted()) {
                report.lost(parked.delivery().id());
            }
        }
        onSettled.accept(batch.stream().map(Parked::delivery).toList());
    }

    /** Appends before it acknowledges, so a crash in between leaves a second copy and never none. */
    private void deadLetter(List<Dead> batch) {
        List<Ownership> found =
                store.renew(batch.stream().map(dead -> dead.delivery().id()).toList());
        List<Dead> ours = new ArrayList<>();
        List<Delivery> takenOver = new ArrayList<>();
        for (int i = 0; i < batch.size(); i++) {
            Dead dead = batch.get(i);
            if (found.get(i) == Ownership.DELETED) {
                dead.delivery().markDeleted();
            }
            if (found.get(i) == Ownership.OWNER || dead.delivery().isDeleted()) {
                ours.add(dead);
            } else {
                takenOver.add(dead.delivery());
            }
        }
        deadLetterStore.write(ours.stream().map(Dead::letter).toList());
        for (Dead dead : ours) {
            acknowledgements.add(dead.delivery());
            report.deadLettered(dead.delivery());
        }
        onSettled.accept(takenOver);
    }

    private <T> Batcher<T> batcher(int size, String task, Consumer<List<T>> write) {
        return new Batcher<>(threads, size, new Outage(log, task + " for " + subscription.label()), write);
    }

    private record Parked(Delivery delivery, Parking parking) {}

    private record Dead(Delivery delivery, DeadLetter letter) {}
}
