package io.github.reliablestreams.internal.consumer;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.DeliveryReport;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.store.GroupStore;
import java.util.List;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Renews the lease on every entry that this consumer holds, so that no other takes it for abandoned. */
final class Leases {

    private static final Log log = LogFactory.getLog(Leases.class);

    private final GroupStore store;
    private final Holdings holdings;
    private final DeliveryReport report;
    private final long intervalNanos;
    private final TaskMonitor monitor;

    private long renewedAt = System.nanoTime();

    Leases(Parts parts, GroupStore store) {
        this.store = store;
        this.holdings = parts.holdings();
        this.report = parts.report();
        this.intervalNanos = parts.subscription().settings().lease().toNanos() / 5;
        this.monitor = parts.watch(log, "Renewing leases", store.key());
    }

    /** Called often, so that after an outage the leases are renewed before any reclaimer acts. */
    void renewIfDue() {
        long now = System.nanoTime();
        if (now - renewedAt < intervalNanos) {
            return;
        }
        // Most entries are settled long before they need renewing.
        List<Delivery> aging = holdings.from(store.key()).stream()
                .filter(delivery -> now - delivery.fetchedAt() >= intervalNanos / 10 && !delivery.isDeleted())
                .toList();
        try {
            for (int from = 0; from < aging.size(); from += GroupStore.PAGE) {
                renew(aging.subList(from, Math.min(from + GroupStore.PAGE, aging.size())));
            }
            renewedAt = now;
            monitor.succeeded();
        } catch (RedisFailure failure) {
            if (!Thread.currentThread().isInterrupted()) {
                monitor.failed(failure, now);
            }
        }
    }

    private void renew(List<Delivery> page) {
        List<GroupStore.Ownership> found =
                store.renew(page.stream().map(Delivery::id).toList());
        for (int i = 0; i < page.size(); i++) {
            if (found.get(i) == GroupStore.Ownership.DELETED && page.get(i).markDeleted()) {
                report.lost(store.key(), page.get(i).id());
            }
        }
    }
}
