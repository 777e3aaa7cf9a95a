package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Reply;
import java.util.List;

/** One stream's delayed messages, which wait in its Cluster slot. */
public final class DelayStore {

    private static final long END_OF_TIME = DueSet.TO_TRANSFER - 1;

    private final Redis redis;
    private final Keys keys;
    private final List<byte[]> scriptKeys;

    private volatile boolean inUse;

    public DelayStore(Redis redis, Keys keys) {
        this.redis = redis;
        this.keys = keys;
        this.scriptKeys = keys.delayedAnd();
    }

    /** Appends some of the messages that are due. On a stream that has no delayed messages, this is one command. */
    public Left releaseDue() {
        if (!inUse && redis.call("EXISTS", scriptKeys.get(1), scriptKeys.get(3)).number() == 0) {
            return new Left(-1, 0, 0, false);
        }
        Reply reply = release(0);
        inUse = reply.number(1) > 0;
        return new Left(reply.number(0), reply.number(1), reply.number(2), reply.number(3) == 1);
    }

    /** Appends some of the due messages that belong to other partitions. It may wait for replicas. */
    public Transferred transferDue() {
        Transfer.Done done = new Transfer(redis, keys).run(0);
        long lost = done.lost();
        for (Keys partition : done.partitions()) {
            lost += new DelayStore(redis, partition).release(0).number(2);
        }
        return new Transferred(!done.equals(Transfer.Done.NOTHING), lost);
    }

    /** Appends all messages as if they were due, for tests. A stream's partitions have to be taken in their order. */
    public void releaseAll() {
        if (!DueSet.ofMessagesToTransfer(redis, keys).after(-1, 1).isEmpty()) {
            Transfer transfer = new Transfer(redis, keys);
            Transfer.Done done;
            do {
                done = transfer.run(END_OF_TIME);
            } while (!done.equals(Transfer.Done.NOTHING));
        }
        long nextDueInMillis;
        do {
            nextDueInMillis = release(END_OF_TIME).number(0);
        } while (nextDueInMillis == 0);
    }

    /** Removes a message as durably as a send, and tells whether it was still waiting. */
    public boolean cancel(String ticket) {
        Reply found = redis.durably(keys.stream(), writer -> Script.CANCEL.run(writer, scriptKeys, ticket));
        return found.number() == 1;
    }

    private Reply release(long leastTime) {
        return redis.run(Script.RELEASE_DELAYED, scriptKeys, leastTime);
    }

    /** Tells whether there were delayed messages when this instance last looked, or it has sent one since. */
    public boolean isInUse() {
        return inUse;
    }

    /** The keys that {@code delayed.lua} takes. */
    List<byte[]> scriptKeys() {
        return scriptKeys;
    }

    void noteUse() {
        inUse = true;
    }

    /**
     * The messages that still wait.
     *
     * @param dueInMillis when the next one is due, or -1 if there is none
     * @param lost how many were due, but had been deleted by another client
     * @param needsTransfer whether some are due that only {@link #transferDue} appends
     */
    public record Left(long dueInMillis, long count, long lost, boolean needsTransfer) {}

    /**
     * What a transfer has done.
     *
     * @param any false if it found no work, as happens while another instance is doing it
     * @param lost how many messages had been deleted by another client
     */
    public record Transferred(boolean any, long lost) {}
}
