package io.github.reliablestreams.internal.feed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.ListenerContext;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.gate.Gate;
import io.github.reliablestreams.internal.gate.Gate.Room;
import io.github.reliablestreams.internal.store.Fetched;
import io.github.reliablestreams.internal.store.ParkedEntries;
import java.util.List;

/** Shares a group's entries with its other instances: new ones, and parked ones that are due. */
public final class UnorderedFeed extends GroupFeed {

    private static final long LONGEST_BLOCK_MILLIS = 8000;
    private static final long AMPLE_LEASE_MILLIS = 7000;

    /**
     * A read that blocks takes its entries whether or not there is still room for them. That saves a round trip, but
     * many partitions would overfill the listener. They watch for new entries, and then read them.
     */
    private final boolean readsMayBlock;

    /**
     * An entry's lease counts from when the read was sent. So a read blocks for only a fifth of a lease, unless a longer
     * block still leaves an ample part of it.
     */
    private final long blockMillis;

    private final NextDue nextDue;
    private volatile boolean suspects;
    private boolean claimedLast;

    public UnorderedFeed(ListenerContext context, Gate gate, String key) {
        super(context, gate, key);
        this.readsMayBlock = subscription.partitions() == 1;
        long lease = subscription.settings().lease().toMillis();
        this.blockMillis = Math.min(Math.max(lease / 5, lease - AMPLE_LEASE_MILLIS), LONGEST_BLOCK_MILLIS);
        this.nextDue = new NextDue(clock);
    }

    @Override
    public boolean isShared() {
        return reclaimer.seesOtherInstances();
    }

    @Override
    public void release(List<Delivery> deliveries, boolean acknowledged) {
        super.release(deliveries, acknowledged);
        if (!acknowledged) {
            deliveries.stream()
                    .filter(delivery ->
                            delivery.isConcluded() && delivery.outcome().kind() != Outcome.Kind.SUCCESS)
                    .mapToLong(delivery -> delivery.outcome().delayMillis())
                    .min()
                    .ifPresent(this::noteDue);
        }
    }

    @Override
    protected long fetch() {
        Fetched arrived = readsMayBlock && isActive() ? reader.takeRead() : null;
        if (arrived == null) {
            return super.fetch();
        }
        gate.admit(hold(arrived), Room.NONE);
        return 0;
    }

    @Override
    protected long fetchEntries() {
        long untilDue = nextDue.nanosLeft();
        return untilDue == 0 || mayRead() ? withRoom(this::claimOrRead) : untilDue;
    }

    @Override
    protected boolean hasSuspects() {
        return suspects;
    }

    @Override
    protected List<Delivery> claimSuspects(Room room, boolean inSolitude) {
        return hold(reader.claimSuspects(
                List.of(), room.entries(), room.bytes(), subscription.messagesAtOnce(), inSolitude));
    }

    @Override
    protected void noteParked(ParkedEntries parked) {
        boolean hadSuspects = suspects;
        suspects = parked.suspects() > 0;
        if (suspects && !hadSuspects) {
            wake();
        }
        if (parked.dueInMillis() >= 0) {
            noteDue(parked.dueInMillis());
        }
    }

    @Override
    protected void noteDue(long millis) {
        nextDue.noLaterThan(MILLISECONDS.toNanos(millis));
        wakeWithin(MILLISECONDS.toNanos(millis));
    }

    /**
     * Parked and new entries take turns, so that neither starves the other. Under a rate limit the parked ones go
     * first: entries that wait long for their turn are handed back, so reading on would park the whole backlog.
     */
    private List<Delivery> claimOrRead(Room room) {
        boolean claimsTurn = subscription.rateLimit() != null || !claimedLast;
        claimedLast = nextDue.nanosLeft() == 0 && (claimsTurn || !mayRead());
        if (claimedLast) {
            nextDue.reset();
            return hold(reader.claimDue(List.of(), room.entries(), room.bytes()));
        }
        if (!readsMayBlock) {
            return hold(reader.poll(room.entries(), room.bytes()));
        }
        if (monitor.isOngoing()) {
            // A read that blocks wouldn't show for seconds that a failure is over.
            return hold(reader.read(room.entries(), room.bytes()));
        }
        reader.beginRead(room.entries(), room.bytes(), subscription.batchSize(), blockMillis);
        return List.of();
    }

    private boolean mayRead() {
        return readsMayBlock ? reader.mayBeginRead() : reader.mayHaveNewEntries();
    }
}
