package io.github.reliablestreams.internal.order;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.store.GroupStore;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * The entries that an ordered feed has acknowledged last. A failover can undo one's acknowledgement while that of its
 * successor reaches the new primary, and the earlier message would then run again as the last of its key.
 */
final class RecentAcknowledgements {

    private static final int MOST_IN_A_LISTENER = 20_000;
    private static final long KEPT = SECONDS.toNanos(10);

    private final GroupStore store;
    private final Clock clock;
    private final int most;
    private final Deque<Acknowledged> recent = new ArrayDeque<>();

    RecentAcknowledgements(GroupStore store, int partitions, Clock clock) {
        this.clock = clock;
        this.store = store;
        this.most = MOST_IN_A_LISTENER / partitions;
    }

    /** Leaves out dead letters, since Redis may have forgotten the letter too. */
    synchronized void add(List<Delivery> acknowledged) {
        long now = clock.monotonicTime();
        for (Delivery delivery : acknowledged) {
            if (delivery.outcome().kind() != Outcome.Kind.DEAD_LETTER) {
                recent.add(new Acknowledged(delivery.id(), now));
            }
        }
        while (recent.size() > most) {
            recent.remove();
        }
    }

    /** Called only while Redis is in reach, so that they outlast an outage. */
    synchronized void expire() {
        long cutoff = clock.monotonicTime() - KEPT;
        while (!recent.isEmpty() && recent.element().at() - cutoff < 0) {
            recent.remove();
        }
    }

    /** Takes the start of a read. If the group was moved back, the entries are meant to run again. */
    synchronized void forgetIfReadAgain(EntryId first) {
        if (!recent.isEmpty() && !first.isAfter(EntryId.parse(recent.getLast().id()))) {
            recent.clear();
        }
    }

    synchronized boolean isEmpty() {
        return recent.isEmpty();
    }

    synchronized void clear() {
        recent.clear();
    }

    void writeAgain() {
        List<String> ids;
        synchronized (this) {
            ids = recent.stream().map(Acknowledged::id).toList();
        }
        for (int from = 0; from < ids.size(); from += GroupStore.PAGE) {
            store.acknowledge(ids.subList(from, Math.min(from + GroupStore.PAGE, ids.size())));
        }
    }

    private record Acknowledged(String id, long at) {}
}
