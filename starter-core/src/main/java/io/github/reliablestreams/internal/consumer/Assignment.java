package io.github.reliablestreams.internal.consumer;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.store.OwnerStore;
import io.github.reliablestreams.internal.store.PartitionRecord;
import java.time.Duration;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The partitions that this instance of an ordered listener reads. While Redis can't be asked, they stay the same. */
final class Assignment {

    private static final Log log = LogFactory.getLog(Assignment.class);

    /** Short, as this is also how an instance learns that another has come or gone. */
    private static final long LONGEST_INTERVAL_MILLIS = 400;

    private final Subscription subscription;
    private final Workers workers;
    private final PartitionRecord record;
    private final OwnerStore store;
    private final TaskMonitor monitor;

    private volatile Set<Integer> partitions = Set.of();
    private volatile boolean leaving;

    Assignment(Parts parts, Workers workers) {
        this.workers = workers;
        this.subscription = parts.subscription();
        this.record = parts.partitionRecord();
        this.store = new OwnerStore(
                parts.redis(),
                subscription.stream(),
                subscription.group(),
                parts.consumer(),
                subscription.partitions());
        this.monitor = parts.watch(log, "Sharing out the partitions", subscription.stream());
    }

    void start(Upkeep upkeep) {
        long interval = Math.min(subscription.settings().lease().toMillis() / 5, LONGEST_INTERVAL_MILLIS);
        upkeep.repeat(this::renew, Duration.ofMillis(interval));
    }

    boolean includes(int partition) {
        return partitions.contains(partition);
    }

    /** Passes the partitions on without waiting for the handlers that still run. */
    void leave() {
        leaving = true;
        synchronized (this) {
            store.leave();
        }
    }

    private synchronized void renew() {
        long startedAt = System.nanoTime();
        try {
            if (!leaving) {
                record.ensure();
                // An instance that can run nothing leaves its partitions to the others until it can.
                update(store.renew(
                        workers.areAllStuck()
                                ? Duration.ZERO
                                : subscription.settings().lease()));
                monitor.succeeded();
            }
        } catch (RedisFailure failure) {
            if (!leaving) {
                monitor.failed(failure, startedAt);
            }
        }
    }

    private void update(Set<Integer> assigned) {
        if (!assigned.equals(partitions)) {
            log.info("This instance of " + subscription.label() + " now reads partitions " + assigned + " of "
                    + subscription.partitions());
        }
        partitions = assigned;
    }
}
