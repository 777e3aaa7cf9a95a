package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import java.util.List;
import java.util.function.Consumer;

/** One stream's delayed messages, which wait in its Cluster slot. */
public final class DelayStore {

    private final Redis redis;
    private final List<byte[]> keys;

    private volatile boolean inUse;

    public DelayStore(Redis redis, Keys keys) {
        this.redis = redis;
        this.keys = List.of(keys.stream(), keys.delayedDueTimes(), keys.delayedEntries());
    }

    /** Appends all of a key's delayed messages, due or not, in the order of their due times. For the test kit. */
    public static void releaseAll(Redis redis, String key) {
        DelayStore store = new DelayStore(redis, new Keys(key));
        do {
            store.release(request -> request.add("all"));
        } while (store.isInUse());
    }

    /** Appends some of the messages that are due. On a stream that has no delayed messages, this is one command. */
    public Left releaseDue() {
        boolean any = inUse
                || redis.shared(keys.get(0))
                                .call(new Request("EXISTS").add(keys.get(1)))
                                .number()
                        == 1;
        return any ? release(request -> {}) : new Left(-1, 0, 0);
    }

    private Left release(Consumer<Request> arguments) {
        Reply reply = Script.RELEASE_DELAYED.run(redis.shared(keys.get(0)), keys, arguments);
        Left left = new Left(
                reply.get(0).number(), reply.get(1).number(), reply.get(2).number());
        inUse = left.count() > 0;
        return left;
    }

    /** Tells whether there were delayed messages when this instance last looked, or it has sent one since. */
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
