package io.github.reliablestreams.internal.redis;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A dead letter on its way to the dead-letter stream. */
public final class DeadLetter {

    private final Fields original;
    private final Map<String, String> details;

    private @Nullable String storedId;

    public DeadLetter(Fields original, Map<String, String> details) {
        this.original = original;
        this.details = details;
    }

    /** Returns the id that an earlier, perhaps unconfirmed, write gave it. */
    @Nullable
    String storedId() {
        return storedId;
    }

    void storedAs(@Nullable String id) {
        storedId = id;
    }

    /** The details come last, so an original field of the same name stays, and can be told from them. */
    Request addTo(Request request) {
        original.addTo(request);
        details.forEach((name, value) -> request.add(name).add(value));
        return request;
    }
}
