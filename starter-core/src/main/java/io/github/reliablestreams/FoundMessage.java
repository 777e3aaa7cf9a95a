package io.github.reliablestreams;

import io.github.reliablestreams.StreamAdmin.LastError;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message, and what has become of it.
 *
 * @param place where it is
 * @param message the message. One that has yet to enter the stream has its ticket for an id.
 * @param dueAt when it is to enter the stream, if it is delayed
 * @param groups what each group has done with it, by the group's name
 * @param scheduleId the name by which it can be cancelled, if it has one and has yet to enter the stream
 */
public record FoundMessage(
        Place place,
        StoredEntry message,
        @Nullable Instant dueAt,
        List<Fate> groups,
        @Nullable String scheduleId) {

    /** Where a message is. */
    public enum Place {
        /** It is a row that waits to be relayed. */
        OUTBOX,
        /** It waits until it is due. */
        DELAYED,
        /** It is an entry of the stream. */
        STREAM,
        /** It was found only as a dead letter, as when its entry has been trimmed. Only that letter's group is listed. */
        DEAD_LETTERS
    }

    /**
     * What one group has done with a message.
     *
     * @param group the group's name
     * @param state how far the message has come
     * @param consumer who holds it, while it is in flight
     * @param attempts the attempts that it has had, a running one included, or 0 if that is no longer known
     * @param dueIn how long until its retry, while it waits for one
     * @param lastError why it last failed, while it is unfinished
     * @param deadLetter its dead letter, if it is {@link State#DEAD}
     */
    public record Fate(
            String group,
            State state,
            @Nullable String consumer,
            int attempts,
            @Nullable Duration dueIn,
            @Nullable LastError lastError,
            @Nullable DeadLetter deadLetter) {}

    /** How far a message has come in one group. */
    public enum State {
        /** No consumer has fetched it. */
        UNREAD,
        /** A consumer runs it, or is about to. */
        IN_FLIGHT,
        /** It waits for its retry or, having been handed back, for a free instance. */
        RETRYING,
        /** It waits for an outage to end. */
        SHELVED,
        /** It waits behind an earlier message of its key. */
        QUEUED,
        /** It won't run again, and waits until its dead letter can be written. */
        FAILED,
        /** It has a dead letter. */
        DEAD,
        /**
         * The group is past it, and has no dead letter for it. That usually means that it was handled. Redis looks the
         * same if it was a duplicate or ignored, if its dead letter has been replayed or deleted, or if the group
         * started or was moved past it.
         */
        FINISHED,
        /** It is a replay for another group, which this one skips. */
        NOT_ADDRESSED,
        /** The group is past it, but the dead letters could not be read. */
        UNKNOWN
    }
}
