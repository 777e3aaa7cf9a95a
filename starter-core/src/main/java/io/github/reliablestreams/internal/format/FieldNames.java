package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.redis.Fields;
import java.util.Arrays;

/** The fields of a stream's entries that are not headers. */
final class FieldNames {

    final byte[] payload;
    final byte[] type;

    FieldNames(StreamSettings settings) {
        this.payload = settings.payloadField().getBytes(UTF_8);
        this.type = settings.typeField().getBytes(UTF_8);
    }

    boolean isAlwaysFlat() {
        return payload.length == 0;
    }

    boolean isReserved(byte[] name) {
        return Arrays.equals(name, payload)
                || Arrays.equals(name, type)
                || Arrays.equals(name, Fields.KEY)
                || Arrays.equals(name, Fields.IDEMPOTENCY_KEY);
    }
}
