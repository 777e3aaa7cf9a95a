package io.github.reliablestreams.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import io.github.reliablestreams.internal.observe.ActiveObservation;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One attempt at one entry, from its fetch until its result is in Redis. */
public final class Delivery {

    private final Entry entry;
    private final Origin origin;
    private final long fetchedAt;

    private @Nullable Route route;
    private @Nullable Decoded decoded;
    private @Nullable IdempotencyKey idempotencyKey;
    private volatile @Nullable Result result;
    private volatile @Nullable ActiveObservation span;
    private boolean deleted;
    private boolean unparked;
    private boolean acknowledged;

    /** Takes a time no later than the one at which the entry's lease began. */
    public Delivery(Entry entry, Origin origin, long fetchedAt) {
        this.entry = entry;
        this.origin = origin;
        this.fetchedAt = fetchedAt;
    }

    public Entry entry() {
        return entry;
    }

    public Origin origin() {
        return origin;
    }

    public String id() {
        return entry.id();
    }

    public long fetchedAt() {
        return fetchedAt;
    }

    /**
     * Notes that renewing found the entry deleted. That left nothing pending, so nobody else will learn of it. An entry
     * that is both deleted and could not be parked is lost, and whichever is noted second returns true.
     */
    public synchronized boolean markDeleted() {
        boolean lost = unparked && !deleted;
        deleted = true;
        return lost;
    }

    synchronized boolean markUnparked() {
        unparked = true;
        return deleted;
    }

    public synchronized boolean isDeleted() {
        return deleted;
    }

    void markAcknowledged() {
        acknowledged = true;
    }

    /** Only the thread that releases the delivery may ask. */
    public boolean isAcknowledged() {
        return acknowledged;
    }

    /** Returns how long it was to be parked for. */
    public long delayMillis() {
        Result current = result;
        return current == null ? 0 : current.delayMillis();
    }

    public boolean isConcluded() {
        return result != null;
    }

    public boolean isDeadLetter() {
        return endedAs(Outcome.DEAD_LETTER);
    }

    /** Tells whether it was disposed of for good without succeeding. */
    public boolean isDiscarded() {
        return isDeadLetter() || endedAs(Outcome.DUPLICATE) || endedAs(Outcome.IGNORED);
    }

    private boolean endedAs(Outcome outcome) {
        Result current = result;
        return current != null && current.outcome() == outcome;
    }

    /** Tells whether both may be in one batch. A retry runs alone, so that a bad message fails no neighbour twice. */
    public boolean sharesBatchWith(Delivery other) {
        return route == other.route && entry.attempt() == 1 && other.entry.attempt() == 1;
    }

    public boolean hasHandler() {
        return route != null;
    }

    @Nullable
    Route route() {
        return route;
    }

    void routeTo(@Nullable Route handler) {
        route = handler;
    }

    @Nullable
    Decoded decoded() {
        return decoded;
    }

    @Nullable
    IdempotencyKey idempotencyKey() {
        return idempotencyKey;
    }

    void prepare(Decoded message, IdempotencyKey key) {
        decoded = message;
        idempotencyKey = key;
    }

    ActiveObservation span() {
        return Objects.requireNonNullElse(span, ActiveObservation.NONE);
    }

    void traceWith(ActiveObservation started) {
        span = started;
    }

    Result result() {
        return requireNonNull(result);
    }

    void conclude(Result concluded) {
        decoded = null;
        result = concluded;
    }
}
