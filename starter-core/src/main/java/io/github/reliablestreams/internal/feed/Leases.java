package io.github.reliablestreams.internal.feed;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.task.Loop;
import java.util.List;

/** Renews the lease on every entry that a feed holds, so that no other consumer takes it for abandoned. */
final class Leases {

    private final GroupFeed feed;
    private final long interval;
    private final Loop loop;

    Leases(GroupFeed feed) {
        this.feed = feed;
        this.interval = feed.subscription.settings().lease().toNanos() / 5;
        this.loop = feed.context.tasks().loop("Renewing leases for " + feed.label(), this::renew);
    }

    /** Called when entries have been fetched. Renewing then goes on until none is held. */
    void keepRenewing() {
        loop.wakeWithin(interval);
    }

    private long renew() {
        long now = feed.clock.monotonicTime();
        List<Delivery> all = feed.held();
        // Most entries are settled long before they need renewing.
        List<Delivery> aging = all.stream()
                .filter(delivery -> now - delivery.receivedAt() >= interval / 10 && !delivery.isDeleted())
                .toList();
        for (int from = 0; from < aging.size(); from += GroupStore.PAGE) {
            renew(aging.subList(from, Math.min(from + GroupStore.PAGE, aging.size())));
        }
        return all.isEmpty() ? Loop.IDLE : interval;
    }

    private void renew(List<Delivery> page) {
        long askedAt = feed.clock.monotonicTime();
        List<GroupStore.Ownership> found =
                feed.store.renew(page.stream().map(Delivery::id).toList());
        for (int i = 0; i < page.size(); i++) {
            if (found.get(i) == GroupStore.Ownership.OWNER) {
                page.get(i).noteRenewal(askedAt);
            } else if (found.get(i) == GroupStore.Ownership.DELETED
                    && page.get(i).noteDeleted()) {
                feed.report.lost(feed.key(), page.get(i).id());
            }
        }
    }
}
