package io.github.reliablestreams;

import java.time.Instant;

/**
 * A message that a group gave up, as {@link StreamAdmin} lists it and a {@link DeadLetterListener} gets it. An entry
 * that another program put in the dead-letter stream has the kind
 * {@value #FOREIGN}, an empty group and all its fields in its message, and can be deleted but not replayed.
 *
 * @param id its id in the dead-letter stream, by which it is replayed or deleted
 * @param failedAt when it was stored there, going by that id
 * @param message the original entry, with the id that it had
 * @param group the group that failed
 * @param attempts the attempt at which it was given up
 * @param errorKind why, as a word of the stored format
 * @param errorReason the error
 * @param errorTrace the top of each cause's stack, or empty if nothing was thrown
 * @param errorId a digest of its group, kind and reason, in which numbers, ids and quoted values play no part,
 *     unless they are status codes or names
 */
public record DeadLetter(
        String id,
        Instant failedAt,
        StoredEntry message,
        String group,
        int attempts,
        String errorKind,
        String errorReason,
        String errorTrace,
        String errorId) {

    /** The kind of an entry that this library did not write. */
    public static final String FOREIGN = "foreign";
}
