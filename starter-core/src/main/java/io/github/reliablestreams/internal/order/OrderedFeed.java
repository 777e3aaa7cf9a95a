package io.github.reliablestreams.internal.order;

import static io.github.reliablestreams.internal.gate.Gate.MOST_IN_A_READ;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Idempotency;
import io.github.reliablestreams.internal.delivery.ListenerContext;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.feed.GroupFeed;
import io.github.reliablestreams.internal.gate.Gate;
import io.github.reliablestreams.internal.gate.Gate.Room;
import io.github.reliablestreams.internal.store.Fetched;
import io.github.reliablestreams.internal.store.GroupReader;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.task.Loop;
import io.github.reliablestreams.internal.task.Tasks;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Reads a partition so that an entry starts only once every earlier one with its message key is acknowledged.
 *
 * <p>That rests on two checks in Redis, and not on who the partition is assigned to. A read is handed back unless this
 * feed knows of all pending entries before it, and a claim gives only an entry that no consumer holds. So a partition
 * can change hands at once: a key whose handler still runs on the old instance waits, and the others go on.
 */
public final class OrderedFeed extends GroupFeed {

    private static final Log log = LogFactory.getLog(OrderedFeed.class);

    private static final long PARKING_INTERVAL = MILLISECONDS.toNanos(100);
    private static final long FAILOVER_CHECK_INTERVAL = MILLISECONDS.toNanos(200);
    private static final long WARNING_INTERVAL = MINUTES.toNanos(1);

    /** Claims and reads take turns, but a turn has up to this many pages of keys while they all go on waiting. */
    private static final int CLAIMS_IN_A_TURN = 5;

    private final BooleanSupplier assigned;
    private final KeyQueues queues;
    private final RecentAcknowledgements recent;
    private final Loop parking;
    private final List<Loop> routines;

    /** Every pending entry up to this id that holds up its key is in a queue. */
    private String knownUpTo = GroupReader.BEGINNING;

    /** The last listed entry whose dead letter waits for room on a full server. It stays pending, in no queue. */
    private String lastWaitingLetter = GroupReader.BEGINNING;

    /** Whether Redis may have pending entries past {@link #knownUpTo}. */
    private boolean mustList = true;

    /** How many entries to read for each free worker. It grows while they all turn out to wait behind others. */
    private int stride = 1;

    /** Whether waiting keys have become due. With many of them, each would otherwise be asked about only seldom. */
    private final AtomicBoolean unshelved = new AtomicBoolean();

    private int claimsLeft = CLAIMS_IN_A_TURN;
    private boolean mustCatchUp;

    /** Takes whether the partition is this instance's at present. */
    public OrderedFeed(ListenerContext context, Gate gate, String key, BooleanSupplier assigned) {
        super(context, gate, key);
        this.assigned = assigned;
        this.queues = new KeyQueues(
                subscription.messagesAtOnce(),
                context.mostBytes(),
                subscription.partitions(),
                subscription.settings().lease(),
                clock,
                delivery -> delivery.settle(Outcome.QUEUED, 0),
                this::wake);
        this.recent = new RecentAcknowledgements(store, subscription.partitions(), clock);
        Tasks tasks = context.tasks();
        String task = "Keeping keys in order for " + label();
        this.parking = tasks.loop(task, () -> queues.parkThoseThatWaitLong() ? PARKING_INTERVAL : Loop.IDLE);
        this.routines = List.of(tasks.loop(task, this::warnIfHeldUp), tasks.routine(task, () -> {
            if (queues.hasIds() && subscription.hasIdempotencyKeys()) {
                context.idempotency().releaseThoseOutOfTurn(store, queues::behindOthers);
            }
            return subscription.hasIdempotencyKeys() ? Idempotency.TIDY_INTERVAL : Loop.IDLE;
        }));
    }

    @Override
    public CompletableFuture<?> start() {
        routines.forEach(Loop::wake);
        return super.start();
    }

    @Override
    public CompletableFuture<?> stopFetching() {
        queues.parkAll();
        // The fetch in progress may queue more.
        return super.stopFetching().thenRun(queues::parkAll);
    }

    @Override
    public boolean mayStart() {
        return super.mayStart() && assigned.getAsBoolean();
    }

    @Override
    public void release(List<Delivery> deliveries, boolean acknowledged) {
        if (acknowledged) {
            recent.add(deliveries);
            if (!assigned.getAsBoolean()) {
                // A feed that has given its partition up still has to watch for a failover that undoes these.
                wake();
            }
        }
        gate.admit(queues.advance(deliveries, acknowledged), Room.NONE);
        super.release(deliveries, acknowledged);
    }

    @Override
    protected void join() {
        if (assigned.getAsBoolean() || !recent.isEmpty()) {
            catchUpIfReconnected();
        }
        super.join();
        recent.expire();
    }

    @Override
    protected void doubt() {
        super.doubt();
        forget();
    }

    @Override
    public boolean isActive() {
        return assigned.getAsBoolean() && super.isActive();
    }

    @Override
    protected long rest() {
        forget();
        if (!super.mayStart()) {
            // A group is moved back while it is paused.
            recent.clear();
        }
        return recent.isEmpty() ? Loop.IDLE : FAILOVER_CHECK_INTERVAL;
    }

    @Override
    public void noteUnshelved() {
        unshelved.set(true);
        wake();
    }

    @Override
    protected long fetchEntries() {
        if (unshelved.getAndSet(false)) {
            queues.askAboutAllNow();
        }
        long untilDue = queues.nanosUntilDue();
        return untilDue == 0 || mayRead() ? withRoom(this::claimOrRead) : untilDue;
    }

    @Override
    protected boolean hasSuspects() {
        return queues.hasSuspects();
    }

    @Override
    protected List<Delivery> claimSuspects(Room room, boolean inSolitude) {
        long atOnce = subscription.messagesAtOnce();
        List<KeyQueue> asking = queues.takeSuspects();
        Fetched fetched =
                reader.claimSuspects(queues.firstIds(asking), room.entries(), room.bytes(), atOnce, inSolitude);
        return queues.claimed(asking, room.entries(), hold(fetched), fetched.refused());
    }

    /** Starts again from what Redis lists as pending. */
    private void forget() {
        queues.clear();
        knownUpTo = GroupReader.BEGINNING;
        lastWaitingLetter = GroupReader.BEGINNING;
        mustList = true;
    }

    /** After a failover, Redis may have forgotten the latest reads and outcomes. Tells whether to join again first. */
    private boolean catchUpIfReconnected() {
        mustCatchUp |= reader.hasReconnected();
        if (!mustCatchUp) {
            return false;
        }
        forget();
        stopWaiting();
        membership.suspectUnseenEntries();
        recent.writeAgain();
        mustCatchUp = false;
        return true;
    }

    private boolean mayRead() {
        return queues.wantMore() && reader.mayHaveNewEntries();
    }

    private List<Delivery> claimOrRead(Room room) {
        if (catchUpIfReconnected()) {
            return List.of();
        }
        boolean mayRead = mayRead();
        if (queues.nanosUntilDue() == 0 && (claimsLeft > 0 || !mayRead)) {
            List<KeyQueue> due = queues.takeDue();
            Fetched fetched = reader.claimDue(queues.runs(due), room.entries(), room.bytes());
            List<Delivery> ready = queues.claimed(due, room.entries(), hold(fetched), fetched.refused());
            if (fetched.entries().size() > ready.size()) {
                parking.wakeWithin(PARKING_INTERVAL);
            }
            claimsLeft = ready.isEmpty() && due.size() == GroupStore.SCRIPT_PAGE ? Math.max(claimsLeft - 1, 0) : 0;
            return ready;
        }
        claimsLeft = CLAIMS_IN_A_TURN;
        return mayRead ? read(room) : List.of();
    }

    private List<Delivery> read(Room room) {
        if (mustList) {
            return list();
        }
        if (queues.isEmpty()) {
            knownUpTo = lastWaitingLetter;
        }
        int count = fitting(Math.max(Math.min(room.entries() * stride, MOST_IN_A_READ), room.entries()), room.bytes());
        Fetched fetched = reader.pollInOrder(knownUpTo, count, room.bytes());
        List<Delivery> deliveries = hold(fetched);
        EntryId first = fetched.firstId();
        if (first != null) {
            recent.forgetIfReadAgain(first);
        }
        if (deliveries.isEmpty()) {
            if (fetched.goesBackTo(knownUpTo)) {
                forget();
            }
            return list();
        }
        knownUpTo = fetched.lastId();
        mustList = !fetched.skipped().isEmpty();
        List<Delivery> ready = queues.add(deliveries);
        parking.wakeWithin(PARKING_INTERVAL);
        boolean readFurther = ready.size() < room.entries() && deliveries.size() == count;
        stride = readFurther ? Math.min(2 * stride, MOST_IN_A_READ) : Math.max(stride / 2, 1);
        return ready;
    }

    /** Puts a page of pending entries in their queues. None may start before it is claimed. */
    private List<Delivery> list() {
        List<GroupReader.Pending> page = reader.pendingAfter(knownUpTo, GroupStore.SCRIPT_PAGE);
        for (GroupReader.Pending pending : page) {
            String key = pending.key();
            if (key == null) {
                lastWaitingLetter = pending.id();
            } else {
                queues.add(pending.id(), key);
            }
            knownUpTo = pending.id();
        }
        mustList = !page.isEmpty();
        monitor.succeeded();
        return List.of();
    }

    private long warnIfHeldUp() {
        queues.obstacle()
                .ifPresent(id -> log.warn("So many messages of " + label()
                        + " wait behind earlier ones of their keys that it has no memory to read on, and other keys wait too."
                        + " The most are behind entry " + id
                        + ". Mend what fails, or acknowledge that entry to give it up."));
        return WARNING_INTERVAL;
    }
}
