package io.github.reliablestreams.internal.consumer;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.Outage;
import io.github.reliablestreams.internal.redis.EntryId;
import io.github.reliablestreams.internal.redis.Fetched;
import io.github.reliablestreams.internal.redis.GroupReader;
import io.github.reliablestreams.internal.redis.GroupStore;
import io.github.reliablestreams.internal.redis.IdempotencyStore;
import io.github.reliablestreams.internal.redis.IdempotencyStore.Reservation;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Reads a partition so that an entry starts only once every earlier one of its key is acknowledged.
 *
 * <p>That rests on two checks in Redis, and not on who the partition is assigned to. A read is handed back unless this
 * feed knows of all pending entries before it, and a claim gives only an entry that no consumer holds. So a partition
 * can change hands at once: a key whose handler still runs on the old instance waits, and the others go on.
 */
final class OrderedFeed extends GroupFeed {

    private static final Log log = LogFactory.getLog(OrderedFeed.class);

    private static final long LONGEST_WAIT_MILLIS = 200;
    private static final long LEAST_BYTES_OF_IDS = 2 << 20;

    private final BooleanSupplier assigned;
    private final Dispatcher dispatcher;
    private final Lanes lanes;
    private final RecentAcknowledgements recent;

    /** Every pending entry up to this id that may still run is in a lane. */
    private String knownUpTo = GroupReader.BEGINNING;

    /** The last listed entry whose dead letter waits for room on a full server. It stays pending, in no lane. */
    private String lastWaitingLetter = GroupReader.BEGINNING;

    /** Whether Redis may have pending entries past that id. */
    private boolean mustList = true;

    /** How many entries to read for each free worker. It grows while they all turn out to wait behind others. */
    private int stride = 1;

    private boolean claimedLast;
    private boolean mustCatchUp;

    OrderedFeed(Parts parts, String key, BooleanSupplier assigned, Dispatcher dispatcher) {
        super(parts, key);
        Subscription subscription = parts.subscription();
        this.assigned = assigned;
        this.dispatcher = dispatcher;
        this.lanes = new Lanes(
                subscription.messagesAtOnce(),
                Math.max(parts.holdings().mostBytes() / subscription.partitions(), LEAST_BYTES_OF_IDS),
                parts.path()::queueBehindKey,
                bell::wake);
        this.recent = new RecentAcknowledgements(store, subscription.partitions());
    }

    @Override
    public void start(Upkeep upkeep) {
        super.start(upkeep);
        upkeep.repeat(lanes::parkThoseThatWaitLong, Upkeep.TICK);
        upkeep.repeat(this::warnIfHeldUp, Duration.ofMinutes(1));
        if (parts.subscription().hasIdempotencyKeys()) {
            Outage outage = new Outage(
                    log, "Tidying idempotency keys for " + parts.subscription().label(key()));
            upkeep.repeat(outage, this::releaseKeysReservedOutOfTurn, IdempotencyStore.TIDY_INTERVAL);
        }
    }

    @Override
    public void join() {
        if (assigned.getAsBoolean() || !recent.isEmpty()) {
            catchUpIfReconnected();
        }
        super.join();
        recent.expire();
    }

    @Override
    public List<Delivery> fetch() throws InterruptedException {
        if (isOff()) {
            forget();
            if (!super.mayStart()) {
                // A group is moved back while it is paused.
                recent.clear();
            }
            return rest(LONGEST_WAIT_MILLIS);
        }
        return switch (isolation.next(lanes.hasSuspects())) {
            case WAIT -> List.of();
            case CLAIM_SUSPECT ->
                fetcher.alone(claim(List.of(lanes.takeSuspect()), 1, ids -> reader.claimSuspect(ids.get(0))));
            case NONE -> awaitEntries() ? fetcher.withRoom(this::claimOrRead) : List.of();
        };
    }

    @Override
    public void doubt() {
        super.doubt();
        forget();
    }

    @Override
    public void interrupt() {
        super.interrupt();
        lanes.parkAll();
    }

    @Override
    public boolean mayStart() {
        return super.mayStart() && assigned.getAsBoolean();
    }

    @Override
    public void release(List<Delivery> deliveries) {
        recent.add(deliveries);
        super.release(deliveries);
        dispatcher.admit(lanes.advance(deliveries));
    }

    private boolean isOff() {
        return !assigned.getAsBoolean() || isPaused(2 * PAUSE_CHECK_MILLIS);
    }

    /** Starts again from what Redis lists as pending. */
    private void forget() {
        lanes.clear();
        knownUpTo = GroupReader.BEGINNING;
        lastWaitingLetter = GroupReader.BEGINNING;
        mustList = true;
    }

    /** After a failover, Redis may have forgotten the latest reads and results. Tells whether to join again first. */
    private boolean catchUpIfReconnected() {
        mustCatchUp |= reader.hasReconnected();
        if (!mustCatchUp) {
            return false;
        }
        forget();
        bell.reset();
        membership.suspectUnseenEntries();
        recent.writeAgain();
        mustCatchUp = false;
        return true;
    }

    private boolean awaitEntries() throws InterruptedException {
        long untilDue = lanes.millisUntilDue();
        if (untilDue == 0 || mayRead()) {
            return true;
        }
        bell.await(Math.min(untilDue, LONGEST_WAIT_MILLIS));
        return false;
    }

    private boolean mayRead() {
        return lanes.wantMore() && bell.isRinging();
    }

    private List<Delivery> claimOrRead(int room, long bytes) {
        if (isOff() || catchUpIfReconnected()) {
            return List.of();
        }
        boolean mayRead = mayRead();
        if (lanes.millisUntilDue() == 0 && (!claimedLast || !mayRead)) {
            List<Lane> due = lanes.takeDue();
            List<Delivery> ready = claim(due, room, ids -> reader.claimDue(ids, room, bytes));
            // Claims and reads take turns, but a page of keys that all go on waiting costs no turn.
            claimedLast = !ready.isEmpty() || due.size() < GroupStore.PAGE;
            return ready;
        }
        claimedLast = false;
        return mayRead ? read(room, bytes) : List.of();
    }

    private List<Delivery> claim(List<Lane> asking, int most, Function<List<String>, Fetched> call) {
        Fetcher.Haul haul = hold(() -> call.apply(lanes.firstIds(asking)));
        return lanes.claimed(asking, most, haul.deliveries(), haul.fetched().refused());
    }

    private List<Delivery> read(int room, long bytes) {
        if (mustList) {
            return list();
        }
        if (lanes.isEmpty()) {
            knownUpTo = lastWaitingLetter;
        }
        int count = fetcher.fitting(Math.max(Math.min(room * stride, Pace.MOST_IN_A_READ), room), bytes);
        Fetcher.Haul haul = hold(() -> reader.pollInOrder(knownUpTo, count, bytes));
        EntryId first = haul.fetched().firstId();
        if (first != null) {
            recent.forgetIfReadAgain(first);
        }
        if (haul.deliveries().isEmpty()) {
            if (haul.fetched().goesBackTo(knownUpTo)) {
                forget();
            }
            return list();
        }
        knownUpTo = haul.fetched().lastId();
        mustList = !haul.fetched().skipped().isEmpty();
        List<Delivery> ready = lanes.add(haul.deliveries());
        boolean readFurther = ready.size() < room && haul.deliveries().size() == count;
        stride = readFurther ? Math.min(2 * stride, Pace.MOST_IN_A_READ) : Math.max(stride / 2, 1);
        return ready;
    }

    /** Puts a page of pending entries in their lanes. None may start before it is claimed. */
    private List<Delivery> list() {
        List<GroupReader.Pending> page = reader.pendingAfter(knownUpTo, GroupStore.PAGE);
        for (GroupReader.Pending pending : page) {
            String key = pending.key();
            if (key == null) {
                lastWaitingLetter = pending.id();
            } else {
                lanes.add(pending.id(), key);
            }
            knownUpTo = pending.id();
        }
        mustList = !page.isEmpty();
        return List.of();
    }

    /**
     * Before its group was ordered, an entry may have reserved an idempotency key. It now waits for its turn, perhaps
     * behind one that waits for that key.
     */
    private void releaseKeysReservedOutOfTurn() {
        if (!lanes.hasIds()) {
            return;
        }
        List<Reservation> sample = parts.idempotency().sampleOf(key());
        Set<String> waiting =
                lanes.behindOthers(sample.stream().map(Reservation::id).toList());
        for (Reservation reservation : sample) {
            if (waiting.contains(reservation.id())) {
                dispatcher.exclusively(() -> releaseIfParked(reservation));
            }
        }
    }

    private void releaseIfParked(Reservation reservation) {
        if (store.isParked(reservation.id())) {
            parts.idempotency().release(reservation);
        }
    }

    private void warnIfHeldUp() {
        lanes.obstacle()
                .ifPresent(id ->
                        log.warn("So many messages of " + parts.subscription().label(key())
                                + " wait behind earlier ones of their keys that it has no memory to read on, and other keys wait too."
                                + " The most are behind entry " + id
                                + ". Mend what fails, or acknowledge that entry to give it up."));
    }
}
