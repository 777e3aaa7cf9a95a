package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import io.github.reliablestreams.internal.entry.NewEntry;
import io.github.reliablestreams.internal.observe.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Turns messages into one stream's entries, and rejects those that can't be stored. */
public final class EntryWriter {

    private final String stream;
    private final long maxSize;
    private final FieldNames names;
    private final Codecs codecs;
    private final FlatWriter flat;
    private final MessageTypes types;

    EntryWriter(String stream, StreamSettings settings, Codecs codecs, PayloadTypes types) {
        this.stream = stream;
        this.maxSize = settings.maxMessageSize();
        this.names = new FieldNames(settings);
        this.codecs = codecs;
        this.flat = new FlatWriter(types);
        this.types = new MessageTypes(names, codecs, types);
    }

    /** A flat entry gets none of the trace's fields, since each of its fields is part of the payload to whoever reads it. */
    public NewEntry write(OutgoingMessage message, Map<String, String> trace) {
        try {
            return names.isAlwaysFlat() || message.isFlat()
                    ? checked(flatEntry(message))
                    : withTrace(checked(entry(message)), trace);
        } catch (RuntimeException unfit) {
            throw NotSent.because(stream, String.valueOf(unfit.getMessage()), unfit);
        }
    }

    /** Adds the fields of a trace, unless the message would no longer fit. */
    private NewEntry withTrace(NewEntry entry, Map<String, String> trace) {
        if (trace.isEmpty()) {
            return entry;
        }
        Fields fields = TraceFields.add(entry.fields(), trace);
        return fields.size() > maxSize || fields.count() > Fields.MOST_IN_A_SEND
                ? entry
                : new NewEntry(fields, entry.idempotencyKey(), entry.due());
    }

    private NewEntry entry(OutgoingMessage message) {
        List<byte[]> parts = new ArrayList<>();
        parts.add(names.payload);
        byte[] payload = payload(message.payload());
        parts.add(payload);
        String type = types.ofEncoded(message, payload);
        add(parts, names.type, type);
        return withEnvelope(parts, message, type);
    }

    private NewEntry flatEntry(OutgoingMessage message) {
        Map<String, byte[]> properties =
                message.isFlat() ? flat.asGiven((Map<?, ?>) message.payload()) : flat.flatten(message.payload());
        String typeField = names.typeField;
        byte[] ownType = properties.get(typeField);
        String type = ownType != null ? new String(ownType, UTF_8) : types.ofFlat(message, properties);
        Assert.isTrue(
                message.type() == null || message.type().equals(type),
                () -> "its type differs from its payload's property " + Text.quote(typeField) + "; set only one");
        for (String header : message.headers().keySet()) {
            Assert.isTrue(
                    !properties.containsKey(header)
                            && !flat.fillsMissingProperty(header, message.payload(), properties),
                    () -> "header " + Text.quote(header) + " is also a property of the payload; rename the header");
        }
        refuseTwice(properties, Fields.KEY, message.key());
        refuseTwice(properties, Fields.IDEMPOTENCY_KEY, message.idempotencyKey());
        List<byte[]> parts = new ArrayList<>();
        properties.forEach((name, value) -> Collections.addAll(parts, name.getBytes(UTF_8), value));
        add(parts, names.type, ownType == null ? type : null);
        return withEnvelope(parts, message, type);
    }

    private static void refuseTwice(Map<String, byte[]> properties, byte[] field, @Nullable String option) {
        if (option != null) {
            String name = new String(field, UTF_8);
            Assert.isTrue(
                    !properties.containsKey(name),
                    () -> "its payload and an option both set the field " + Text.quote(name) + "; set only one");
        }
    }

    private NewEntry withEnvelope(List<byte[]> parts, OutgoingMessage message, @Nullable String type) {
        String idempotencyKey = message.idempotencyKey();
        add(parts, Fields.KEY, message.key());
        add(parts, Fields.IDEMPOTENCY_KEY, idempotencyKey);
        message.headers().forEach((header, value) -> {
            byte[] name = header.getBytes(UTF_8);
            Assert.isTrue(
                    !names.isReserved(name),
                    () -> "header " + Text.quote(header) + " has the name of a reserved field; rename it");
            add(parts, name, value);
        });
        return new NewEntry(
                new Fields(parts.toArray(byte[][]::new)),
                idempotencyKey == null ? null : new IdempotencyKey(type, idempotencyKey),
                dueOf(message));
    }

    private byte[] payload(Object payload) {
        if (payload instanceof String text) {
            return text.getBytes(UTF_8);
        }
        // The caller may reuse its array while the message is still queued.
        return payload instanceof byte[] bytes
                ? bytes.clone()
                : codecs.of(payload.getClass()).encode(payload);
    }

    private NewEntry checked(NewEntry entry) {
        Fields fields = entry.fields();
        if (fields.count() == 0 || fields.count() > Fields.MOST_IN_A_SEND) {
            throw new IllegalArgumentException(
                    "it has " + fields.count() + " fields, and must have 1 to " + Fields.MOST_IN_A_SEND);
        }
        Assert.isNull(fields.get(Fields.REPLAYED_TO), "the field '_replayed_to' is reserved for replays; rename it");
        if (fields.size() > maxSize) {
            throw new IllegalArgumentException(
                    "it has " + fields.size() + " bytes, and the stream's max-message-size is " + maxSize
                            + ". Send a reference to the data instead, or raise that limit for senders and listeners");
        }
        return entry;
    }

    /** Rounds up to the millisecond, so that a message is never early. */
    private static NewEntry.@Nullable Due dueOf(OutgoingMessage message) {
        Duration delay = message.delay();
        Instant time = message.deliverAt();
        String scheduleId = message.scheduleId();
        if (delay != null) {
            return new NewEntry.Due(delay.plusNanos(999_999).toMillis(), true, scheduleId);
        }
        if (time != null) {
            long millis =
                    time.isBefore(Instant.EPOCH) ? 0 : time.plusNanos(999_999).toEpochMilli();
            return new NewEntry.Due(millis, false, scheduleId);
        }
        return scheduleId == null ? null : new NewEntry.Due(0, true, scheduleId);
    }

    private static void add(List<byte[]> parts, byte[] name, @Nullable String value) {
        if (value != null) {
            parts.add(name);
            parts.add(value.getBytes(UTF_8));
        }
    }
}
