package io.github.reliablestreams;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Inspects and repairs streams. It works on what is stored in Redis, so it reaches every instance, and any stream or
 * group, whether or not this application uses it. Name a partitioned stream as a whole, and a stream's dead letters by
 * the stream.
 *
 * <p>Every method but {@link #streams()} and {@link #outbox()} waits for Redis. Malformed arguments end in an
 * {@link IllegalArgumentException}, and all else that fails in a {@link StreamAdminException}.
 */
public interface StreamAdmin {

    /** Returns the streams that this application listens to, has settings for or has sent to (the first 200), in order. */
    List<String> streams();

    /** Tells whether Redis has a stream of this name, or its dead letters or delayed messages. */
    boolean exists(String stream);

    /** Describes a stream and its groups. One that doesn't exist is empty and has no groups. */
    StreamStats stats(String stream);

    /** Returns up to {@code limit} messages that a group has yet to finish, oldest first. The most is 1,000. */
    List<Unfinished> unfinished(String stream, String group, int limit);

    /**
     * Takes one bounded step of a search through the outbox, the delayed messages, the entries and the dead letters. A
     * part that can't be read, Redis included, is {@linkplain Findings#unsearched() reported} and not thrown.
     *
     * @param from {@code null} to start, and then each step's {@link Findings#next() next}
     */
    Findings find(String stream, MessageQuery query, @Nullable String from);

    /**
     * Returns a page of a group's retries by due time, and after those its messages that wait for an outage to end.
     *
     * @param from {@code null} to start, or a page's {@link Page#next() next}
     * @param size from 1 to 1,000. A page may have fewer and still have a next.
     */
    Page<FoundMessage> retries(String stream, String group, @Nullable String from, int size);

    /** Returns a page of a stream's delayed messages by due time. It is paged like {@link #retries}. */
    Page<FoundMessage> delayed(String stream, @Nullable String from, int size);

    /**
     * Removes a message that {@link #delayed} or {@link #find} has shown, whether or not it has a schedule id.
     *
     * @param ticket its {@link StoredEntry#id() id}, which begins with {@code delayed:}
     * @param partition its {@link StoredEntry#partition() partition}, since partitions may share a ticket
     * @return true if it was still waiting, so that no handler will see it
     */
    boolean cancelDelayed(String stream, String ticket, int partition);

    /**
     * Describes the rows that wait in the outbox, oldest first, as this instance last saw them. It looks about every
     * two seconds. An application with no outbox table gets nothing.
     */
    Optional<List<OutboxBacklog>> outbox();

    /** Returns a page of a stream's entries, finished or not, with all partitions merged by id. */
    Page<StoredEntry> entries(String stream, Browse browse);

    /**
     * Returns a page of a stream's dead letters. One call searches a bounded number, so with a narrow filter a page may
     * be short or empty and still have a {@link Page#next() next}.
     */
    Page<DeadLetter> deadLetters(String stream, DeadLetterFilter filter, Browse browse);

    /** Groups the newest dead letters, a bounded number of them, by their group and error. */
    Errors errors(String stream, DeadLetterFilter filter);

    /**
     * Appends dead letters to their stream again, oldest first, for the group that failed alone and with fresh
     * attempts. Each is removed once its message is stored as durably as a send, so an interrupted replay loses
     * nothing, though it may repeat some. Dead letters that arrive meanwhile are left alone.
     *
     * @param dryRun whether only to tell what would happen
     */
    Result replay(String stream, DeadLetterFilter filter, boolean dryRun);

    /** Replays dead letters for real. */
    default Result replay(String stream, DeadLetterFilter filter) {
        return replay(stream, filter, false);
    }

    /**
     * Deletes dead letters for good. Those that arrive meanwhile are left alone.
     *
     * @param dryRun whether only to tell what would happen
     */
    Result delete(String stream, DeadLetterFilter filter, boolean dryRun);

    /** Deletes dead letters for real. */
    default Result delete(String stream, DeadLetterFilter filter) {
        return delete(stream, filter, false);
    }

    /**
     * Makes all of a group's waiting retries due now, those that wait for an outage to end included. Outside an outage,
     * a retry that fails costs an attempt as usual.
     *
     * @param dryRun whether only to count them
     */
    Result retryNow(String stream, String group, boolean dryRun);

    /**
     * Makes some of a group's waiting retries due now.
     *
     * @param ids entry ids. Partitions may share an id, so {@code <id>@<partition>} names one alone.
     * @param dryRun whether only to count them
     */
    Result retryNow(String stream, String group, Collection<String> ids, boolean dryRun);

    /**
     * Tells whether a group remembers a listener's idempotency key as a success, in Redis or in an inbox of this
     * application's databases.
     *
     * @param type the message type, or {@code null} for messages that have none
     * @param key what the listener's {@code idempotencyKey} gave. If that reads {@code id} on a partitioned stream, add
     *     {@code @} and the partition's Redis key.
     */
    boolean hasHandled(String stream, String group, @Nullable String type, String key);

    /**
     * Forgets a key that {@link #hasHandled} finds, so that the next message with it is handled. If the listener has an
     * inbox, call this in an application that has its database.
     *
     * @return whether the key was remembered
     */
    boolean forgetHandled(String stream, String group, @Nullable String type, String key);

    /**
     * Returns the id or the ticket that a repeated send with an idempotency key would get, if the key is remembered.
     *
     * @param type the message type, or {@code null} for messages that have none
     */
    Optional<String> sentId(String stream, @Nullable String type, String key);

    /**
     * Forgets a key that {@link #sentId} finds, so that the next send with it is stored.
     *
     * @return whether the key was remembered
     */
    boolean forgetSent(String stream, @Nullable String type, String key);

    /**
     * Pauses a group on all instances, across restarts. It returns after some two seconds, when no instance that can
     * reach Redis starts another handler. Those that are running go on, and show as {@link StreamStats.Group#inFlight()}.
     */
    void pause(String stream, String group);

    /** Lets a paused group go on. Its listeners notice within two seconds. */
    void resume(String stream, String group);

    /**
     * Moves a paused group that has nothing in flight, so that it goes on with the first entry at or after an id. Going
     * back gives up nothing: retries of earlier messages keep waiting, and a partition that has yet to reach the id stays
     * where it is. Going forward, past all that it has read in any partition, gives up the messages between and every
     * retry. Completed idempotency keys still count, and the group stays paused.
     *
     * @param id an entry id; {@code 0} for the start of the stream, or {@code $} for its end
     */
    void seek(String stream, String group, String id);

    /** Seeks to the first entry that was appended at or after a time on the Redis server's clock. */
    default void seek(String stream, String group, Instant time) {
        seek(stream, group, Math.max(time.toEpochMilli(), 0) + "-0");
    }

    /** Counts what a {@linkplain #seek(String, String, String) seek} would do now. The group need not be paused. */
    SeekPreview previewSeek(String stream, String group, String id);

    /** Removes an abandoned group and gives up what it has not finished. A group with live consumers is refused. */
    void removeGroup(String stream, String group);

    /**
     * Which page to fetch.
     *
     * @param from the first id to include or a page's {@link Page#next() next}, or {@code null} to start at the end that
     *     comes first. An id without its sequence is a time in milliseconds.
     * @param backward whether to go from newer to older
     * @param size from 1 to 1,000. A page of large entries has fewer.
     */
    record Browse(@Nullable String from, boolean backward, int size) {

        /** Checks the size. */
        public Browse {
            Assert.isTrue(size >= 1 && size <= 1000, () -> "A page's size must be from 1 to 1000, but was " + size);
        }

        /** Starts at the oldest, and goes forward. */
        public static Browse oldest(int size) {
            return new Browse(null, false, size);
        }

        /** Starts at the newest, and goes backward. */
        public static Browse newest(int size) {
            return new Browse(null, true, size);
        }

        /** Starts at an id, or at a page's {@link Page#next() next}, in the same direction. */
        public Browse from(@Nullable String id) {
            return new Browse(id, backward, size);
        }

        /** Starts at a time on the Redis server's clock, in the same direction. */
        public Browse from(Instant time) {
            return from(Long.toString(Math.max(time.toEpochMilli(), 0)));
        }
    }

    /**
     * One page.
     *
     * @param items in the direction that was asked for
     * @param next where the next page {@linkplain Browse#from(String) starts}, or {@code null} at the end
     * @param <T> the items' type
     */
    record Page<T>(List<T> items, @Nullable String next) {}

    /**
     * A message that a group has yet to finish.
     *
     * @param id the entry's id
     * @param partition its partition, or 0 in a stream that has none
     * @param state where it is
     * @param consumer who holds it, while it is in flight
     * @param attempts the attempts that it has had, a running one included
     * @param dueIn how long until its retry, while it waits for one
     * @param lastError why it last failed, if that is on record
     */
    record Unfinished(
            String id,
            int partition,
            State state,
            @Nullable String consumer,
            int attempts,
            @Nullable Duration dueIn,
            @Nullable LastError lastError) {

        /** Where an unfinished message is. */
        public enum State {
            /** No consumer has fetched it. */
            UNREAD,
            /** A consumer runs it, or is about to. */
            IN_FLIGHT,
            /** It waits for its retry or, having been handed back, for a free instance. */
            RETRYING,
            /** It waits behind an earlier message of its key. */
            QUEUED,
            /** It won't run again, and waits until its dead letter can be written, as on a full server. */
            FAILED,
            /** It waits for an outage to end, and has no due time. */
            SHELVED
        }
    }

    /**
     * Why an unfinished message last failed.
     *
     * @param kind as in {@link DeadLetter#errorKind()}
     * @param reason the error, which is cut short in a group that has very many retries
     */
    record LastError(String kind, String reason) {}

    /**
     * What a seek would do.
     *
     * @param backward whether it goes back
     * @param repeated the entries that the group has read and would read again
     * @param skipped the unread entries that it would never get
     * @param givenUp the entries that it has read and not finished, and would drop
     */
    record SeekPreview(boolean backward, long repeated, long skipped, long givenUp) {}

    /**
     * The outbox rows that one application has written for one stream.
     *
     * @param application its {@code spring.application.name}
     * @param own whether that is this application, which relays no others' rows
     * @param stream where they go
     * @param rows how many wait
     * @param oldestId the {@code id} of the row that is relayed next
     * @param oldestAge how long the oldest has waited
     */
    record OutboxBacklog(
            String application, boolean own, String stream, long rows, long oldestId, Duration oldestAge) {}

    /**
     * Dead letters by error.
     *
     * @param groups the most frequent first, and 100 at most
     * @param examined how many dead letters were looked at
     * @param complete whether the groups cover every dead letter that matches
     */
    record Errors(List<ErrorGroup> groups, long examined, boolean complete) {}

    /**
     * The dead letters that share a {@link DeadLetter#errorId()}.
     *
     * @param count how many there are among those examined
     * @param firstAt when the oldest of them was stored
     * @param latest the newest of them, with its group, error and trace
     * @param pattern their reason, with {@code …} for the parts in which they may differ
     */
    record ErrorGroup(long count, Instant firstAt, DeadLetter latest, String pattern) {}

    /**
     * What a replay, a deletion or a retry did or, in a dry run, would do.
     *
     * @param done how many messages were replayed, deleted or made due
     * @param refused how many matched but stay where they are, by the reason, which holds no message's text
     */
    record Result(long done, Map<String, Long> refused) {

        /** The reason for ids that name no dead letter. */
        public static final String GONE =
                "No such dead letter is left. It may have been replayed or deleted meanwhile.";
    }
}
