package io.github.reliablestreams.internal.consumer;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.redis.GroupStore;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * The entries that an ordered feed has acknowledged last. A failover can undo one's acknowledgement while that of its
 * successor reaches the new primary, and the earlier message would then run again as the last of its key.
 */
final class RecentAcknowledgements {

    private static final int MOST_IN_A_LISTENER = 20_000;

    private final GroupStore store;
    private final int most;
    private final Queue<String> ids = new ArrayDeque<>();

    RecentAcknowledgements(GroupStore store, int partitions) {
        this.store = store;
        this.most = MOST_IN_A_LISTENER / partitions;
    }

    synchronized void add(List<Delivery> released) {
        for (Delivery delivery : released) {
            if (delivery.isAcknowledged() && ids.add(delivery.id()) && ids.size() > most) {
                ids.remove();
            }
        }
    }

    synchronized void clear() {
        ids.clear();
    }

    void writeAgain() {
        List<String> all;
        synchronized (this) {
            all = List.copyOf(ids);
        }
        for (int from = 0; from < all.size(); from += GroupStore.PAGE) {
            store.acknowledge(all.subList(from, Math.min(from + GroupStore.PAGE, all.size())));
        }
    }
}
