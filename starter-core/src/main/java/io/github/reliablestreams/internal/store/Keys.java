package io.github.reliablestreams.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.internal.client.Topology;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The names of one stream's keys. Helper keys share the stream's Cluster slot, unless they are {@link #spreadOverSlots},
 * and no stream, group, type or key text makes two of them the same.
 */
public final class Keys {

    private static final Pattern PLAIN_IDEMPOTENCY_KEY = Pattern.compile("\\{[^}]+}[^:]*:(handled:[^:]*|sent):[^:]*:");
    private static final Pattern IDEMPOTENCY_KEYS = Pattern.compile("\\{[^}]+}[^:]*:((?<listeners>handled)|sent):");

    /** Two, three, four, six or twelve primaries get equal shares of these. */
    private static final int SHARDS = 12;

    private final String keyPrefix;
    private final String stream;
    private final byte[] streamKey;

    /** What every helper key begins with. */
    private final String stem;

    private final int stemBytes;

    /** The key prefix has no braces. It comes before every key, and again in the helpers' hash tag. */
    public Keys(String keyPrefix, String stream) {
        this(keyPrefix, stream, stemOf(keyPrefix + stream));
    }

    private Keys(String keyPrefix, String stream, String stem) {
        this.keyPrefix = keyPrefix;
        this.stream = stream;
        this.streamKey = (keyPrefix + stream).getBytes(UTF_8);
        this.stem = keyPrefix + stem;
        this.stemBytes = this.stem.getBytes(UTF_8).length;
    }

    /** Tells whether a name has the form that an idempotency key had in format 1, which reveals that key. */
    public static boolean isIdempotencyKey(@Nullable String name) {
        return name != null && PLAIN_IDEMPOTENCY_KEY.matcher(name).lookingAt();
    }

    /** Tells whose idempotency keys a name without the key prefix holds, or returns null if it holds none. */
    static @Nullable IdempotencyKind idempotencyKind(String name) {
        Matcher parts = IDEMPOTENCY_KEYS.matcher(name);
        if (!parts.lookingAt()) {
            return null;
        }
        return parts.group("listeners") != null ? IdempotencyKind.LISTENERS : IdempotencyKind.SENDERS;
    }

    /** A name with a hash tag asks for one slot, and its partitions are there too. */
    boolean spreadsIdempotencyKeys(int partitions) {
        return partitions > 1 && stream.indexOf('}') < 0;
    }

    /** Returns names for helper keys in each of twelve equal ranges of Cluster slots. */
    List<Keys> spreadOverSlots() {
        Map<Integer, Keys> byRange = new TreeMap<>();
        for (int number = 0; byRange.size() < SHARDS; number++) {
            String tag = redisKey() + ":" + number;
            byRange.computeIfAbsent(
                    Topology.slotOf(tag.getBytes(UTF_8)) * SHARDS / Topology.SLOTS,
                    range -> new Keys(keyPrefix, stream, "{" + tag + "}spread"));
        }
        return List.copyOf(byRange.values());
    }

    /** The name that the application uses, without the key prefix. */
    String name() {
        return stream;
    }

    /** The stream's own key as text, with the key prefix. */
    public String redisKey() {
        return keyPrefix + stream;
    }

    byte[] stream() {
        return streamKey;
    }

    /** Returns what a partition's name adds to this stream's, which is nothing if the stream has no partitions. */
    String suffixOf(String partition) {
        return partition.substring(stream.length());
    }

    Keys deadLetters() {
        return new Keys(keyPrefix, stream + StreamSettings.DEAD_LETTER_SUFFIX);
    }

    /** A sorted set of the group's parked entries, by due time. */
    byte[] due(String group) {
        return helper("due:" + escape(group));
    }

    /** A hash of what last went wrong with each of the group's unfinished entries: an error, or a consumer's death. */
    byte[] crashes(String group) {
        return helper("crashes:" + escape(group));
    }

    /** A hash of how the group's methods have been failing. */
    byte[] failures(String group) {
        return helper("failing:" + escape(group));
    }

    /** A hash of the idempotency keys that the group's unfinished entries have reserved. */
    byte[] reservations(String group) {
        return helper("held:" + escape(group));
    }

    /** The same in format 1, which has the keys' names in place of their digests. */
    byte[] plainReservations(String group) {
        return helper("reserved:" + escape(group));
    }

    /** A hash of why entries failed whose dead letters wait to be written. */
    byte[] waitingLetters(String group) {
        return helper("failed:" + escape(group));
    }

    /** The last turn under the group's rate limit. */
    byte[] lastTurn(String group) {
        return helper("turn:" + escape(group));
    }

    /** A hash of the instances of an ordered listener, and of the partitions that each reads. */
    byte[] owners(String group) {
        return helper("owners:" + escape(group));
    }

    /** A stream whose last entry tells those instances that a partition has moved. */
    byte[] moves(String group) {
        return helper("owners:" + escape(group) + ":moves");
    }

    /** Exists while the group is paused. */
    byte[] paused(String group) {
        return helper("paused:" + escape(group));
    }

    /** Exists for a while after a sender has dropped entries that the group had not read. */
    byte[] dropped(String group) {
        return helper("dropped:" + escape(group));
    }

    /** The number of partitions, if there is more than one. */
    byte[] partitionCount() {
        return helper("partitions");
    }

    /** The number that was last on record, which outlives the record's deletion. */
    byte[] lastPartitionCount() {
        return helper("last-partitions");
    }

    /** A listener's idempotency key. */
    public StoredKey handled(String group, IdempotencyKey key) {
        return new StoredKey(helper("handled:" + escape(group) + ":" + escape(key.type()) + ":" + key.value()));
    }

    /** The index of a {@link KeyTable} of the idempotency keys that the group has completed. */
    byte[] handledIndex(String group) {
        return helper("handled:" + escape(group));
    }

    /** Exists while the group may have completed idempotency keys that are {@link #spreadOverSlots}. */
    byte[] spreadNote(String group) {
        return helper("spread:" + escape(group));
    }

    /** A sorted set of the delayed messages, by due time. */
    byte[] delayedDueTimes() {
        return helper("delayed");
    }

    /** A stream of the delayed messages' fields. */
    byte[] delayedEntries() {
        return helper("delayed-entries");
    }

    /** A hash of the delayed messages' schedule ids. */
    byte[] scheduleIds() {
        return helper("schedule-ids");
    }

    /** The keys that {@code delayed.lua} takes, and after them a script's own. */
    List<byte[]> delayedAnd(byte[]... own) {
        List<byte[]> all = new ArrayList<>(List.of(streamKey, delayedDueTimes(), delayedEntries(), scheduleIds()));
        Collections.addAll(all, own);
        return all;
    }

    /** The latest transfer of due messages from the first partition to their own. */
    byte[] transfer() {
        return helper("transfer");
    }

    /** The number of the last such transfer that this partition has accepted. */
    byte[] acceptedTransfer() {
        return helper("accepted-transfer");
    }

    /** A sender's idempotency key. */
    StoredKey sent(IdempotencyKey key) {
        return new StoredKey(helper("sent:" + escape(key.type()) + ":" + key.value()));
    }

    /** The index of a {@link KeyTable} of the senders' idempotency keys. */
    byte[] sentIndex() {
        return helper("sent");
    }

    /** The result of a producer's last batch. */
    byte[] receipt(String producer) {
        return helper("receipt:" + escape(producer));
    }

    /** A hash of the outbox relay whose turn it is, and of the receipts of rows that may still be in the database. */
    byte[] relay() {
        return helper("relay");
    }

    /** Exists while dead letters are being replayed. */
    byte[] replayLock() {
        return helper("replaying");
    }

    /** A key for scripts that need to write, or to try to, with no effect. */
    byte[] scratch() {
        return helper("scratch");
    }

    /** A key that is never written. */
    byte[] absent() {
        return helper("absent");
    }

    /** Redis Enterprise hashes a key by its last braces, so a closing brace after the stream's would change the slot. */
    boolean mayBeRefused(byte[] idempotencyKey) {
        if (isTooLong(idempotencyKey)) {
            return true;
        }
        for (int i = stemBytes; i < idempotencyKey.length; i++) {
            if (idempotencyKey[i] == '}') {
                return true;
            }
        }
        return false;
    }

    /** ElastiCache Serverless refuses a longer key. */
    static boolean isTooLong(byte[] name) {
        return name.length > 4096;
    }

    private byte[] helper(String name) {
        return (stem + ":" + name).getBytes(UTF_8);
    }

    private static String escape(@Nullable String part) {
        if (part == null) {
            return "";
        }
        return part.indexOf('%') < 0 && part.indexOf(':') < 0
                ? part
                : part.replace("%", "%25").replace(":", "%3A");
    }

    /** A name with a closing brace can't be a hash tag, so it follows a tag of the same slot. */
    private static String stemOf(String key) {
        return key.indexOf('}') < 0 ? "{" + key + "}" : "{" + tagFor(key) + "}" + escape(key);
    }

    private static String tagFor(String stream) {
        int open = stream.indexOf('{');
        int close = stream.indexOf('}', open + 1);
        if (open >= 0 && close > open + 1) {
            return stream.substring(open + 1, close);
        }
        int slot = Topology.slotOf(stream.getBytes(UTF_8));
        int tag = 0;
        while (Topology.slotOf(Integer.toString(tag).getBytes(UTF_8)) != slot) {
            tag++;
        }
        return Integer.toString(tag);
    }

    enum IdempotencyKind {
        LISTENERS,
        SENDERS
    }
}
