package io.github.reliablestreams;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Selects the dead letters that meet every condition that is set. Each method that sets one returns a copy.
 *
 * <pre>{@code
 * DeadLetterFilter.all().group("billing").error("timed out").since(outageBegan)
 * }</pre>
 *
 * @param ids their ids in the dead-letter stream. An empty list selects none.
 * @param group the group that failed
 * @param kind their {@link DeadLetter#errorKind()}
 * @param error their kind, or a part of their reason, in any case
 * @param errorId their {@link DeadLetter#errorId()}
 * @param since the earliest time at which they were stored
 * @param until the latest such time
 */
public record DeadLetterFilter(
        @Nullable List<String> ids,
        @Nullable String group,
        @Nullable String kind,
        @Nullable String error,
        @Nullable String errorId,
        @Nullable Instant since,
        @Nullable Instant until) {

    /** Refuses conditions that would select all or nothing by mistake. */
    public DeadLetterFilter {
        ids = ids == null ? null : List.copyOf(ids);
        Assert.isTrue(group == null || !group.isEmpty(), "A filter's group must not be empty; leave it out instead");
        Assert.isTrue(kind == null || !kind.isBlank(), "A filter's kind must not be blank; leave it out instead");
        Assert.isTrue(error == null || !error.isBlank(), "A filter's error must not be blank; leave it out instead");
        if (since != null && until != null && since.isAfter(until)) {
            throw new IllegalArgumentException("A filter's since (" + since + ") is after its until (" + until + ")");
        }
    }

    /** Selects every dead letter. */
    public static DeadLetterFilter all() {
        return new DeadLetterFilter(null, null, null, null, null, null, null);
    }

    /** Selects dead letters by their {@link DeadLetter#id() id}. */
    public static DeadLetterFilter ofIds(String... ids) {
        return ofIds(List.of(ids));
    }

    /** Selects dead letters by their {@link DeadLetter#id() id}. */
    public static DeadLetterFilter ofIds(Collection<String> ids) {
        return new DeadLetterFilter(List.copyOf(ids), null, null, null, null, null, null);
    }

    /** Keeps those of one group. */
    public DeadLetterFilter group(String group) {
        return new DeadLetterFilter(ids, given(group, "group"), kind, error, errorId, since, until);
    }

    /** Keeps those of this kind, in any case, whatever their reason says. */
    public DeadLetterFilter kind(String kind) {
        return new DeadLetterFilter(ids, group, given(kind, "kind"), error, errorId, since, until);
    }

    /** Keeps those of this kind, and those whose reason holds this text, in any case. */
    public DeadLetterFilter error(String error) {
        return new DeadLetterFilter(ids, group, kind, given(error, "error"), errorId, since, until);
    }

    /** Keeps those of one {@link StreamAdmin.ErrorGroup}. */
    public DeadLetterFilter errorId(String errorId) {
        return new DeadLetterFilter(ids, group, kind, error, given(errorId, "errorId"), since, until);
    }

    /** Keeps those that were stored at or after a time on the Redis server's clock. */
    public DeadLetterFilter since(Instant since) {
        return new DeadLetterFilter(ids, group, kind, error, errorId, given(since, "since"), until);
    }

    /** Keeps those that were stored at or before a time on the Redis server's clock. */
    public DeadLetterFilter until(Instant until) {
        return new DeadLetterFilter(ids, group, kind, error, errorId, since, given(until, "until"));
    }

    private static <T> T given(T value, String name) {
        Assert.notNull(value, () -> "A filter's " + name + " must not be null, which would select every dead letter");
        return value;
    }
}
