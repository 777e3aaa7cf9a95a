package io.github.reliablestreams.internal.format;

import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.internal.config.StreamSettings;
import java.util.List;
import tools.jackson.databind.ObjectMapper;

/** Makes the reader and the writer for a stream's entries. */
public final class Formats {

    private final Codecs codecs;
    private final PayloadTypes types;

    /** Takes the application's mapper, and its codecs in the order in which they are asked. */
    public Formats(ObjectMapper application, List<PayloadCodec> codecs) {
        this.types = new PayloadTypes(PayloadMapper.from(application));
        this.codecs = new Codecs(codecs, types);
    }

    public EntryWriter writer(String stream, StreamSettings settings) {
        return new EntryWriter(stream, settings, codecs, types);
    }

    public EntryReader reader(StreamSettings settings) {
        return new EntryReader(settings, codecs, types);
    }
}
