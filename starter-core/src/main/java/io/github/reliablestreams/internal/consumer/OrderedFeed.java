package io.github.reliablestreams.internal.consumer;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.redis.Fetched;
import io.github.reliablestreams.internal.redis.GroupReader;
import io.github.reliablestreams.internal.redis.GroupStore;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Reads a partition so that an entry starts only once every earlier one of its key is acknowledged.
 *
 * <p>That rests on two checks in Redis, and not on who the partition is assigned to. A read gives nothing unless this
 * feed knows of all pending entries, and a claim gives only an entry that no consumer holds. So a partition can change
 * hands at once: a key whose handler still runs on the old instance waits, and the others go on.
 */
final class OrderedFeed extends GroupFeed {

    private static final long LONGEST_WAIT_MILLIS = 200;
    private static final long LEAST_BYTES_OF_IDS = 2 << 20;

    private final BooleanSupplier assigned;
    private final Dispatcher dispatcher;
    private final Lanes lanes;

    /** Every pending entry up to this id is in a lane. */
    private String knownUpTo = GroupReader.BEGINNING;

    /** How many entries to read for each free worker. It grows while they all turn out to wait behind others. */
    private int stride = 1;

    private boolean claimedLast;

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
    }

    @Override
    public void start(Upkeep upkeep) {
        super.start(upkeep);
        upkeep.repeat(lanes::parkThoseThatWaitLong, Upkeep.TICK);
    }

    @Override
    public List<Delivery> fetch() throws InterruptedException {
        if (isOff()) {
            forget();
            return rest(LONGEST_WAIT_MILLIS);
        }
        if (reader.hasReconnected()) {
            forget();
            bell.reset();
            membership.handBackUnseen(0);
        }
        return switch (isolation.next(lanes.hasSuspects())) {
            case WAIT -> List.of();
            case CLAIM_SUSPECT ->
                fetcher.alone(claim(List.of(lanes.takeSuspect()), ids -> reader.claimSuspect(ids.get(0))));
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
        super.release(deliveries);
        dispatcher.admit(lanes.advance(deliveries));
    }

    private boolean isOff() {
        return !assigned.getAsBoolean() || isPaused(2 * PAUSE_CHECK_MILLIS);
    }

    /** Starts again from what Redis lists as pending. A handler that is running is then waited for like another's. */
    private void forget() {
        lanes.clear();
        knownUpTo = GroupReader.BEGINNING;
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
        if (isOff()) {
            return List.of();
        }
        boolean mayRead = mayRead();
        claimedLast = lanes.millisUntilDue() == 0 && (!claimedLast || !mayRead);
        if (claimedLast) {
            return claim(lanes.takeDue(room), ids -> reader.claimDue(ids, bytes));
        }
        return mayRead ? read(room, bytes) : List.of();
    }

    private List<Delivery> claim(List<Lane> asking, Function<List<String>, Fetched> call) {
        Fetcher.Haul haul = hold(() -> call.apply(lanes.firstIds(asking)));
        return lanes.claimed(asking, haul.deliveries(), haul.fetched().refused());
    }

    private List<Delivery> read(int room, long bytes) {
        if (lanes.isEmpty()) {
            knownUpTo = GroupReader.BEGINNING;
        }
        int count = fetcher.fitting(Math.max(Math.min(room * stride, Pace.MOST_IN_A_READ), room), bytes);
        Fetcher.Haul haul = hold(() -> reader.pollInOrder(knownUpTo, count, bytes));
        if (haul.deliveries().isEmpty()) {
            for (GroupReader.Pending pending : reader.pendingAfter(knownUpTo, GroupStore.PAGE)) {
                lanes.add(pending);
                knownUpTo = pending.id();
            }
            return List.of();
        }
        knownUpTo = haul.fetched().lastId();
        List<Delivery> ready = lanes.add(haul.deliveries());
        boolean readFurther = ready.size() < room && haul.deliveries().size() == count;
        stride = readFurther ? Math.min(2 * stride, Pace.MOST_IN_A_READ) : Math.max(stride / 2, 1);
        return ready;
    }
}
