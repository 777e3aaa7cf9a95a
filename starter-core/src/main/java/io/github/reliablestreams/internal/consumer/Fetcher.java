package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.DeliveryReport;
import io.github.reliablestreams.internal.redis.Entry;
import io.github.reliablestreams.internal.redis.Fetched;
import io.github.reliablestreams.internal.redis.GroupReader;
import io.github.reliablestreams.internal.redis.Schedule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Decides what a listener fetches next, and how much: new entries, parked ones that are due, or a suspect. */
final class Fetcher {

    private static final long LONGEST_WAIT_MILLIS = 1000;
    private static final long LONGEST_WAIT = MILLISECONDS.toNanos(LONGEST_WAIT_MILLIS);
    private static final long MOST_BYTES_IN_A_READ = 8 << 20;

    private final GroupReader reader;
    private final Membership membership;
    private final WorkQueue queue;
    private final Holdings holdings;
    private final DueClock clock;
    private final Isolation isolation;
    private final DeliveryReport report;

    /** An entry's lease counts from when the read was sent, so a read may block for only a small part of one. */
    private final long idleBlockMillis;

    /** While a handler runs, its retry may fall due, and a blocked read would hold that up. */
    private final long busyBlockMillis;

    /** Entries that wait long for their turn are handed back, so reading on would park the whole backlog. */
    private final boolean rateLimited;

    private long expectedEntryBytes = 1;
    private boolean claimedLast;

    Fetcher(
            ListenerSettings settings,
            GroupReader reader,
            Membership membership,
            WorkQueue queue,
            Holdings holdings,
            DueClock clock,
            DeliveryReport report) {
        this.reader = reader;
        this.membership = membership;
        this.queue = queue;
        this.holdings = holdings;
        this.clock = clock;
        this.isolation = new Isolation(clock, holdings);
        this.report = report;
        this.rateLimited = settings.rateLimit() != null;
        this.idleBlockMillis = Math.min(settings.lease().toMillis() / 5, LONGEST_WAIT_MILLIS);
        this.busyBlockMillis = Math.min(Math.max(settings.retry().initialDelay().toMillis() / 2, 50), idleBlockMillis);
    }

    /** Waits for room and then for entries, a second or so in all. Returns nothing if it didn't get to ask Redis. */
    Optional<List<Delivery>> fetch() throws InterruptedException {
        Isolation.Step step = isolation.next(LONGEST_WAIT);
        if (step == Isolation.Step.CLAIM_SUSPECT) {
            return Optional.of(hold(reader::claimSuspect));
        }
        long bytes = step == Isolation.Step.WAIT ? 0 : Math.min(holdings.awaitRoom(LONGEST_WAIT), MOST_BYTES_IN_A_READ);
        int room = bytes == 0 ? 0 : queue.awaitRoom(LONGEST_WAIT);
        if (room == 0) {
            return Optional.empty();
        }
        int count = (int) Math.max(Math.min(room, bytes * 3 / 4 / expectedEntryBytes), 1);
        long untilDue = clock.millisUntilDue();
        // Parked and new entries take turns, so that neither starves the other.
        claimedLast = untilDue == 0 && (rateLimited || !claimedLast);
        if (claimedLast) {
            clock.reset();
            return Optional.of(hold(() -> reader.claimDue(count, bytes)));
        }
        long block = Math.min(untilDue, holdings.size() == 0 ? idleBlockMillis : busyBlockMillis);
        return Optional.of(hold(() -> reader.read(count, bytes, block)));
    }

    /** Ends a fetch in progress, from any thread. */
    void interrupt() {
        reader.close();
        holdings.close();
    }

    /** Lets other listeners run their suspects. Called once this one's handlers have ended. */
    void release() {
        isolation.leave();
    }

    private List<Delivery> hold(Supplier<Fetched> call) {
        // The reply's arrival says nothing of when its leases began: this JVM may have been frozen in between.
        long fetchedAt = System.nanoTime();
        Fetched fetched = call.get();

        List<Delivery> deliveries = new ArrayList<>(fetched.entries().size());
        long total = 0;
        long largest = 1;
        for (Entry entry : fetched.entries()) {
            deliveries.add(new Delivery(entry, fetchedAt));
            total += entry.fields().size();
            largest = Math.max(largest, entry.fields().size());
        }
        holdings.add(deliveries);
        if (!deliveries.isEmpty()) {
            expectedEntryBytes = fetched.skipped().isEmpty() ? total / deliveries.size() + 1 : largest;
        }
        if (!fetched.skipped().isEmpty()) {
            membership.suspectUnseenEntries();
        }
        fetched.lost().forEach(report::lost);
        Schedule schedule = fetched.schedule();
        if (schedule != null) {
            clock.update(schedule);
        }
        return deliveries;
    }
}
