package io.github.reliablestreams.internal.format;

import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.internal.config.StreamSettings;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Makes the reader and the writer for a stream's entries. */
public final class Formats {

    private final PayloadCodec codec;
    private final FlatFormat flat;

    /** Takes the application's mapper, and its codec if it replaces JSON. */
    public Formats(JsonMapper application, @Nullable PayloadCodec codec) {
        // However the application treats other JSON, a newer sender may add a property, and no entry picks a class.
        JsonMapper mapper = application
                .rebuild()
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .deactivateDefaultTyping()
                .build();
        this.codec = codec != null ? codec : new JsonPayloadCodec(mapper);
        this.flat = new FlatFormat(mapper);
    }

    public EntryWriter writer(String stream, StreamSettings settings) {
        return new EntryWriter(stream, settings, codec, flat);
    }

    public EntryReader reader(StreamSettings settings) {
        return new EntryReader(settings, codec, flat);
    }
}
