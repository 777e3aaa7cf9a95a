package io.github.reliablestreams.internal.settle;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.DeliveryReport;
import io.github.reliablestreams.internal.delivery.Idempotency;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.store.GroupStore.Ownership;
import io.github.reliablestreams.internal.store.NewDeadLetter;
import io.github.reliablestreams.internal.store.Parking;
import io.github.reliablestreams.internal.task.Batcher;
import io.github.reliablestreams.internal.task.Tasks;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Writes one feed's outcomes to Redis, and then has the feed release their deliveries. An outcome that can't be written
 * is kept until it can, and its entry's lease is renewed meanwhile, so the handler doesn't run again. Acknowledgements,
 * parkings and dead letters each have their own queue, so that none holds up another.
 */
public final class Settler {

    private final Subscription subscription;
    private final GroupStore store;
    private final Idempotency idempotency;
    private final DeadLetterWriter deadLetterWriter;
    private final DeliveryReport report;
    private final Clock clock;

    private final Batcher<Delivery> acknowledgements;
    private final Batcher<Parked> parkings;
    private final Batcher<Dead> deadLetters;

    public Settler(
            Subscription subscription,
            GroupStore store,
            Idempotency idempotency,
            DeadLetterWriter deadLetterWriter,
            DeliveryReport report,
            Tasks tasks) {
        this.subscription = subscription;
        this.store = store;
        this.idempotency = idempotency;
        this.deadLetterWriter = deadLetterWriter;
        this.report = report;
        this.clock = tasks.scheduler();
        String whose = " for " + subscription.label(store.key());
        // Idempotency keys take a round trip before their acknowledgement, and Redis can work on another batch between.
        boolean overlap = subscription.hasIdempotencyKeys();
        this.acknowledgements =
                new Batcher<>(tasks, "Acknowledging" + whose, GroupStore.PAGE, overlap, this::acknowledge);
        this.parkings = new Batcher<>(tasks, "Scheduling retries" + whose, GroupStore.PAGE, false, this::park);
        this.deadLetters =
                new Batcher<>(tasks, "Giving up messages" + whose, DeadLetterWriter.AT_ONCE, false, this::deadLetter);
    }

    public void settle(Delivery delivery) {
        Outcome outcome = delivery.outcome();
        switch (outcome.kind()) {
            case SUCCESS -> succeed(delivery);
            case DUPLICATE, IGNORED -> acknowledgements.add(delivery);
            case WAITING -> park(delivery, Parking.Reason.WAITING, outcome.delayMillis());
            case QUEUED -> park(delivery, Parking.Reason.QUEUED, 0);
            case HANDED_BACK -> park(delivery, Parking.Reason.HANDED_BACK, 0);
            case RETRY -> park(delivery, Parking.Reason.FAILED, outcome.delayMillis());
            case DEAD_LETTER, FAILED ->
                deadLetters.add(new Dead(delivery, DeadLetters.of(delivery, subscription.group(), clock)));
        }
    }

    public DeadLetterWriter deadLetterWriter() {
        return deadLetterWriter;
    }

    /**
     * An entry that the listener has to acknowledge itself is parked like a failure, unless it is no longer pending. The
     * listener's {@code XACK} still finishes it there, and otherwise it runs again after {@code foreign-lease}.
     */
    private void succeed(Delivery delivery) {
        if (subscription.acknowledgesItself()) {
            park(
                    delivery,
                    Parking.Reason.FAILED,
                    subscription.settings().foreignLease().toMillis());
        } else {
            acknowledgements.add(delivery);
        }
    }

    private void park(Delivery delivery, Parking.Reason reason, long delayMillis) {
        parkings.add(
                new Parked(delivery, new Parking(delivery.id(), delivery.entry().attempt(), reason, delayMillis)));
    }

    private void acknowledge(List<Delivery> batch) {
        List<String> ids = new ArrayList<>(batch.size());
        List<String> crashed = new ArrayList<>();
        for (Delivery delivery : batch) {
            ids.add(delivery.id());
            if (delivery.entry().crashes() != Entry.Crashes.NONE) {
                crashed.add(delivery.id());
            }
        }
        idempotency.finish(batch);
        if (!crashed.isEmpty()) {
            store.forgetCrashes(crashed);
        }
        store.acknowledge(ids);
        release(batch, true);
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
            Delivery delivery = batch.get(i).delivery();
            if (found.get(i) == Ownership.DELETED
                    || (found.get(i) == Ownership.NOT_OWNER
                            && delivery.deletion().noteNotParked())) {
                report.lost(store.key(), delivery.id());
            }
        }
        release(batch.stream().map(Parked::delivery).toList(), false);
    }

    /**
     * An entry that was parked at no cost comes back with the same delivery count, so parking it again could take it from
     * a new run. If the first call didn't arrive after all, it is handed back as one that this consumer doesn't hold.
     */
    private static void dropUnrepeatable(List<Parked> batch) {
        Predicate<Parked> unrepeatable = parked -> parked.parking().reason() != Parking.Reason.FAILED;
        release(batch.stream().filter(unrepeatable).map(Parked::delivery).toList(), false);
        batch.removeIf(unrepeatable);
    }

    /** Appends before it acknowledges, so a crash in between leaves a second copy and never none. */
    private void deadLetter(List<Dead> batch) {
        List<Ownership> found =
                store.renew(batch.stream().map(dead -> dead.delivery().id()).toList());
        List<NewDeadLetter> ours = new ArrayList<>();
        for (int i = 0; i < batch.size(); i++) {
            Dead dead = batch.get(i);
            if (found.get(i) == Ownership.DELETED) {
                dead.delivery().deletion().noteDeleted();
            }
            if (!dead.letter().isSafe()
                    && (found.get(i) == Ownership.OWNER
                            || dead.delivery().deletion().isDeleted())) {
                ours.add(dead.letter());
            }
        }

        deadLetterWriter.writeOrLeave(
                ours, batch.stream().anyMatch(dead -> dead.delivery().deletion().isDeleted()));
        List<Delivery> noLongerOurs = new ArrayList<>();
        for (Dead dead : batch) {
            if (dead.letter().isSafe()) {
                acknowledgements.add(dead.delivery());
                report.deadLettered(dead.letter());
                continue;
            }
            noLongerOurs.add(dead.delivery());
            if (dead.delivery().deletion().noteNotParked()) {
                report.lost(store.key(), dead.delivery().id());
            }
        }
        release(noLongerOurs, false);
    }

    private static void release(List<Delivery> ofOneFeed, boolean acknowledged) {
        if (!ofOneFeed.isEmpty()) {
            ofOneFeed.get(0).origin().release(ofOneFeed, acknowledged);
        }
    }

    private record Parked(Delivery delivery, Parking parking) {}

    private record Dead(Delivery delivery, NewDeadLetter letter) {}
}
