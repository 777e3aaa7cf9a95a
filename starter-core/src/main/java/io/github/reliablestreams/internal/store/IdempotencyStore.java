package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A group's idempotency keys. They hold across partitions, so they live in the slot of the stream's own name, and a
 * reservation names its entry's partition.
 */
public record IdempotencyStore(Redis redis, Keys keys, String group, Duration ttl) {

    public static final int AT_ONCE = 500;

    /** How long to wait for a holder that can't be asked about. */
    private static final long UNKNOWN_WAIT_MILLIS = 1000;

    /** Returns the name by which an entry holds a key: its id, and after that what its stream key adds to the name. */
    public String holder(String streamKey, String id) {
        return id.concat(keys.suffixOf(streamKey));
    }

    /** Takes a {@link #holder} for each key, and describes those that may not run. */
    public Map<IdempotencyKey, Refusal> reserve(Map<IdempotencyKey, String> holders) {
        List<IdempotencyKey> all = List.copyOf(holders.keySet());
        Map<IdempotencyKey, String> taken = new HashMap<>();
        Connection connection = redis.shared(keys.stream());
        List<byte[]> inUse = BracedKeys.inUse(
                connection, keys, all.stream().map(this::plainName).toList());
        for (Reply refusal : Script.RESERVE
                .run(connection, withOwnKeys(inUse), group, holders.values())
                .items()) {
            taken.put(all.get((int) refusal.number(0) - 1), refusal.text(1));
        }
        Map<String, Long> waits = releaseAbandoned(taken.entrySet().stream()
                .filter(key -> !key.getValue().isEmpty())
                .map(key -> new Reservation(name(key.getKey()), key.getValue()))
                .toList());
        Map<IdempotencyKey, Refusal> refusals = new HashMap<>();
        taken.forEach((key, holder) -> refusals.put(key, new Refusal(waits.getOrDefault(holder, -1L), holder)));
        return refusals;
    }

    /** Marks keys as done, and releases others from their holders, ahead of an acknowledgement. */
    public void finish(List<IdempotencyKey> done, Map<IdempotencyKey, String> released) {
        finish(
                done.stream().map(this::name).toList(),
                released.entrySet().stream()
                        .map(key -> new Reservation(name(key.getKey()), key.getValue()))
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

    /** Ends a reservation, unless another entry has taken its key since. */
    public void release(Reservation reservation) {
        finish(List.of(), List.of(reservation));
    }

    private List<Reservation> sample() {
        List<Reply> fields = redis.call("HRANDFIELD", keys.reservations(group), AT_ONCE, "WITHVALUES")
                .items();
        return IntStream.range(0, fields.size() / 2)
                .mapToObj(i -> new Reservation(
                        fields.get(2 * i).bytes(), fields.get(2 * i + 1).text()))
                .toList();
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
        finish(
                List.of(),
                reservations.stream()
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

    private void finish(List<byte[]> done, List<Reservation> released) {
        if (done.isEmpty() && released.isEmpty()) {
            return;
        }
        List<byte[]> all = withOwnKeys(done);
        released.forEach(reservation -> all.add(reservation.key()));
        List<String> holders = released.stream().map(Reservation::holder).toList();
        redis.run(Script.FINISH, all, group, ttl.toMillis(), done.size(), holders);
    }

    private List<byte[]> withOwnKeys(List<byte[]> idempotencyKeys) {
        List<byte[]> all = new ArrayList<>(List.of(keys.stream(), keys.reservations(group)));
        all.addAll(idempotencyKeys);
        return all;
    }

    private byte[] name(IdempotencyKey key) {
        return keys.escaped(plainName(key));
    }

    private byte[] plainName(IdempotencyKey key) {
        return keys.handled(group, key.type(), key.value());
    }

    /** Why an entry may not run: it is a duplicate, or has to wait for the entry that holds its key. */
    public record Refusal(long waitMillis, String holder) {

        public boolean isDuplicate() {
            return waitMillis < 0;
        }
    }

    /** An idempotency key's name in Redis, and the entry that holds it. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    public record Reservation(byte[] key, String holder) {

        public String id() {
            return holder.split(":", 2)[0];
        }

        String suffix() {
            return holder.substring(id().length());
        }
    }
}
