package io.github.reliablestreams.internal.consumer;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Result;
import io.github.reliablestreams.internal.store.TailReader;
import java.util.List;

/** Gives this instance every new entry of a stream key. It has no group, so a result goes no further than the log. */
final class BroadcastFeed implements Feed {

    private static final long LONGEST_WAIT_MILLIS = 1000;

    private final Parts parts;
    private final String key;
    private final TailReader reader;
    private final Fetcher fetcher;

    /** While this is set, entries may have been read and not yet be held. */
    private volatile boolean polling;

    BroadcastFeed(Parts parts, String key) {
        this.parts = parts;
        this.key = key;
        this.reader = new TailReader(parts.redis(), key);
        this.fetcher = new Fetcher(parts, this);
    }

    @Override
    public void join() {
        reader.start(parts.partitionRecord()::ensure);
    }

    @Override
    public List<Delivery> fetch() throws InterruptedException {
        if (!reader.bell().isRinging()) {
            reader.bell().await(LONGEST_WAIT_MILLIS);
            return List.of();
        }
        polling = true;
        try {
            return fetcher.withRoom((count, bytes) ->
                    fetcher.hold(() -> reader.poll(count, bytes)).deliveries());
        } finally {
            polling = false;
        }
    }

    boolean isCaughtUp() {
        return reader.isAtEnd() && !polling && parts.holdings().from(key).isEmpty();
    }

    @Override
    public void doubt() {
        reader.bell().reset();
    }

    @Override
    public void interrupt() {
        reader.close();
    }

    @Override
    public String key() {
        return key;
    }

    @Override
    public boolean mayStart() {
        return true;
    }

    @Override
    public void settle(Delivery delivery, Result result, long nanos) {
        parts.report().conclude(delivery, result.withNoSecondChance(), nanos);
        release(List.of(delivery));
    }

    @Override
    public void release(List<Delivery> deliveries) {
        parts.holdings().remove(deliveries);
    }
}
