package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.client.ServerInfo;
import io.github.reliablestreams.internal.store.Keys.IdempotencyKind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** Estimates what takes up one server's memory. A server may refuse to say, and then the methods throw. */
public record MemoryUse(Redis redis, Connection connection) {

    /** Redis measures this many of a stream's blocks, each of about 4 KB or one entry, and extrapolates to the rest. */
    private static final int BLOCKS_MEASURED = 20_000;

    private static final int KEYS_SAMPLED = 200;

    /** Redis leaves this out when it measures a key. */
    private static final int BYTES_OF_AN_EXPIRY = 40;

    /** Measures the server that has {@code key}. */
    public MemoryUse(Redis redis, String key) {
        this(redis, redis.shared(redis.keysOf(key).stream()));
    }

    /** Returns all that the server uses, or 0 if it doesn't say. */
    public long total() {
        Map<String, String> memory = ServerInfo.section(connection, "memory");
        return Long.parseLong(memory.getOrDefault("used_memory", "0"));
    }

    /** Returns the bytes of a stream key, which are none if it is on another server. */
    public long entries(String key) {
        return ifHere(redis.keysOf(key).stream());
    }

    /** Returns the bytes of a stream key's delayed messages. */
    public long delayed(String key) {
        Keys keys = redis.keysOf(key);
        return ifHere(keys.delayedEntries()) + ifHere(keys.delayedDueTimes()) + ifHere(keys.scheduleIds());
    }

    /** Estimates the idempotency keys of all streams with this key prefix from a random sample of the server's keys. */
    public IdempotencyKeys idempotencyKeys() {
        List<Connection.Call<Reply>> sample = Stream.generate(
                        () -> connection.send(new Request("RANDOMKEY"), Reply.output()))
                .limit(KEYS_SAMPLED)
                .toList();
        long keys = connection.call(new Request("DBSIZE")).number();
        String prefix = redis.keyPrefix();
        List<Measuring> measuring = new ArrayList<>();
        for (Connection.Call<Reply> call : sample) {
            Reply name = call.await();
            String text = name.isNil() ? "" : name.text();
            IdempotencyKind kind =
                    text.startsWith(prefix) ? Keys.idempotencyKind(text.substring(prefix.length())) : null;
            if (kind != null) {
                measuring.add(new Measuring(kind, measure(connection, name.bytes())));
            }
        }
        Map<IdempotencyKind, Long> sampled = new EnumMap<>(IdempotencyKind.class);
        measuring.forEach(key -> sampled.merge(key.kind(), key.bytes().getAsLong() + BYTES_OF_AN_EXPIRY, Long::sum));
        return new IdempotencyKeys(
                sampled.getOrDefault(IdempotencyKind.LISTENERS, 0L) * keys / KEYS_SAMPLED,
                sampled.getOrDefault(IdempotencyKind.SENDERS, 0L) * keys / KEYS_SAMPLED);
    }

    static long ofKey(Connection connection, byte[] key) {
        return measure(connection, key).getAsLong();
    }

    /** Asks for a key's bytes. The result awaits the answer. */
    private static LongSupplier measure(Connection connection, byte[] key) {
        Connection.Call<Reply> call =
                connection.send(new Request("MEMORY", "USAGE", key, "SAMPLES", BLOCKS_MEASURED), Reply.output());
        return () -> {
            Reply bytes = call.await();
            return bytes.isNil() ? 0 : bytes.number();
        };
    }

    private long ifHere(byte[] key) {
        return redis.primaryOf(key).equals(connection.node()) ? ofKey(connection, key) : 0;
    }

    /** The bytes of each kind of idempotency key. */
    public record IdempotencyKeys(long ofListeners, long ofSenders) {}

    private record Measuring(IdempotencyKind kind, LongSupplier bytes) {}
}
