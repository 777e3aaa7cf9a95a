package io.github.reliablestreams.internal.feed;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.DeliveryReport;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.task.Loop;
import io.micrometer.core.instrument.Clock;
import java.util.List;
import java.util.function.Supplier;

/** Renews the lease on every entry that a feed holds, so that no other consumer takes it for abandoned. */
final class Leases {

    private final GroupStore store;
    private final Supplier<List<Delivery>> held;
    private final DeliveryReport report;
    private final Clock clock;
    private final long interval;
    private final Loop loop;

    Leases(FeedContext context, GroupStore store, Supplier<List<Delivery>> held) {
        this.store = store;
        this.held = held;
        this.report = context.report();
        this.clock = context.tasks().scheduler();
        this.interval = context.subscription().settings().lease().toNanos() / 5;
        this.loop = context.tasks()
                .loop("Renewing leases for " + context.subscription().label(store.key()), this::renew);
    }

    /** Called when entries have been fetched. Renewing then goes on until none is held. */
    void keepRenewing() {
        loop.wakeWithin(interval);
    }

    private long renew() {
        long now = clock.monotonicTime();
        List<Delivery> all = held.get();
        // Most entries are settled long before they need renewing.
        List<Delivery> aging = all.stream()
                .filter(delivery -> now - delivery.receivedAt() >= interval / 10
                        && !delivery.deletion().isDeleted())
                .toList();
        for (int from = 0; from < aging.size(); from += GroupStore.PAGE) {
            renew(aging.subList(from, Math.min(from + GroupStore.PAGE, aging.size())));
        }
        return all.isEmpty() ? Loop.IDLE : interval;
    }

    private void renew(List<Delivery> page) {
        long askedAt = clock.monotonicTime();
        List<GroupStore.Ownership> found =
                store.renew(page.stream().map(Delivery::id).toList());
        for (int i = 0; i < page.size(); i++) {
            if (found.get(i) == GroupStore.Ownership.OWNER) {
                page.get(i).noteRenewal(askedAt);
            } else if (found.get(i) == GroupStore.Ownership.DELETED
                    && page.get(i).deletion().noteDeleted()) {
                report.lost(store.key(), page.get(i).id());
            }
        }
    }
}
