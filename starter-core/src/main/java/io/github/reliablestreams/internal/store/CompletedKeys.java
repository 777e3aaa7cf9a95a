package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** An operator's view of the idempotency keys that Redis remembers for a stream. Forgetting is as durable as a send. */
public record CompletedKeys(Layout layout) {

    /** Tells whether a listener's key has succeeded, wherever it was put. */
    public boolean findHandled(String group, IdempotencyKey key, boolean forget) {
        Keys keys = layout.keys();
        StoredKey wanted = keys.handled(group, key);
        boolean found = findPlain(keys, wanted, forget).isPresent();
        found |= findInShards(group, false, wanted, forget);
        if (layout.spreadsKeys()
                || layout.redis().call("EXISTS", keys.spreadNote(group)).number() == 1) {
            found |= findInShards(group, true, wanted, forget);
        }
        return found;
    }

    /** Returns the unfinished entry that has reserved a listener's key, as {@link IdempotencyStore#holder} names it. */
    public Optional<String> findHolder(String group, IdempotencyKey key) {
        Redis redis = layout.redis();
        StoredKey wanted = layout.keys().handled(group, key);
        KeyShards shards = layout.shardsOf(group);
        return textOf(redis.call("HGET", shards.of(wanted).reservations(), wanted.digest()))
                .or(() -> textOf(redis.call("HGET", layout.keys().plainReservations(group), wanted.name())));
    }

    /** Returns the id or the ticket of the first message with a sender's key, from the first partition that has one. */
    public Optional<String> findSent(IdempotencyKey key, boolean forget) {
        Optional<String> first = Optional.empty();
        for (KeyView partition : layout.partitions()) {
            Keys keys = partition.keys();
            StoredKey wanted = keys.sent(key);
            Optional<String> plain = findPlain(keys, wanted, forget);
            Optional<String> inTable = find(new KeyTable(keys.sentIndex(), Duration.ZERO, 1), wanted, forget);
            first = first.or(() -> inTable).or(() -> plain);
        }
        return first;
    }

    private boolean findInShards(String group, boolean spread, StoredKey wanted, boolean forget) {
        KeyShards shards = KeyShards.of(layout.redis(), layout.keys(), group, spread, Duration.ZERO);
        return find(shards.of(wanted).done(), wanted, forget).isPresent();
    }

    private Optional<String> find(KeyTable table, StoredKey wanted, boolean forget) {
        Redis redis = layout.redis();
        return textOf(
                forget
                        ? redis.durably(table.index(), writer -> table.find(writer, wanted, true))
                        : table.find(redis.shared(table.index()), wanted, false));
    }

    /** Forgetting the key in the table of the same slot, which comes next, makes this deletion durable too. */
    private Optional<String> findPlain(Keys keys, StoredKey wanted, boolean forget) {
        Connection connection = layout.redis().shared(keys.stream());
        List<byte[]> name = PlainKeys.of(connection, keys, List.of(wanted));
        Reply value = connection.call(new Request("GET", name));
        if (forget) {
            connection.call(new Request("DEL", name));
        }
        return textOf(value);
    }

    private static Optional<String> textOf(Reply value) {
        return value.isNil() ? Optional.empty() : Optional.of(value.text());
    }
}
