package io.github.reliablestreams.internal.store;

/**
 * An unfinished entry's hold on a listener's idempotency key.
 *
 * @param hash the Redis key of the reservations that it is among
 * @param field the idempotency key's digest or, in format 1, its name
 * @param holder the entry, as {@link IdempotencyStore#holder} names it
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Reservation(byte[] hash, byte[] field, String holder) {

    /** Stands for a key that has succeeded, and so needs no holder. */
    static final Reservation DONE = new Reservation(new byte[0], new byte[0], "");

    public String id() {
        return holder.split(":", 2)[0];
    }

    String suffix() {
        return holder.substring(id().length());
    }

    boolean isDone() {
        return holder.isEmpty();
    }
}
