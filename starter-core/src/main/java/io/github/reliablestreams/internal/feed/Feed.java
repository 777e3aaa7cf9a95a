package io.github.reliablestreams.internal.feed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.DeliveryReport;
import io.github.reliablestreams.internal.delivery.ListenerContext;
import io.github.reliablestreams.internal.delivery.Origin;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.gate.Gate;
import io.github.reliablestreams.internal.gate.Gate.Room;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.send.DelayTimer;
import io.github.reliablestreams.internal.store.Fetched;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.store.Lookout;
import io.github.reliablestreams.internal.store.Lookout.Signs;
import io.github.reliablestreams.internal.store.WatchingReader;
import io.github.reliablestreams.internal.task.Loop;
import io.github.reliablestreams.internal.task.Tasks;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * A listener's supply of entries from one Redis key. It fetches only what the gate has room for, and has a thread only
 * while there is something to fetch. A subclass says how to fetch, and where outcomes go.
 */
public abstract class Feed implements Origin {

    private static final Log log = LogFactory.getLog(Feed.class);

    /** The size of a read once the server has refused one that could have given this consumer too many entries. */
    private static final int SMALL_READ = 100;

    /** Redis serves no one else while it copies a read's entries. */
    private static final long USUAL_BYTES_IN_A_READ = 2 << 20;

    private static final long PAUSE_AT_PENDING_LIMIT = MILLISECONDS.toNanos(200);

    protected final ListenerContext context;
    protected final GroupStore store;
    protected final Subscription subscription;
    protected final Gate gate;
    protected final DeliveryReport report;
    protected final Clock clock;
    protected final TaskMonitor monitor;
    protected final Lookout lookout;

    private final Loop loop;
    private final DelayTimer delayTimer;
    private final Set<Delivery> held = new HashSet<>();
    private final CompletableFuture<Boolean> triedToJoin = new CompletableFuture<>();

    private long usualEntryBytes = 1;
    private int mostInARead = Integer.MAX_VALUE;
    private boolean waitsForRoom;

    protected Feed(ListenerContext context, Gate gate, String key) {
        Tasks tasks = context.tasks();
        this.context = context;
        this.store = context.groupOn(key);
        this.subscription = context.subscription();
        this.gate = gate;
        this.report = context.report();
        this.clock = tasks.scheduler();
        this.monitor = tasks.monitor("Reading for " + label());
        this.loop = tasks.loop(monitor, this::step);
        this.lookout = new Lookout(store, tasks, label(), this::noteSigns);
        this.delayTimer = new DelayTimer(key, store.delayed(), tasks, report.lostWhileDelayed(), () -> {});
    }

    /** Makes sure that entries from now on will reach this feed. It is called before each fetch. */
    protected abstract void join();

    /** Fetches at most once, and returns the nanoseconds until it should be called again. */
    protected abstract long fetch();

    /** Forgets what a failure has put in doubt. Redis may have served entries that never arrived. */
    protected void doubt() {
        reader().stopWaiting();
    }

    protected abstract WatchingReader reader();

    /** Starts fetching. The result completes once the feed has joined its stream, or has failed to. */
    public CompletableFuture<?> start() {
        lookout.start();
        loop.wake();
        return triedToJoin;
    }

    /** Ends the fetch in progress, and fetches no more. The result completes when nothing more can be admitted. */
    public CompletableFuture<?> stopFetching() {
        CompletableFuture<?> stopped = loop.stop();
        lookout.stop();
        delayTimer.close();
        reader().close();
        return stopped;
    }

    /** Hands back the entries that Redis served to a fetch which was cut short. */
    public void handBackUnseen() {}

    /** Leaves the group, once the outcomes are written. */
    public void leave() {}

    /** Has the feed look for something to fetch. */
    public final void wake() {
        loop.wake();
    }

    @Override
    public final String key() {
        return store.key();
    }

    @Override
    public boolean isShared() {
        return false;
    }

    @Override
    public void release(List<Delivery> deliveries, boolean acknowledged) {
        List<Delivery> released = new ArrayList<>(deliveries.size());
        synchronized (held) {
            for (Delivery delivery : deliveries) {
                if (held.remove(delivery)) {
                    released.add(delivery);
                }
            }
        }
        gate.release(released);
    }

    /** Returns the feed's name for log lines. */
    protected final String label() {
        return subscription.label(key());
    }

    /** Returns every delivery that waits, runs, or has an outcome that is not yet in Redis. */
    protected final List<Delivery> held() {
        synchronized (held) {
            return new ArrayList<>(held);
        }
    }

    protected final boolean holdsAny() {
        synchronized (held) {
            return !held.isEmpty();
        }
    }

    protected final void wakeWithin(long nanos) {
        loop.wakeWithin(nanos);
    }

    /** Acts on what the lookout has found. It must not block. */
    protected void noteSigns(Signs signs) {
        if (signs.delayed()) {
            delayTimer.wake();
        }
        if (reader().isOverdue()) {
            wake();
        }
    }

    /** Fetches if the gate has room, and admits what the fetch returns. Otherwise the gate wakes the feed later. */
    protected final long withRoom(Function<Room, List<Delivery>> fetch) {
        Room room = gate.reserve(loop);
        if (room == null) {
            waitsForRoom = true;
            return Loop.IDLE;
        }
        List<Delivery> ready = List.of();
        try {
            ready = fetch.apply(new Room(fitting(room.entries(), room.bytes()), room.bytes()));
            return 0;
        } finally {
            gate.admit(ready, room);
        }
    }

    /** Lowers a number of entries to what is likely to fit in so many bytes, and to the whole batches of a brief read. */
    protected final int fitting(int count, long bytes) {
        int batch = subscription.batchSize();
        long brief = Math.max(USUAL_BYTES_IN_A_READ / usualEntryBytes / batch, 1) * batch;
        long inMemory = bytes * 3 / 4 / usualEntryBytes;
        return (int) Math.max(Math.min(Math.min(count, mostInARead), Math.min(brief, inMemory)), 1);
    }

    /** Holds the entries that Redis has given, until they are released. */
    protected List<Delivery> hold(Fetched fetched) {
        long now = clock.monotonicTime();
        List<Delivery> deliveries = new ArrayList<>(fetched.entries().size());
        long total = 0;
        long largest = 1;
        for (Entry entry : fetched.entries()) {
            deliveries.add(new Delivery(entry, this, subscription.route(entry.fields()), fetched.requestedAt(), now));
            total += entry.fields().size();
            largest = Math.max(largest, entry.fields().size());
        }
        if (!deliveries.isEmpty()) {
            usualEntryBytes = fetched.skipped().isEmpty() ? total / deliveries.size() + 1 : largest;
            gate.hold(deliveries);
            synchronized (held) {
                held.addAll(deliveries);
            }
        }
        return deliveries;
    }

    private long step() {
        waitsForRoom = false;
        try {
            join();
            triedToJoin.complete(true);
            return fetch();
        } catch (RuntimeException | Error failure) {
            triedToJoin.complete(false);
            doubt();
            if (failure instanceof RedisFailure refusal && refusal.isOverPendingLimit()) {
                return slowDownAtPendingLimit();
            }
            throw failure;
        } finally {
            if (!waitsForRoom) {
                gate.withdraw(loop);
            }
        }
    }

    private long slowDownAtPendingLimit() {
        if (mostInARead != SMALL_READ) {
            mostInARead = SMALL_READ;
            log.info("Redis limits how many entries " + label() + " may hold. It now reads " + SMALL_READ
                    + " at a time, and waits whenever it is at the limit");
        }
        return PAUSE_AT_PENDING_LIMIT;
    }
}
