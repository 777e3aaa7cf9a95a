package io.github.reliablestreams;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** A payload with its key, type and headers. It is immutable: each method that sets something returns a copy. */
public final class OutgoingMessage {

    private static final int LONGEST_SCHEDULE_ID = 1000;
    private static final Duration LONGEST_DELAY = Duration.ofDays(36_500);

    private final Object payload;
    private final @Nullable String key;
    private final @Nullable String type;
    private final @Nullable String idempotencyKey;
    private final Map<String, String> headers;
    private final @Nullable Duration delay;
    private final @Nullable Instant deliverAt;
    private final @Nullable String scheduleId;

    private OutgoingMessage(
            Object payload,
            @Nullable String key,
            @Nullable String type,
            @Nullable String idempotencyKey,
            Map<String, String> headers,
            @Nullable Duration delay,
            @Nullable Instant deliverAt,
            @Nullable String scheduleId) {
        this.payload = payload;
        this.key = key;
        this.type = type;
        this.idempotencyKey = idempotencyKey;
        this.headers = headers;
        this.delay = delay;
        this.deliverAt = deliverAt;
        this.scheduleId = scheduleId;
    }

    /** Starts a message. A {@code String} or {@code byte[]} is stored as it is; the codec encodes anything else. */
    public static OutgoingMessage of(Object payload) {
        Assert.notNull(payload, "A message needs a payload, but it was null");
        return payload instanceof OutgoingMessage message
                ? message
                : new OutgoingMessage(payload, null, null, null, Map.of(), null, null, null);
    }

    /**
     * Starts a message that is stored as a flat entry with these fields. Text and bytes are stored as they are, other
     * simple values as text, and nested ones as JSON. Its key, type and headers become further fields.
     */
    public static OutgoingMessage ofFields(Map<String, ?> fields) {
        return of(new FlatPayload(Collections.unmodifiableMap(new LinkedHashMap<>(fields))));
    }

    /** Names what the message is about, such as a customer or an order. */
    public OutgoingMessage key(String key) {
        Assert.hasText(key, "A message's key must not be null or blank; leave key(...) out instead");
        return new OutgoingMessage(payload, key, type, idempotencyKey, headers, delay, deliverAt, scheduleId);
    }

    /** Sets the type that listeners select by. The default is the simple class name of a record or bean. */
    public OutgoingMessage type(String type) {
        Assert.hasText(type, "A message's type must not be null or blank; leave type(...) out instead");
        return new OutgoingMessage(payload, key, type, idempotencyKey, headers, delay, deliverAt, scheduleId);
    }

    /**
     * Makes the send safe to repeat: another message of this type and idempotency key within the stream's
     * {@code dedup-window} appends nothing, and its send returns the first one's id.
     */
    public OutgoingMessage idempotencyKey(String idempotencyKey) {
        Assert.hasText(idempotencyKey, "An idempotency key must not be null or blank: all such sends would be one");
        return new OutgoingMessage(payload, key, type, idempotencyKey, headers, delay, deliverAt, scheduleId);
    }

    /** Adds a header, which is stored as a field of its own. */
    public OutgoingMessage header(String name, String value) {
        Assert.hasText(name, "A header's name must not be null or blank");
        Assert.notNull(value, () -> "Header '" + name + "' must not be null; leave it out instead");
        Map<String, String> more = new LinkedHashMap<>(headers);
        more.put(name, value);
        return new OutgoingMessage(
                payload, key, type, idempotencyKey, Collections.unmodifiableMap(more), delay, deliverAt, scheduleId);
    }

    /**
     * Keeps the message out of its stream for this long after Redis has stored it, in place of any {@link
     * #deliverAt(Instant)}. Its send returns a ticket that starts with {@code delayed:}, as it has no entry id yet. A
     * negative delay counts as zero.
     */
    public OutgoingMessage delay(Duration delay) {
        Assert.isTrue(delay.compareTo(LONGEST_DELAY) <= 0, () -> "A delay of " + delay + " is over 100 years");
        return new OutgoingMessage(
                payload,
                key,
                type,
                idempotencyKey,
                headers,
                delay.isNegative() ? Duration.ZERO : delay,
                null,
                scheduleId);
    }

    /** Like {@link #delay(Duration)}, until a time on the Redis server's clock. A time that has passed means at once. */
    public OutgoingMessage deliverAt(Instant time) {
        Assert.isTrue(
                !time.isAfter(Instant.now().plus(LONGEST_DELAY)),
                () -> time + " is over 100 years away; were milliseconds taken for seconds?");
        return new OutgoingMessage(payload, key, type, idempotencyKey, headers, null, time, scheduleId);
    }

    /**
     * Names a delayed message within its stream, so that it can be {@linkplain StreamTemplate#cancel cancelled}. It
     * replaces any message with this schedule id that is not yet due. Without a delay, it is due at once. The id may
     * have up to 1,000 characters.
     */
    public OutgoingMessage scheduleId(String scheduleId) {
        Assert.hasText(scheduleId, "A schedule id must not be null or blank; leave scheduleId(...) out instead");
        Assert.isTrue(
                scheduleId.length() <= LONGEST_SCHEDULE_ID,
                () -> "A schedule id may have at most " + LONGEST_SCHEDULE_ID + " characters, but this has "
                        + scheduleId.length() + "; use a digest of it");
        return new OutgoingMessage(payload, key, type, idempotencyKey, headers, delay, deliverAt, scheduleId);
    }

    /** Returns the payload, which for a message made {@link #ofFields} is a copy of the map. */
    public Object payload() {
        return payload instanceof FlatPayload flat ? flat.fields() : payload;
    }

    /** Tells whether it was made {@link #ofFields}. */
    public boolean isFlat() {
        return payload instanceof FlatPayload;
    }

    /** Returns the key, if one was set. */
    public @Nullable String key() {
        return key;
    }

    /** Returns the type, if one was set. */
    public @Nullable String type() {
        return type;
    }

    /** Returns the idempotency key, if one was set. */
    public @Nullable String idempotencyKey() {
        return idempotencyKey;
    }

    /** Returns the headers, in the order in which they were added. */
    public Map<String, String> headers() {
        return headers;
    }

    /** Returns the delay, if one was set. */
    public @Nullable Duration delay() {
        return delay;
    }

    /** Returns the time of delivery, if one was set. */
    public @Nullable Instant deliverAt() {
        return deliverAt;
    }

    /** Returns the schedule id, if one was set. */
    public @Nullable String scheduleId() {
        return scheduleId;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof OutgoingMessage that
                && payload.equals(that.payload)
                && Objects.equals(key, that.key)
                && Objects.equals(type, that.type)
                && Objects.equals(idempotencyKey, that.idempotencyKey)
                && headers.equals(that.headers)
                && Objects.equals(delay, that.delay)
                && Objects.equals(deliverAt, that.deliverAt)
                && Objects.equals(scheduleId, that.scheduleId);
    }

    @Override
    public int hashCode() {
        return Objects.hash(payload, key, type, idempotencyKey, headers, delay, deliverAt, scheduleId);
    }

    @Override
    public String toString() {
        return "OutgoingMessage[payload=%s, key=%s, type=%s, idempotencyKey=%s, headers=%s, delay=%s, deliverAt=%s, scheduleId=%s]"
                .formatted(payload, key, type, idempotencyKey, headers, delay, deliverAt, scheduleId);
    }

    private record FlatPayload(Map<String, ?> fields) {}
}
