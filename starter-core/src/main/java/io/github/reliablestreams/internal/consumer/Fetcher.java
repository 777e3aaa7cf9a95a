package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Origin;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.store.Fetched;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Fetches one feed's entries only when the listener has room for them, and only that many. */
final class Fetcher {

    static final long LONGEST_WAIT = MILLISECONDS.toNanos(500);

    private static final long MOST_BYTES_IN_A_READ = 8 << 20;

    private final Origin origin;
    private final WorkQueue queue;
    private final Holdings holdings;

    private long place;
    private long expectedEntryBytes = 1;

    Fetcher(Parts parts, Origin origin) {
        this.origin = origin;
        this.queue = parts.queue();
        this.holdings = parts.holdings();
        this.place = queue.lastPlace();
    }

    /** Waits for room and keeps it from other partitions during a fetch. What that returns must be dispatched. */
    List<Delivery> withRoom(Fetch fetch) throws InterruptedException {
        long bytes = Math.min(holdings.awaitRoom(LONGEST_WAIT), MOST_BYTES_IN_A_READ);
        int room = bytes == 0 ? 0 : queue.reserve(place, LONGEST_WAIT);
        if (room == 0) {
            return List.of();
        }
        place = queue.lastPlace();
        List<Delivery> ready = List.of();
        try {
            ready = fetch.upTo(fitting(room, bytes), bytes);
            return ready;
        } finally {
            queue.expect(ready.size() - room);
        }
    }

    /** Takes room for a suspect, which needs no wait as nothing else is running. */
    List<Delivery> alone(List<Delivery> suspect) {
        queue.expect(suspect.size());
        return suspect;
    }

    /** Lowers a number of entries to what is likely to fit in so many bytes. */
    int fitting(int count, long bytes) {
        return (int) Math.max(Math.min(count, bytes * 3 / 4 / expectedEntryBytes), 1);
    }

    /** Makes a call to Redis, and holds the entries that it gives. */
    Haul hold(Supplier<Fetched> call) {
        // The reply's arrival says nothing of when its leases began: this JVM may have been frozen in between.
        long fetchedAt = System.nanoTime();
        Fetched fetched = call.get();

        List<Delivery> deliveries = new ArrayList<>(fetched.entries().size());
        long total = 0;
        long largest = 1;
        for (Entry entry : fetched.entries()) {
            deliveries.add(new Delivery(entry, origin, fetchedAt));
            total += entry.fields().size();
            largest = Math.max(largest, entry.fields().size());
        }
        holdings.add(deliveries);
        if (!deliveries.isEmpty()) {
            expectedEntryBytes = fetched.skipped().isEmpty() ? total / deliveries.size() + 1 : largest;
        }
        return new Haul(fetched, deliveries);
    }

    interface Fetch {
        List<Delivery> upTo(int count, long bytes);
    }

    record Haul(Fetched fetched, List<Delivery> deliveries) {}
}
