package io.github.reliablestreams.internal.order;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.feed.FeedContext;
import io.github.reliablestreams.internal.store.OwnerStore;
import io.github.reliablestreams.internal.task.Loop;
import java.time.Duration;
import java.util.Set;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The partitions that this instance of an ordered listener reads. While Redis can't be asked, they stay the same. */
public final class Assignment {

    private static final Log log = LogFactory.getLog(Assignment.class);

    /** Short, as this is also how an instance learns that another has come or gone. */
    private static final long LONGEST_INTERVAL = MILLISECONDS.toNanos(400);

    private final FeedContext context;
    private final Subscription subscription;
    private final OwnerStore store;
    private final Runnable onChange;
    private final Loop loop;

    private volatile Set<Integer> partitions = Set.of();

    public Assignment(FeedContext context, OwnerStore store, Runnable onChange) {
        this.context = context;
        this.subscription = context.subscription();
        this.store = store;
        this.onChange = onChange;
        this.loop = context.tasks().loop("Sharing out the partitions for " + subscription.label(), this::renew);
    }

    public void start() {
        loop.wake();
    }

    public boolean includes(int partition) {
        return partitions.contains(partition);
    }

    /** Passes the partitions on without waiting for the handlers that still run. */
    public void leave() {
        loop.stop().join();
        store.leave();
    }

    private long renew() {
        context.partitionRecord().ensure();
        Duration lease = subscription.settings().lease();
        // An instance that can run nothing leaves its partitions to the others until it can.
        boolean allStuck =
                context.gate().stuckWorkers() >= subscription.settings().concurrency();
        Set<Integer> assigned = store.renew(allStuck ? Duration.ZERO : lease);
        if (!assigned.equals(partitions)) {
            log.info("This instance of " + subscription.label() + " now reads partitions " + assigned + " of "
                    + subscription.partitions());
            partitions = assigned;
            onChange.run();
        }
        return Math.min(lease.toNanos() / 5, LONGEST_INTERVAL);
    }
}
