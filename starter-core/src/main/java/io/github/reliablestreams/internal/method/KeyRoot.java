package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.StreamMessage;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one evaluation of an idempotency key sees of a message. It notes whether the key read the entry's id. */
final class KeyRoot {

    static final List<String> PROPERTIES =
            List.of("payload", "headers", "key", "type", "idempotencyKey", "id", "stream");

    private final StreamMessage<?> message;
    private boolean idWasRead;

    KeyRoot(StreamMessage<?> message) {
        this.message = message;
    }

    public Object payload() {
        return message.payload();
    }

    public Map<String, String> headers() {
        return message.headers();
    }

    public @Nullable String key() {
        return message.key();
    }

    public @Nullable String type() {
        return message.type();
    }

    public @Nullable String idempotencyKey() {
        return message.idempotencyKey();
    }

    public String id() {
        idWasRead = true;
        return message.id();
    }

    public String stream() {
        return message.stream();
    }

    boolean idWasRead() {
        return idWasRead;
    }
}
