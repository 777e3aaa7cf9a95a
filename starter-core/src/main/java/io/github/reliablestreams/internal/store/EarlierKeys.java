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
 * its partitions. Two commands in the stream's own slot find the former, and tell whether there are any of the latter.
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
        List<byte[]> names = wanted.stream().map(StoredKey::name).toList();
        byte[] reservations = keys.reservations(group);
        byte[] signOfOtherShards = spread ? keys.handledIndex(group) : keys.spreadNote(group);
        // Reservations come first, since a key that loses its reservation in between is then done.
        Connection.Call<Reply> reserved = connection.send(new Request("HMGET", reservations, names), Reply.output());
        Connection.Call<Reply> done = connection.send(
                new Request("MGET", PlainKeys.of(connection, keys, wanted), signOfOtherShards), Reply.output());
        return () -> {
            Map<StoredKey, Reservation> taken = new HashMap<>();
            KeyShards.forEachFound(
                    wanted,
                    reserved.await(),
                    (key, holder) -> taken.put(key, new Reservation(reservations, key.name(), holder.text())));
            Reply values = done.await();
            KeyShards.forEachFound(wanted, values, (key, value) -> taken.put(key, Reservation.DONE));
            if (!values.get(wanted.size()).isNil()) {
                otherShards.get().doneAmong(wanted).forEach(key -> taken.put(key, Reservation.DONE));
            }
            return taken;
        };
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
}
