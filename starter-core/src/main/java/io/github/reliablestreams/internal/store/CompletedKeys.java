package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import java.util.List;
import java.util.Optional;

/** An operator's view of the idempotency keys that Redis remembers for a stream. Forgetting is as durable as a send. */
public record CompletedKeys(Layout layout) {

    /** Returns the name by which Redis and the inbox know a listener's key. */
    public byte[] nameOf(String group, IdempotencyKey key) {
        return layout.keys().handled(group, key.type(), key.value());
    }

    /** Tells whether a listener's key has succeeded. */
    public boolean findHandled(String group, IdempotencyKey key, boolean forget) {
        return find(layout.keys(), nameOf(group, key), forget).isPresent();
    }

    /** Returns the id or the ticket of the first message with a sender's key, from the first partition that has one. */
    public Optional<String> findSent(IdempotencyKey key, boolean forget) {
        Optional<String> first = Optional.empty();
        for (KeyView partition : layout.partitions()) {
            Keys keys = partition.keys();
            Optional<String> id = find(keys, keys.sent(key.type(), key.value()), forget);
            first = first.or(() -> id);
        }
        return first;
    }

    private Optional<String> find(Keys keys, byte[] name, boolean forget) {
        Redis redis = layout.redis();
        return forget
                ? redis.durably(keys.stream(), writer -> find(writer, keys, name, true))
                : find(redis.shared(keys.stream()), keys, name, false);
    }

    private static Optional<String> find(Connection connection, Keys keys, byte[] name, boolean forget) {
        byte[] inUse = BracedKeys.inUse(connection, keys, List.of(name)).get(0);
        Reply value = connection.call(new Request("GET", inUse));
        if (forget) {
            connection.call(new Request("DEL", inUse, keys.escaped(name)));
        }
        return value.isNil() ? Optional.empty() : Optional.of(value.text());
    }
}
