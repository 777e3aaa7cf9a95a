package io.github.reliablestreams.internal.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.entry.IdempotencyKey;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.store.IdempotencyStore;
import io.github.reliablestreams.internal.store.IdempotencyStore.Refusal;
import io.github.reliablestreams.internal.store.Redis;
import io.github.reliablestreams.internal.store.Reservation;
import io.github.reliablestreams.internal.task.Batcher;
import io.github.reliablestreams.internal.task.Loop;
import io.github.reliablestreams.internal.task.Tasks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;

/**
 * A listener's idempotency keys. A key is reserved before its handler runs, and marked as done or released before its
 * entry is acknowledged. Reservations that outlive their entry are removed in the background.
 */
public final class Idempotency {

    /** How often to look for reservations that nothing else would end, while there are any. */
    public static final long TIDY_INTERVAL = SECONDS.toNanos(5);

    private static final long QUIET_TIDY_INTERVAL = SECONDS.toNanos(60);
    private static final long BRIEF_WAIT_MILLIS = 500;
    private static final CompletableFuture<Boolean> NOTHING_TO_RESERVE = completedFuture(true);

    private final boolean hasKeys;
    private final IdempotencyStore store;
    private final Executor together;
    private final List<Request> gathered = new ArrayList<>();
    private final Batcher<Request> requests;
    private final Loop tidying;

    /**
     * Creates the keys of one listener.
     *
     * @param together runs the task that answers a batch of reservations, so that their messages go on in one piece
     */
    public Idempotency(Subscription subscription, Redis redis, Tasks tasks, Executor together) {
        this.hasKeys = subscription.hasIdempotencyKeys();
        Duration ttl = subscription.settings().idempotencyTtl();
        this.store = new IdempotencyStore(
                redis, subscription.stream(), subscription.partitions(), subscription.group(), ttl);
        this.together = together;
        this.requests = new Batcher<>(
                tasks,
                "Checking idempotency keys for " + subscription.label(),
                Math.max(IdempotencyStore.AT_ONCE / subscription.batchSize(), 1),
                false,
                this::answer);
        this.tidying = tasks.routine(
                "Tidying idempotency keys for " + subscription.label(),
                () -> store.tidy() ? TIDY_INTERVAL : QUIET_TIDY_INTERVAL);
    }

    public void start() {
        if (hasKeys) {
            tidying.wake();
        }
    }

    /**
     * Reserves the keys of deliveries that are about to run, and concludes those that are duplicates or have to wait.
     * The request waits for {@link #flush}, so that many share a round trip.
     *
     * @param order of two requests for one key in a flush, the lower gets it, whichever was decoded first
     */
    public CompletableFuture<?> reserve(List<Delivery> deliveries, long order) {
        if (!hasKeys) {
            return NOTHING_TO_RESERVE;
        }
        Request request = new Request(deliveries, order, new CompletableFuture<>());
        synchronized (gathered) {
            gathered.add(request);
        }
        return request.answered();
    }

    public void flush() {
        synchronized (gathered) {
            if (!gathered.isEmpty()) {
                gathered.sort(Comparator.comparingLong(Request::order));
                requests.addAll(gathered);
                gathered.clear();
            }
        }
    }

    /** Marks the keys of successes as done, and releases those of dead letters. */
    public void finish(List<Delivery> deliveries) {
        List<IdempotencyKey> done = new ArrayList<>();
        Map<IdempotencyKey, String> released = new HashMap<>();
        for (Delivery delivery : deliveries) {
            IdempotencyKey key = delivery.idempotencyKey();
            if (key != null && delivery.outcome().kind() == Outcome.Kind.DEAD_LETTER) {
                released.put(key, holder(delivery));
            } else if (key != null && delivery.outcome().kind() == Outcome.Kind.SUCCESS) {
                done.add(key);
            }
        }
        store.finish(done, released);
    }

    /**
     * Releases some reservations of entries that are parked behind others of their message key. Such an entry took its
     * reservation before the group was ordered, and an entry ahead of it may now need the same idempotency key.
     *
     * @param behindOthers picks out, from some of this stream key's entry ids, those that wait behind others
     */
    public void releaseThoseOutOfTurn(GroupStore group, Function<List<String>, Set<String>> behindOthers) {
        List<Reservation> sample = store.sampleOf(group.key());
        Set<String> waiting =
                behindOthers.apply(sample.stream().map(Reservation::id).toList());
        for (Reservation reservation : sample) {
            // The lock keeps the entry from reserving its key anew between the check and the release.
            synchronized (this) {
                if (waiting.contains(reservation.id()) && group.isParked(reservation.id())) {
                    store.release(List.of(reservation));
                }
            }
        }
    }

    private void answer(List<Request> batch) {
        List<Delivery> keyed = new ArrayList<>(batch.size());
        for (Request request : batch) {
            for (Delivery delivery : request.deliveries()) {
                if (delivery.idempotencyKey() != null && !delivery.isConcluded()) {
                    keyed.add(delivery);
                }
            }
        }
        for (int from = 0; from < keyed.size(); from += IdempotencyStore.AT_ONCE) {
            reserveNow(keyed.subList(from, Math.min(from + IdempotencyStore.AT_ONCE, keyed.size())));
        }
        together.execute(() -> batch.forEach(request -> request.answered().complete(true)));
        tidying.wakeWithin(TIDY_INTERVAL);
    }

    private synchronized void reserveNow(List<Delivery> keyed) {
        Map<IdempotencyKey, String> firstByKey = new LinkedHashMap<>(2 * keyed.size());
        keyed.forEach(delivery -> firstByKey.putIfAbsent(requireNonNull(delivery.idempotencyKey()), holder(delivery)));
        Map<IdempotencyKey, Refusal> refusals = store.reserve(firstByKey);
        if (refusals.isEmpty() && firstByKey.size() == keyed.size()) {
            return;
        }
        for (Delivery delivery : keyed) {
            // Of several entries with one key only the first was asked about, but any of them may be its holder.
            IdempotencyKey key = delivery.idempotencyKey();
            Refusal refusal = refusals.get(key);
            if (refusal != null && refusal.isDuplicate()) {
                delivery.conclude(Outcome.DUPLICATE);
            } else if (!holder(delivery).equals(refusal != null ? refusal.holder() : firstByKey.get(key))) {
                long wait = refusal != null ? refusal.waitMillis() : BRIEF_WAIT_MILLIS;
                delivery.conclude(new Outcome(Outcome.Kind.WAITING, null, wait));
            }
        }
    }

    private String holder(Delivery delivery) {
        return store.holder(delivery.origin().key(), delivery.id());
    }

    private record Request(List<Delivery> deliveries, long order, CompletableFuture<Boolean> answered) {}
}
