package io.github.reliablestreams.internal.store;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** A group's idempotency keys. They hold across partitions, so a reservation names its entry's partition. */
public final class IdempotencyStore {

    public static final int AT_ONCE = 500;

    /** How long to wait for a holder that can't be asked about. */
    private static final long UNKNOWN_WAIT_MILLIS = 1000;

    private final Redis redis;
    private final Keys keys;
    private final String group;
    private final KeyShards shards;
    private final EarlierKeys earlier;

    public IdempotencyStore(Redis redis, String stream, int partitions, String group, Duration ttl) {
        this.redis = redis;
        this.keys = redis.keysOf(stream);
        this.group = group;
        boolean spread = keys.spreadsIdempotencyKeys(partitions);
        this.shards = KeyShards.of(redis, keys, group, spread, ttl);
        this.earlier = new EarlierKeys(redis, keys, group, spread, ttl);
    }

    /** Returns the name by which an entry holds a key: its id, and after that what its stream key adds to the name. */
    public String holder(String streamKey, String id) {
        return id.concat(keys.suffixOf(streamKey));
    }

    /** Takes a {@link #holder} for each key, and describes those that may not run. */
    public Map<IdempotencyKey, Refusal> reserve(Map<IdempotencyKey, String> holders) {
        Map<StoredKey, Map.Entry<IdempotencyKey, String>> claims = new HashMap<>(2 * holders.size());
        holders.entrySet().forEach(claim -> claims.put(keys.handled(group, claim.getKey()), claim));
        List<StoredKey> all = List.copyOf(claims.keySet());
        Function<StoredKey, String> claimant =
                key -> requireNonNull(claims.get(key)).getValue();

        Supplier<Map<StoredKey, Reservation>> takenEarlier = earlier.lookUp(all);
        Map<StoredKey, Reservation> taken = shards.reserve(all, claimant);
        List<Reservation> needless = new ArrayList<>();
        takenEarlier.get().forEach((key, old) -> {
            if (old.holder().equals(claimant.apply(key))) {
                needless.add(old);
            } else {
                taken.compute(key, (same, current) -> current != null && current.isDone() ? current : old);
                needless.add(shards.reservation(key, claimant.apply(key)));
            }
        });
        release(needless);

        Map<String, Long> waits = releaseAbandoned(
                taken.values().stream().filter(other -> !other.isDone()).toList());
        Map<IdempotencyKey, Refusal> refusals = new HashMap<>();
        taken.forEach((key, other) -> refusals.put(
                requireNonNull(claims.get(key)).getKey(),
                new Refusal(waits.getOrDefault(other.holder(), -1L), other.holder())));
        return refusals;
    }

    /** Marks keys as done, and releases others from their holders, ahead of an acknowledgement. */
    public void finish(List<IdempotencyKey> done, Map<IdempotencyKey, String> released) {
        if (!done.isEmpty()) {
            earlier.noteNewKeys();
            shards.finish(done.stream().map(key -> keys.handled(group, key)).toList());
        }
        release(released.entrySet().stream()
                .map(key -> shards.reservation(keys.handled(group, key.getKey()), key.getValue()))
                .toList());
    }

    /** Removes some of the reservations that outlived their entry, and tells whether there are any reservations. */
    public boolean tidy() {
        List<Reservation> sample = sample();
        releaseAbandoned(sample);
        return !sample.isEmpty();
    }

    /** Returns some of the reservations of one stream key's entries. */
    public List<Reservation> sampleOf(String streamKey) {
        return sample().stream()
                .filter(reservation -> streamKey.equals(keys.name() + reservation.suffix()))
                .toList();
    }

    /** Ends reservations, except those whose key another entry has taken since. */
    public void release(List<Reservation> reservations) {
        Map<ByteBuffer, List<Reservation>> byHash =
                reservations.stream().collect(Collectors.groupingBy(one -> ByteBuffer.wrap(one.hash())));
        for (List<Reservation> together : byHash.values()) {
            List<?> fields = together.stream()
                    .map(one -> List.of(one.field(), one.holder()))
                    .toList();
            redis.run(Script.RELEASE_KEYS, List.of(together.get(0).hash()), fields);
        }
    }

    private List<Reservation> sample() {
        List<byte[]> reservationHashes = shards.reservationHashes();
        int fromEach = AT_ONCE / shards.all().size();
        List<Connection.Call<Reply>> calls = reservationHashes.stream()
                .map(hash -> redis.shared(hash)
                        .send(new Request("HRANDFIELD", hash, fromEach, "WITHVALUES"), Reply.output()))
                .toList();
        List<Reservation> sample = new ArrayList<>();
        for (int hash = 0; hash < calls.size(); hash++) {
            Reply fields = calls.get(hash).await();
            for (int i = 0; i < fields.items().size(); i += 2) {
                sample.add(new Reservation(
                        reservationHashes.get(hash), fields.get(i).bytes(), fields.text(i + 1)));
            }
        }
        return sample;
    }

    /** Releases the reservations whose entry is no longer pending, and returns how long to wait for each holder. */
    private Map<String, Long> releaseAbandoned(List<Reservation> reservations) {
        Map<String, Long> waits = new HashMap<>();
        reservations.stream()
                .collect(Collectors.groupingBy(Reservation::suffix))
                .forEach((suffix, own) -> {
                    List<Long> found = waitsFor(redis.keysOf(keys.name() + suffix), own);
                    for (int i = 0; i < own.size(); i++) {
                        waits.put(own.get(i).holder(), found.get(i));
                    }
                });
        release(reservations.stream()
                .filter(reservation -> Objects.equals(waits.get(reservation.holder()), 0L))
                .toList());
        return waits;
    }

    private List<Long> waitsFor(Keys partition, List<Reservation> reservations) {
        List<String> ids = reservations.stream().map(Reservation::id).toList();
        try {
            return redis.run(Script.AWAIT_HOLDERS, List.of(partition.stream(), partition.due(group)), group, ids)
                    .map(Reply::number);
        } catch (RedisFailure failure) {
            if (!failure.isPassing()) {
                throw failure;
            }
            // One partition that is away must not hold up the others' keys.
            return Collections.nCopies(
                    reservations.size(), failure.kind() == RedisFailure.Kind.NO_GROUP ? 0 : UNKNOWN_WAIT_MILLIS);
        }
    }

    /** Why an entry may not run: it is a duplicate, or has to wait for the entry that holds its key. */
    public record Refusal(long waitMillis, String holder) {

        public boolean isDuplicate() {
            return waitMillis < 0;
        }
    }
}
