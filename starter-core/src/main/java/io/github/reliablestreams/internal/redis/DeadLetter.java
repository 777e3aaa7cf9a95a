package io.github.reliablestreams.internal.redis;

import org.jspecify.annotations.Nullable;

/** A dead letter on its way to the dead-letter stream. One thread at a time works on it. */
public final class DeadLetter {

    private final String key;
    private final String group;
    private final Entry entry;
    private final Cause cause;

    private @Nullable String storedId;
    private boolean safe;

    /** Takes the stream key and the group on which the entry failed. */
    public DeadLetter(String key, String group, Entry entry, Cause cause) {
        this.key = key;
        this.group = group;
        this.entry = entry;
        this.cause = cause;
    }

    public String key() {
        return key;
    }

    public Entry entry() {
        return entry;
    }

    public Cause cause() {
        return cause;
    }

    /** Returns a letter that takes little more memory than its entry does, without its stack trace if need be. */
    public DeadLetter aboutAsLargeAsItsEntry() {
        return storedId != null || cause.trace().length() <= entry.fields().size() / 10
                ? this
                : new DeadLetter(key, group, entry, new Cause(cause.failedAt(), cause.kind(), cause.reason(), ""));
    }

    /** Tells whether it is in the dead-letter stream as durably as a send, so that its entry may be acknowledged. */
    public boolean isSafe() {
        return safe;
    }

    /** Returns the id that an earlier, perhaps unconfirmed, write gave it. */
    @Nullable
    String storedId() {
        return storedId;
    }

    void storedAs(@Nullable String id) {
        storedId = id;
    }

    void confirmIfStored() {
        safe = storedId != null;
    }

    /** The details come last, so an original field of the same name stays, and can be told from them. */
    Request addTo(Request request) {
        entry.fields().addTo(request);
        request.add("original_id").add(entry.id());
        request.add("original_stream").add(key);
        request.add("original_group").add(group);
        request.add("delivery_count").add(entry.attempt());
        request.add("failed_at").add(cause.failedAt());
        request.add("error_kind").add(cause.kind());
        request.add("error_reason").add(cause.reason());
        return request.add("error_trace").add(cause.trace());
    }

    /** When and why the entry was given up, as its letter has it. */
    public record Cause(String failedAt, String kind, String reason, String trace) {}
}
