package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.Fields;
import java.util.Arrays;

/** The fields of a stream's entries that are not headers. */
final class FieldNames {

    final String payloadField;
    final String typeField;
    final byte[] payload;
    final byte[] type;

    FieldNames(StreamSettings settings) {
        this.payloadField = settings.payloadField();
        this.typeField = settings.typeField();
        this.payload = payloadField.getBytes(UTF_8);
        this.type = typeField.getBytes(UTF_8);
    }

    boolean isAlwaysFlat() {
        return payload.length == 0;
    }

    boolean hasOwnTypeField() {
        return !typeField.equals("_type");
    }

    boolean isReserved(byte[] name) {
        return Arrays.equals(name, payload)
                || Arrays.equals(name, type)
                || Arrays.equals(name, Fields.KEY)
                || Arrays.equals(name, Fields.IDEMPOTENCY_KEY);
    }
}
