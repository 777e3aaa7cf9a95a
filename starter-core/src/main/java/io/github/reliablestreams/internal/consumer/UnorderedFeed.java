package io.github.reliablestreams.internal.consumer;

import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.delivery.Delivery;
import java.util.List;

/** Shares a group's entries with its other instances: new ones, parked ones that are due, or a suspect. */
final class UnorderedFeed extends GroupFeed {

    private static final long LONGEST_BLOCK_MILLIS = 1000;

    /** Each read that blocks keeps the listener's room, so partitions wait on their bells instead. */
    private final boolean mayBlock;

    /** An entry's lease counts from when the read was sent, so a read may block for only a small part of one. */
    private final long idleBlockMillis;

    /** While a handler runs, its retry may fall due, and a blocked read would hold that up. */
    private final long busyBlockMillis;

    /** Entries that wait long for their turn are handed back, so reading on would park the whole backlog. */
    private final boolean rateLimited;

    private boolean claimedLast;

    UnorderedFeed(Parts parts, String key) {
        super(parts, key);
        ListenerSettings settings = parts.subscription().settings();
        this.mayBlock = parts.subscription().partitions() == 1;
        this.rateLimited = settings.rateLimit() != null;
        this.idleBlockMillis = Math.min(settings.lease().toMillis() / 5, LONGEST_BLOCK_MILLIS);
        this.busyBlockMillis = Math.min(Math.max(settings.retry().initialDelay().toMillis() / 2, 50), idleBlockMillis);
    }

    @Override
    public List<Delivery> fetch() throws InterruptedException {
        if (isPaused(PAUSE_CHECK_MILLIS)) {
            return rest(PAUSE_CHECK_MILLIS);
        }
        return switch (isolation.next(clock.hasSuspects())) {
            case WAIT -> List.of();
            case CLAIM_SUSPECT -> fetcher.alone(hold(reader::claimSuspect).deliveries());
            case NONE -> awaitEntries() ? fetcher.withRoom(this::claimOrRead) : List.of();
        };
    }

    private boolean awaitEntries() throws InterruptedException {
        long untilDue = clock.millisUntilDue();
        if (untilDue == 0 || mayRead()) {
            return true;
        }
        bell.await(Math.min(untilDue, LONGEST_BLOCK_MILLIS));
        return false;
    }

    private List<Delivery> claimOrRead(int count, long bytes) {
        if (isPaused(PAUSE_CHECK_MILLIS)) {
            return List.of();
        }
        long untilDue = clock.millisUntilDue();
        // Parked and new entries take turns, so that neither starves the other.
        claimedLast = !mayRead() || (untilDue == 0 && (rateLimited || !claimedLast));
        if (claimedLast) {
            clock.reset();
            return hold(() -> reader.claimDue(count, bytes)).deliveries();
        }
        long block = Math.min(untilDue, parts.holdings().size() == 0 ? idleBlockMillis : busyBlockMillis);
        return hold(() -> mayBlock ? reader.read(count, bytes, block) : reader.poll(count, bytes))
                .deliveries();
    }

    private boolean mayRead() {
        return mayBlock || bell.isRinging();
    }
}
