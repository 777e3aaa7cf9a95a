package io.github.reliablestreams.internal.admin;

/** What an operator can do with the inbox tables of the application's databases. */
public interface InboxView {

    InboxView NONE = (digest, forget) -> false;

    /** Tells whether a table has a listener's idempotency key that is within its time, and may delete it from all. */
    boolean find(byte[] digest, boolean forget);
}
