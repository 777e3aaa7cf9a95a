package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Reply;
import java.util.List;

/** One stream's delayed messages, which wait in its Cluster slot. */
public final class DelayStore {

    private static final long END_OF_TIME = DueSet.TO_MOVE - 1;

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
            return new Left(-1, 0, 0);
        }
        Reply reply = release(0);
        inUse = reply.number(1) > 0;
        long lost = reply.number(2);
        // A move that failed would hide a loss, so after one the move is left to the next call.
        if (reply.number(3) == 1 && lost == 0) {
            Move.Done move = new Move(redis, keys).run(0);
            lost = move.lost();
            for (Keys partition : move.partitions()) {
                lost += new DelayStore(redis, partition).release(0).number(2);
            }
        }
        return new Left(reply.number(0), reply.number(1), lost);
    }

    /** Appends all messages as if they were due, for tests. A stream's partitions have to be taken in their order. */
    public void releaseAll() {
        if (!DueSet.ofMessagesToMove(redis, keys).after(-1, 1).isEmpty()) {
            Move move = new Move(redis, keys);
            Move.Done done;
            do {
                done = move.run(END_OF_TIME);
            } while (!done.equals(Move.Done.NOTHING));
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
     */
    public record Left(long dueInMillis, long count, long lost) {}
}
