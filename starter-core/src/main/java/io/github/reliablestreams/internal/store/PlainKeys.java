package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Finds the idempotency keys of format 1, each of which was a Redis key of its own. They count until they expire. */
final class PlainKeys {

    private PlainKeys() {}

    /**
     * Returns the Redis key to look at for each idempotency key. A name that some servers refuse is tried first, and
     * unless it exists, a Redis key that never does takes its place.
     */
    static List<byte[]> of(Connection connection, Keys keys, List<StoredKey> wanted) {
        List<byte[]> names = new ArrayList<>(wanted.size());
        wanted.forEach(key -> names.add(key.name()));
        if (names.stream().anyMatch(keys::mayBeRefused)) {
            List<byte[]> doubtful = names.stream().filter(keys::mayBeRefused).toList();
            List<Reply> stored = tryToRead(connection, keys, doubtful);
            for (int i = 0, next = 0; i < names.size(); i++) {
                if (keys.mayBeRefused(names.get(i)) && stored.get(next++).isNil()) {
                    names.set(i, keys.absent());
                }
            }
        }
        return names;
    }

    /**
     * A server that refuses a name, or puts it in another slot, can't have stored it. With a key of the stream's slot in
     * the same command, such a server refuses, where it would otherwise redirect.
     */
    private static List<Reply> tryToRead(Connection connection, Keys keys, List<byte[]> names) {
        try {
            return connection.call(new Request("MGET", names, keys.absent())).items();
        } catch (RedisFailure failure) {
            if (failure.isAcrossSlots()
                    || (failure.kind() == RedisFailure.Kind.REFUSED
                            && names.stream().anyMatch(Keys::isTooLong))) {
                return Collections.nCopies(names.size(), new Reply(null));
            }
            throw failure;
        }
    }
}
