package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.github.reliablestreams.internal.delivery.DeadLetterWriter;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Result;
import io.github.reliablestreams.internal.delivery.Settler;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.redis.Bell;
import io.github.reliablestreams.internal.redis.DeadLetterStore;
import io.github.reliablestreams.internal.redis.Fetched;
import io.github.reliablestreams.internal.redis.GroupReader;
import io.github.reliablestreams.internal.redis.GroupStore;
import io.github.reliablestreams.internal.redis.Schedule;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** A feed that reads as one consumer of a group, and so keeps leases, reclaims, and writes results. */
abstract sealed class GroupFeed implements Feed permits UnorderedFeed, OrderedFeed {

    static final long PAUSE_CHECK_MILLIS = 500;

    private static final Log log = LogFactory.getLog(GroupFeed.class);

    final Parts parts;
    final GroupStore store;
    final GroupReader reader;
    final Bell bell;
    final Fetcher fetcher;
    final Isolation isolation;
    final DueClock clock;
    final Membership membership;

    private final String key;
    private final DeadLetterWriter deadLetters;
    private final Settler settler;

    private volatile boolean paused;
    private long pauseCheckedAt = System.nanoTime() - MINUTES.toNanos(1);

    GroupFeed(Parts parts, String key) {
        this.parts = parts;
        this.key = key;
        this.store = parts.store(key);
        this.reader = store.reader();
        this.bell = reader.bell();
        this.fetcher = new Fetcher(parts, this);
        this.isolation = new Isolation(parts.queue(), parts.holdings());
        this.clock = new DueClock(bell::wake);
        this.membership = new Membership(parts, store, clock);
        String deadLetterKey = parts.subscription().deadLetterStream();
        this.deadLetters = new DeadLetterWriter(
                store,
                new DeadLetterStore(parts.redis(), parts.subscription().stream()),
                () -> parts.sender().makeRoomFor(deadLetterKey),
                parts.report(),
                parts.writers(),
                parts.watch(log, "Writing dead letters to " + Text.quote(deadLetterKey), key),
                parts.watch(log, "Acknowledging the entries of dead letters", key));
        this.settler = new Settler(
                parts.subscription(),
                new Settler.Stores(store, parts.idempotency(), deadLetters),
                parts.report(),
                parts.writers(),
                parts.outages(),
                this::release,
                clock::dueIn);
    }

    @Override
    public void start(Upkeep upkeep) {
        upkeep.repeat(new Leases(parts, store)::renewIfDue, Upkeep.TICK);
        upkeep.repeat(new Reclaimer(parts, store, membership, clock, deadLetters)::run, Reclaimer.INTERVAL);
    }

    @Override
    public void join() {
        membership.ensure();
    }

    @Override
    public void doubt() {
        membership.doubtEverything();
        isolation.leaveUnlessSuspectRuns();
        bell.reset();
    }

    @Override
    public void interrupt() {
        reader.close();
    }

    @Override
    public void handBackUnseen() {
        if (membership.hasJoined()) {
            membership.handBackUnseen(0);
        }
    }

    @Override
    public void leave() {
        deadLetters.stop();
        membership.leave();
    }

    @Override
    public void close() {
        isolation.leave();
    }

    @Override
    public String key() {
        return key;
    }

    @Override
    public boolean mayStart() {
        return !paused;
    }

    @Override
    public void settle(Delivery delivery, Result result, long nanos) {
        settler.settle(delivery, result, nanos);
    }

    @Override
    public void release(List<Delivery> deliveries) {
        parts.holdings().remove(deliveries);
    }

    /** Tells whether the group is paused, asking Redis if the last answer is older than this. */
    boolean isPaused(long oldestMillis) {
        long now = System.nanoTime();
        if (now - pauseCheckedAt >= MILLISECONDS.toNanos(oldestMillis)) {
            paused = store.isPaused();
            pauseCheckedAt = now;
        }
        return paused;
    }

    /** Waits a moment while there is nothing that this feed may fetch. */
    List<Delivery> rest(long millis) throws InterruptedException {
        isolation.leaveUnlessSuspectRuns();
        bell.reset();
        bell.await(millis);
        return List.of();
    }

    /** Holds what a call gives, and acts on what else its reply says. */
    Fetcher.Haul hold(Supplier<Fetched> call) {
        Fetcher.Haul haul = fetcher.hold(call);
        Fetched fetched = haul.fetched();
        if (!fetched.skipped().isEmpty()) {
            membership.suspectUnseenEntries();
        }
        fetched.lost().forEach(id -> parts.report().lost(key, id));
        Schedule schedule = fetched.schedule();
        if (schedule != null) {
            clock.update(schedule);
        }
        return haul;
    }
}
