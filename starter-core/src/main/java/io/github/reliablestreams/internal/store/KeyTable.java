package io.github.reliablestreams.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * A table of completed idempotency keys, which {@code key-table.lua} reads and writes. A script has to be told every
 * Redis key that it may touch, so this class remembers the table's levels and names the buckets.
 */
final class KeyTable {

    /** The script has the same number. */
    static final int MOST_LEVELS = 4;

    /** Its 8,192 buckets take a burst of some 400,000 keys. The script has the same number. */
    private static final int FIRST_LEVEL = 13;

    private static final String OTHER_LEVELS = "levels ";

    private final byte[] index;
    private final String bucketPrefix;
    private final long ttlSeconds;

    private volatile List<Integer> levels;

    /**
     * Takes the Redis key of the table's index, and the time for which it keeps new keys.
     *
     * @param siblings how many tables share the traffic, this one included. Each of them then starts smaller.
     */
    KeyTable(byte[] index, Duration ttl, int siblings) {
        this.index = index;
        this.bucketPrefix = new String(index, UTF_8) + ":";
        this.ttlSeconds = ttl.toSeconds() + (ttl.toNanosPart() > 0 ? 1 : 0);
        this.levels = List.of(FIRST_LEVEL - (int) (Math.log(siblings) / Math.log(2)));
    }

    /** Sends a script that follows {@code key-table.lua}, with its own Redis keys and arguments. The result awaits its reply. */
    Supplier<Reply> start(
            Script script,
            Connection connection,
            List<StoredKey> keys,
            List<byte[]> ownKeys,
            Consumer<Request> ownArguments) {
        if (keys.isEmpty()) {
            return script.start(
                    connection,
                    ownKeys,
                    ownArguments.andThen(request -> request.add("").add("")));
        }
        List<Integer> known = levels;
        long time = connection.serverMicros() / 1_000_000;
        Supplier<Reply> call = script.start(connection, withBuckets(ownKeys, known, keys), request -> {
            ownArguments.accept(request);
            request.add(known.stream()
                            .map(String::valueOf)
                            .collect(Collectors.joining(" ", time + " " + ttlSeconds + " ", "")))
                    .add(digestsOf(keys));
        });
        return () -> {
            Reply reply = call.get();
            return learnsLevelsFrom(reply)
                    ? start(script, connection, keys, ownKeys, ownArguments).get()
                    : reply;
        };
    }

    byte[] index() {
        return index;
    }

    /** Returns a sender's id, empty text for a listener's key, or nil if the table doesn't have the key. */
    Reply find(Connection connection, StoredKey key, boolean forget) {
        List<byte[]> scratch = List.of((bucketPrefix + "scratch").getBytes(UTF_8));
        return start(Script.FIND_KEYS, connection, List.of(key), scratch, request -> request.addEach(forget))
                .get()
                .get(0);
    }

    private boolean learnsLevelsFrom(Reply reply) {
        if (!(reply.value() instanceof byte[]) || !reply.text().startsWith(OTHER_LEVELS)) {
            return false;
        }
        levels = Arrays.stream(reply.text().substring(OTHER_LEVELS.length()).split(" "))
                .map(Integer::valueOf)
                .toList();
        return true;
    }

    private List<byte[]> withBuckets(List<byte[]> ownKeys, List<Integer> known, List<StoredKey> keys) {
        List<byte[]> all = new ArrayList<>(ownKeys.size() + known.size() * keys.size() + 1);
        all.addAll(ownKeys);
        for (int level : known) {
            keys.forEach(key -> all.add((bucketPrefix + key.bucketIn(level)).getBytes(UTF_8)));
        }
        all.add(index);
        return all;
    }

    private static byte[] digestsOf(List<StoredKey> keys) {
        ByteBuffer digests = ByteBuffer.allocate(keys.size() * StoredKey.DIGEST_SIZE);
        keys.forEach(key -> digests.put(key.digest()));
        return digests.array();
    }
}
