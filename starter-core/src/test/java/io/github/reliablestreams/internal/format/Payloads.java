package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.Fields;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.data.redis.hash.ObjectHashMapper;
import tools.jackson.databind.json.JsonMapper;

/** Writes and reads the entries of one stream, without a server. */
record Payloads(Formats formats, String payloadField, String typeField) {

    static final Payloads DEFAULT = with(JsonMapper.builder());

    static Payloads with(JsonMapper.Builder application) {
        return new Payloads(new Formats(application.build(), List.of()), "payload", "_type");
    }

    Payloads alwaysFlat() {
        return new Payloads(formats, "", typeField);
    }

    Payloads typeField(String name) {
        return new Payloads(formats, payloadField, name);
    }

    /** Reads JSON that is written with single quotes. */
    Object json(Type type, String json) {
        return entry(type, "payload", json.replace('\'', '"'));
    }

    Object entry(Type type, String... fields) {
        return read(
                        type,
                        new Fields(Stream.of(fields)
                                .map(part -> part.getBytes(UTF_8))
                                .toArray(byte[][]::new)))
                .payload();
    }

    Object objectRecord(Type type, Object payload) {
        List<byte[]> parts = new ArrayList<>();
        ObjectHashMapper.getSharedInstance()
                .toHash(payload)
                .forEach((name, value) -> Collections.addAll(parts, name, value));
        return read(type, new Fields(parts.toArray(byte[][]::new))).payload();
    }

    StreamMessage<Object> roundTrip(Type type, Object message) {
        return read(
                type,
                formats.writer("orders", settings())
                        .write(OutgoingMessage.of(message), Map.of())
                        .fields());
    }

    private StreamMessage<Object> read(Type type, Fields fields) {
        return formats.reader(settings()).read("orders", Entry.of("1-0", fields, 1, Entry.Past.NONE), type);
    }

    private StreamSettings settings() {
        return new StreamSettings(
                100,
                StreamSettings.UNLIMITED,
                null,
                StreamSettings.Retention.KEEP_UNFINISHED,
                100,
                1 << 20,
                Duration.ofHours(1),
                1,
                payloadField,
                typeField);
    }
}
