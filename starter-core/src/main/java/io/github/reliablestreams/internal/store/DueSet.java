package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Reply;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a sorted set of entry ids by due time.
 *
 * @param parked whether those are a group's, where the entries with the score 0 wait behind their key and are left out
 * @param offset what the scores that it reads have been raised by
 * @param end the score before which it stops
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record DueSet(Redis redis, byte[] key, boolean parked, long offset, double end) {

    /** This is added to the due time of a delayed message that needs a {@link Transfer}. {@code delayed.lua} has it too. */
    static final long TO_TRANSFER = 1L << 43;

    static DueSet ofParked(Redis redis, byte[] key) {
        return new DueSet(redis, key, true, 0, Double.POSITIVE_INFINITY);
    }

    static DueSet ofDelayed(Redis redis, Keys keys) {
        return new DueSet(redis, keys.delayedDueTimes(), false, 0, TO_TRANSFER);
    }

    static DueSet ofMessagesToTransfer(Redis redis, Keys keys) {
        return new DueSet(redis, keys.delayedDueTimes(), false, TO_TRANSFER, Double.POSITIVE_INFINITY);
    }

    /** Returns those that have one score, but for the first so many. */
    public List<Due> at(double score, long skip, int most) {
        return range(score + offset, score + offset, skip, most);
    }

    public List<Due> after(double score, int most) {
        if (!parked || score >= 0) {
            return range("(" + (offset == 0 ? score : Math.max(score, -1) + offset), "(" + end, 0, most);
        }
        List<Due> all = new ArrayList<>(range("(" + score, "(0", 0, most));
        all.addAll(after(0, most - all.size()));
        return all;
    }

    /** Returns when a delayed message is due, whether or not it has to be transferred. */
    public @Nullable Instant timeOf(String id) {
        Reply score = redis.call("ZSCORE", key, id);
        return score.isNil() ? null : Instant.ofEpochMilli((long) scoreOf(score) % TO_TRANSFER);
    }

    private List<Due> range(Object least, Object greatest, long skip, int most) {
        List<Reply> found = redis.call("ZRANGEBYSCORE", key, least, greatest, "WITHSCORES", "LIMIT", skip, most)
                .items();
        List<Due> all = new ArrayList<>();
        for (int i = 0; i < found.size(); i += 2) {
            all.add(new Due(found.get(i).text(), scoreOf(found.get(i + 1)) - offset));
        }
        return all;
    }

    private static double scoreOf(Reply score) {
        return Double.parseDouble(score.text());
    }

    public record Due(String id, double score) {}
}
