package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/**
 * The idempotency keys that a group has stored elsewhere than it does now: in format 1, or before the stream got or lost
 * its partitions. Usually one command in the stream's own slot shows that there are none.
 */
final class EarlierKeys {

    private final Redis redis;
    private final Keys keys;
    private final String group;
    private final boolean spread;
    private final Duration ttl;
    private final Supplier<KeyShards> otherShards;

    private volatile long nextNoteAt;

    /** Takes whether the group's keys are now spread over slots. */
    EarlierKeys(Redis redis, Keys keys, String group, boolean spread, Duration ttl) {
        this.redis = redis;
        this.keys = keys;
        this.group = group;
        this.spread = spread;
        this.ttl = ttl;
        this.otherShards = SingletonSupplier.of(() -> KeyShards.of(redis, keys, group, !spread, ttl));
        this.nextNoteAt = redis.scheduler().monotonicTime();
    }

    /** Asks which of some keys are reserved or done. The result awaits the answer. */
    Supplier<Map<StoredKey, Reservation>> lookUp(List<StoredKey> wanted) {
        Connection connection = redis.shared(keys.stream());
        List<byte[]> plain = PlainKeys.of(connection, keys, wanted);
        Connection.Call<Reply> found = connection.send(
                new Request("EXISTS", plain, keys.plainReservations(group), signOfOtherShards()), Reply.output());
        return () -> found.await().number() == 0 ? Map.of() : read(connection, wanted, plain);
    }

    /** Makes sure that keys which are completed now will be found if the stream goes back to one partition. */
    void noteNewKeys() {
        long now = redis.scheduler().monotonicTime();
        if (spread && now - nextNoteAt >= 0) {
            Duration interval = Duration.ofSeconds(Math.min(ttl.toSeconds(), 10));
            long lifeMillis = ttl.plus(interval).plusSeconds(2).toMillis();
            redis.run(Script.NOTE_SPREAD, List.of(keys.stream(), keys.spreadNote(group)), group, lifeMillis);
            nextNoteAt = now + interval.toNanos();
        }
    }

    /** Reservations come first, since a key that loses its reservation in between is then done. */
    private Map<StoredKey, Reservation> read(Connection connection, List<StoredKey> wanted, List<byte[]> plain) {
        Map<StoredKey, Reservation> taken = new HashMap<>();
        byte[] hash = keys.plainReservations(group);
        Reply holders = connection.call(
                new Request("HMGET", hash, wanted.stream().map(StoredKey::name).toList()));
        KeyShards.forEachFound(
                wanted, holders, (key, holder) -> taken.put(key, new Reservation(hash, key.name(), holder.text())));

        Reply values = connection.call(new Request("MGET", plain, signOfOtherShards()));
        KeyShards.forEachFound(wanted, values, (key, value) -> taken.put(key, Reservation.DONE));
        if (!values.get(wanted.size()).isNil()) {
            otherShards.get().doneAmong(wanted).forEach(key -> taken.put(key, Reservation.DONE));
        }
        return taken;
    }

    private byte[] signOfOtherShards() {
        return spread ? keys.handledIndex(group) : keys.spreadNote(group);
    }
}
