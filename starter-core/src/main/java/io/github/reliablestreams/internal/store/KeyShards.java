package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Where a group's idempotency keys are. They hold across partitions, so a key's digest chooses its shard, and not its
 * entry's partition. A partitioned stream has shards all over a Cluster. Any other has one, in the stream's own slot.
 *
 * @param reservationHashes the Redis key of each shard's reservations, and that of format 1
 */
record KeyShards(Redis redis, List<Shard> all, List<byte[]> reservationHashes) {

    /** A script with this many keys holds the server for about a millisecond. */
    private static final int MOST_IN_A_SCRIPT = 250;

    static KeyShards of(Redis redis, Keys stream, String group, boolean spread, Duration ttl) {
        List<Keys> slots = spread ? stream.spreadOverSlots() : List.of(stream);
        List<Shard> shards = slots.stream()
                .map(keys ->
                        new Shard(keys.reservations(group), new KeyTable(keys.handledIndex(group), ttl, slots.size())))
                .toList();
        Stream<byte[]> hashes =
                Stream.concat(shards.stream().map(Shard::reservations), Stream.of(stream.plainReservations(group)));
        return new KeyShards(redis, shards, hashes.toList());
    }

    Shard of(StoredKey key) {
        return all.get(key.shardAmong(all.size()));
    }

    Reservation reservation(StoredKey key, String holder) {
        return new Reservation(of(key).reservations(), key.digest(), holder);
    }

    /** Reserves keys for their claimants, and returns those that are done or that another entry holds. */
    Map<StoredKey, Reservation> reserve(List<StoredKey> keys, Function<StoredKey, String> claimant) {
        Map<StoredKey, Reservation> taken = new HashMap<>();
        for (Answer answer :
                run(Script.RESERVE, keys, (part, request) -> part.forEach(key -> request.add(claimant.apply(key))))) {
            for (Reply refusal : answer.reply().items()) {
                StoredKey key = answer.keys().get((int) refusal.number(0) - 1);
                taken.put(key, reservation(key, refusal.text(1)));
            }
        }
        return taken;
    }

    /** Marks keys as done, and ends their reservations. */
    void finish(List<StoredKey> keys) {
        run(Script.FINISH, keys, (part, request) -> {});
    }

    /** Returns those of some keys that are done. */
    List<StoredKey> doneAmong(List<StoredKey> keys) {
        List<StoredKey> done = new ArrayList<>();
        run(Script.FIND_KEYS, keys, (part, request) -> {})
                .forEach(answer -> forEachFound(answer.keys(), answer.reply(), (key, value) -> done.add(key)));
        return done;
    }

    /** Passes on each key whose value, at the same position, is not nil. */
    static void forEachFound(List<StoredKey> keys, Reply values, BiConsumer<StoredKey, Reply> action) {
        for (int i = 0; i < keys.size(); i++) {
            if (!values.get(i).isNil()) {
                action.accept(keys.get(i), values.get(i));
            }
        }
    }

    /** Runs a script on the shards of some keys, all at once. */
    private List<Answer> run(Script script, List<StoredKey> keys, BiConsumer<List<StoredKey>, Request> arguments) {
        List<Supplier<Answer>> calls = new ArrayList<>();
        for (List<StoredKey> part : partsOf(keys)) {
            Shard shard = of(part.get(0));
            Connection connection = redis.shared(shard.reservations());
            List<byte[]> ownKeys = List.of(shard.reservations());
            Supplier<Reply> reply =
                    shard.done().start(script, connection, part, ownKeys, request -> arguments.accept(part, request));
            calls.add(() -> new Answer(part, reply.get()));
        }
        return calls.stream().map(Supplier::get).toList();
    }

    private List<List<StoredKey>> partsOf(List<StoredKey> keys) {
        List<List<StoredKey>> parts = new ArrayList<>();
        Map<Integer, List<StoredKey>> latest = new HashMap<>();
        for (StoredKey key : keys) {
            int shard = key.shardAmong(all.size());
            List<StoredKey> part = latest.get(shard);
            if (part == null || part.size() == MOST_IN_A_SCRIPT) {
                part = new ArrayList<>();
                parts.add(part);
                latest.put(shard, part);
            }
            part.add(key);
        }
        return parts;
    }

    /** The Redis key of the reservations in one slot, and the completed keys there. */
    @SuppressWarnings("ArrayRecordComponent") // Each shard is one object.
    record Shard(byte[] reservations, KeyTable done) {}

    /** A script's reply, and the keys that it is about. */
    private record Answer(List<StoredKey> keys, Reply reply) {}
}
