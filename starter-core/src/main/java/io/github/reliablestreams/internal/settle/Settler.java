package io.github.reliablestreams.internal.settle;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Failure;
import io.github.reliablestreams.internal.delivery.ListenerContext;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.store.GroupStore.Ownership;
import io.github.reliablestreams.internal.store.NewDeadLetter;
import io.github.reliablestreams.internal.store.Parking;
import io.github.reliablestreams.internal.task.Batcher;
import io.github.reliablestreams.internal.task.Tasks;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Writes one feed's outcomes to Redis, and then has the feed release their deliveries. An outcome that can't be written
 * is kept until it can, and its entry's lease is renewed meanwhile, so the handler doesn't run again. Acknowledgements,
 * parkings and dead letters each have their own queue, so that none holds up another.
 */
public final class Settler {

    private final ListenerContext context;
    private final Subscription subscription;
    private final GroupStore store;
    private final DeadLetterWriter deadLetterWriter;

    private final Batcher<Delivery> acknowledgements;
    private final Batcher<Delivery> parkings;
    private final Batcher<Dead> deadLetters;

    public Settler(ListenerContext context, GroupStore store) {
        Tasks tasks = context.tasks();
        this.context = context;
        this.subscription = context.subscription();
        this.store = store;
        this.deadLetterWriter = new DeadLetterWriter(context, store);
        String whose = " for " + subscription.label(store.key());
        // Idempotency keys take a round trip before their acknowledgement, and Redis can work on another batch between.
        boolean overlap = subscription.hasIdempotencyKeys();
        this.acknowledgements =
                new Batcher<>(tasks, "Acknowledging" + whose, GroupStore.PAGE, overlap, this::acknowledge);
        if (subscription.mode() == Subscription.Mode.ORDERED) {
            // A key's next message waits for the acknowledgement, which shouldn't wait for those of other keys first.
            acknowledgements.hurry();
        }
        this.parkings = new Batcher<>(tasks, "Scheduling retries" + whose, GroupStore.PAGE, false, this::park);
        this.deadLetters =
                new Batcher<>(tasks, "Giving up messages" + whose, DeadLetterWriter.AT_ONCE, false, this::deadLetter);
    }

    public void settle(Delivery delivery) {
        Failure failure = delivery.outcome().failure();
        if (failure != null && delivery.outcome().kind() != Outcome.Kind.DEAD_LETTER) {
            context.outages().noteFailure(delivery, failure);
        }
        switch (delivery.outcome().kind()) {
            case SUCCESS -> (subscription.acknowledgesItself() ? parkings : acknowledgements).add(delivery);
            case DUPLICATE, IGNORED -> acknowledgements.add(delivery);
            case WAITING, QUEUED, HANDED_BACK, RETRY, SHELVED -> parkings.add(delivery);
            case DEAD_LETTER, FAILED -> deadLetters.add(new Dead(delivery, letterOf(delivery)));
        }
    }

    public DeadLetterWriter deadLetterWriter() {
        return deadLetterWriter;
    }

    /**
     * An entry that the listener has to acknowledge itself is parked like a failure, unless it is no longer pending. The
     * listener's {@code XACK} still finishes it there, and otherwise it runs again after {@code foreign-lease}.
     */
    private Parking parkingOf(Delivery delivery) {
        Outcome outcome = delivery.outcome();
        Parking.Reason reason = switch (outcome.kind()) {
            case WAITING -> Parking.Reason.WAITING;
            case QUEUED -> Parking.Reason.QUEUED;
            case HANDED_BACK -> Parking.Reason.HANDED_BACK;
            case SHELVED -> outcome.untilOutageEnds() ? Parking.Reason.SHELVED : Parking.Reason.WAITING;
            default -> Parking.Reason.FAILED;
        };
        long delayMillis = outcome.kind() == Outcome.Kind.SUCCESS
                ? subscription.settings().foreignLease().toMillis()
                : outcome.delayMillis();
        Failure failure = outcome.failure();
        return new Parking(
                delivery.id(),
                delivery.entry().attempt(),
                reason,
                reason == Parking.Reason.SHELVED ? context.outages().shelfScoreOf(delivery) : delayMillis,
                failure == null ? "" : failure.summary());
    }

    private NewDeadLetter letterOf(Delivery delivery) {
        Failure failure = requireNonNull(delivery.outcome().failure());
        NewDeadLetter.Cause cause = new NewDeadLetter.Cause(
                Instant.ofEpochMilli(context.tasks().scheduler().wallTime()).toString(),
                failure.kindName(),
                failure.reason(),
                failure.trace());
        return new NewDeadLetter(store.key(), subscription.group(), delivery.entry(), cause);
    }

    private void acknowledge(List<Delivery> batch) {
        List<String> ids = new ArrayList<>(batch.size());
        List<String> withAPast = new ArrayList<>();
        for (Delivery delivery : batch) {
            ids.add(delivery.id());
            if (delivery.entry().past() != Entry.Past.NONE) {
                withAPast.add(delivery.id());
            }
        }
        context.idempotency().finish(batch);
        if (!withAPast.isEmpty()) {
            store.forgetPast(withAPast);
        }
        store.acknowledge(ids);
        release(batch, true);
    }

    /** Sends every page before it awaits any, and awaits each that it has sent, whatever becomes of the others. */
    private void park(List<Delivery> batch) {
        int size = Math.min(batch.size(), GroupStore.SCRIPT_PAGE);
        List<Parking> page = batch.stream().limit(size).map(this::parkingOf).toList();
        Supplier<List<Ownership>> reply = store.startParking(store.consumer(), 0, page);
        try {
            if (size < batch.size()) {
                park(batch.subList(size, batch.size()));
            }
        } finally {
            finishParking(batch.subList(0, size), reply);
        }
    }

    /** Removes a page that is parked from its batch, so that it isn't repeated when another page fails. */
    private void finishParking(List<Delivery> page, Supplier<List<Ownership>> reply) {
        List<Ownership> found;
        try {
            found = reply.get();
        } catch (RedisFailure failure) {
            if (failure.kind() == RedisFailure.Kind.UNCONFIRMED) {
                dropUnrepeatable(page);
            }
            throw failure;
        }
        for (int i = 0; i < page.size(); i++) {
            Delivery delivery = page.get(i);
            if (found.get(i) == Ownership.DELETED
                    || (found.get(i) == Ownership.NOT_OWNER && delivery.noteNotParked())) {
                context.report().lost(store.key(), delivery.id());
            }
        }
        release(List.copyOf(page), false);
        page.clear();
    }

    /**
     * An entry that was parked at no cost comes back with the same delivery count, so parking it again could take it from
     * a new run. If the first call didn't arrive after all, it is handed back as one that this consumer doesn't hold.
     */
    private void dropUnrepeatable(List<Delivery> batch) {
        Predicate<Delivery> unrepeatable = delivery -> parkingOf(delivery).reason() != Parking.Reason.FAILED;
        release(batch.stream().filter(unrepeatable).toList(), false);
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
                dead.delivery().noteDeleted();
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
                context.report().deadLettered(dead.letter());
                continue;
            }
            noLongerOurs.add(dead.delivery());
            if (dead.delivery().noteNotParked()) {
                context.report().lost(store.key(), dead.delivery().id());
            }
        }
        release(noLongerOurs, false);
    }

    private void release(List<Delivery> ofOneFeed, boolean acknowledged) {
        context.outages().noteSuccesses(ofOneFeed);
        if (!ofOneFeed.isEmpty()) {
            ofOneFeed.get(0).origin().release(ofOneFeed, acknowledged);
        }
    }

    private record Dead(Delivery delivery, NewDeadLetter letter) {}
}
