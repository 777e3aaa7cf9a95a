package io.github.reliablestreams.internal.redis;

import java.util.List;

/** One stream's delayed messages, which wait in its Cluster slot. */
public final class DelayStore {

    private final Redis redis;
    private final List<byte[]> keys;

    private volatile boolean inUse;

    DelayStore(Redis redis, Keys keys) {
        this.redis = redis;
        this.keys = List.of(keys.stream(), keys.delayedDueTimes(), keys.delayedEntries());
    }

    /** Appends some of those that are due. */
    public Left releaseDue() {
        Reply reply = Script.RELEASE_DELAYED.run(redis.shared(keys.get(0)), keys, request -> {});
        Left left = new Left(
                reply.get(0).number(), reply.get(1).number(), reply.get(2).number());
        inUse = left.count() > 0;
        return left;
    }

    /** Tells whether there were any when this instance last looked, or it has sent one since. */
    public boolean isInUse() {
        return inUse;
    }

    void noteUse() {
        inUse = true;
    }

    /**
     * The messages that still wait.
     *
     * @param dueInMillis when the next one is due, or -1 if there is none
     * @param lost how many were due, but had been deleted by another client
     */
    public record Left(long dueInMillis, long count, long lost) {}
}
