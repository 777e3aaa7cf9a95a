package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Finds the Redis keys of idempotency keys that contain a closing brace, or are very long. Those are written {@linkplain Keys#escaped
 * escaped}, but one that is stored under its plain name counts until it expires.
 */
final class BracedKeys {

    private BracedKeys() {}

    /** Returns the Redis key to look at for each plain name. It asks Redis only if a name needs escaping. */
    static List<byte[]> inUse(Connection connection, Keys keys, List<byte[]> names) {
        if (names.stream().noneMatch(keys::needsEscaping)) {
            return names;
        }
        List<Reply> stored = read(connection, keys, names);
        List<byte[]> inUse = new ArrayList<>(names.size());
        for (int i = 0; i < names.size(); i++) {
            inUse.add(stored.get(i).isNil() ? keys.escaped(names.get(i)) : names.get(i));
        }
        return inUse;
    }

    /**
     * A server that refuses a plain name, or puts it in another slot, can't have stored it. With a key of the stream's slot in the same
     * command, such a server refuses, where it would otherwise redirect.
     */
    private static List<Reply> read(Connection connection, Keys keys, List<byte[]> names) {
        try {
            return connection.call(new Request("MGET", names, keys.scratch())).items();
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
