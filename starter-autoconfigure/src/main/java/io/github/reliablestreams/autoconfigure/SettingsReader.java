package io.github.reliablestreams.autoconfigure;

import static io.github.reliablestreams.internal.config.StreamSettings.UNLIMITED;

import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.config.ListenerSettings.StartFrom;
import io.github.reliablestreams.internal.config.RetrySettings;
import io.github.reliablestreams.internal.config.SendSettings;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.config.StreamSettings.Retention;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** Turns merged values into the engine's settings. Every limit, and every rule between two settings, is here. */
final class SettingsReader {

    static final int MAX_CONCURRENCY = 100_000;

    private static final int MAX_BATCH_SIZE = 10_000;

    /** Redis refuses a larger entry. */
    private static final DataSize LARGEST_MESSAGE = DataSize.ofGigabytes(1);

    private static final DataSize LARGEST_STREAM = DataSize.ofGigabytes(10_000);

    /** The stream settings that a dead-letter stream may have. The others limit or trim. */
    static final List<String> FOR_DEAD_LETTERS = List.of("payload-field", "type-field", "dedup-window");

    private static final Set<String> RESERVED_FIELDS = Set.of("_key", "_id", "_replayed_to");

    private SettingsReader() {}

    static SendSettings send(Values values) {
        Value replicas = values.get("send.wait-for-replicas");
        return new SendSettings(
                values.get("send.timeout").duration("1ms"),
                replicas.text().equalsIgnoreCase("auto")
                        ? null
                        : (int) replicas.whole(0, Integer.MAX_VALUE, "Use auto, or a number of replicas from 0 up."),
                values.get("send.wait-for-aof").flag());
    }

    static StreamSettings stream(Values values) {
        Value payloadField = values.get("payload-field");
        Value typeField = values.get("type-field");
        for (Value field : List.of(payloadField, typeField)) {
            if (RESERVED_FIELDS.contains(field.text())) {
                throw field.refuse(
                        "is reserved: _key holds a message's key, _id its idempotency key, and _replayed_to a replay's group",
                        "Choose another field name.");
            }
        }
        if (typeField.text().isEmpty()) {
            throw typeField.invalid("Name the field that holds the message type, or remove the property.");
        }
        if (payloadField.text().equals(typeField.text())) {
            throw payloadField.conflict("names the same field as", typeField, "Give each a field of its own.");
        }
        Value maxAge = values.get("max-age");
        return new StreamSettings(
                values.get("max-length").whole(1, UNLIMITED),
                maxSize(values),
                maxAge.text().isEmpty() ? null : maxAge.duration("1ms"),
                values.get("retention").choice(Retention.class),
                maxBacklog(values),
                values.get("max-message-size").bytes(LARGEST_MESSAGE),
                values.get("dedup-window").duration("1ms"),
                (int) values.get("partitions").whole(1, StreamSettings.MOST_PARTITIONS),
                payloadField.fieldName(),
                typeField.fieldName());
    }

    /** Whoever sets a length, or drops unread messages by it, has chosen how much to keep. */
    private static long maxSize(Values values) {
        boolean byDefault = !values.isSet("max-length")
                && values.get("retention").choice(Retention.class) == Retention.KEEP_UNFINISHED;
        Value size = values.get("max-size");
        return size.text().isEmpty() || !(byDefault || values.isSet("max-size"))
                ? UNLIMITED
                : size.bytes(LARGEST_STREAM);
    }

    private static long maxBacklog(Values values) {
        Value backlog = values.get("max-backlog");
        if (backlog.text().equals("0")) {
            throw backlog.conflict(
                    "would refuse every send once the stream reaches",
                    values.get("max-length"),
                    "Allow as many entries past max-length as the slowest group may fall behind.");
        }
        return backlog.whole(1, UNLIMITED);
    }

    /** Reads a listener's settings; {@code concurrency}, if there is one, beats the one among the values. */
    static ListenerSettings listener(Values values, @Nullable Integer concurrency, @Nullable ClassLoader loader) {
        Value rateLimit = values.get("rate-limit");
        return new ListenerSettings(
                values.get("auto-startup").flag(),
                concurrency != null
                        ? concurrency
                        : (int) values.get("concurrency").whole(1, MAX_CONCURRENCY),
                values.get("start-from").choice(StartFrom.class),
                values.get("lease").duration("1s"),
                values.get("foreign-lease").duration("1s"),
                values.get("handler-timeout").duration("1ms"),
                values.get("shutdown-timeout").duration("0s"),
                values.get("idempotency-ttl").duration("1ms"),
                values.get("ignore-unmatched").flag(),
                (int) values.get("max-batch-size").whole(1, MAX_BATCH_SIZE),
                rateLimit.text().isEmpty() ? null : rateLimit.rate(),
                retry(values, loader));
    }

    private static RetrySettings retry(Values values, @Nullable ClassLoader loader) {
        Value initial = values.get("retry.initial-delay");
        Value max = values.get("retry.max-delay");
        Duration initialDelay = initial.duration("0s");
        Duration maxDelay = max.duration("0s");
        if (initialDelay.compareTo(maxDelay) > 0) {
            throw initial.conflict("is longer than", max, "Lower retry.initial-delay or raise retry.max-delay.");
        }
        return new RetrySettings(
                (int) values.get("retry.max-attempts").whole(1, Integer.MAX_VALUE),
                initialDelay,
                values.get("retry.multiplier").factor(),
                maxDelay,
                values.list("retry.non-retryable").stream()
                        .flatMap(value -> value.throwables(loader).stream())
                        .toList());
    }
}
