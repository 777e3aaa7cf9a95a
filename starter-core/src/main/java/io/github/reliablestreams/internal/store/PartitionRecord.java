package io.github.reliablestreams.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.entry.Partitions;
import io.github.reliablestreams.internal.observe.Text;
import java.util.List;

/**
 * A stream's partition count in Redis, which every application that uses the stream has to agree with. No record means
 * one partition, so a stream that isn't partitioned costs no key.
 */
public final class PartitionRecord {

    private static final long RECENT = SECONDS.toNanos(3);

    private final Redis redis;
    private final String stream;
    private final Keys keys;
    private final int count;

    private volatile boolean agreed;
    private volatile long agreedAt;

    public PartitionRecord(Redis redis, String stream, int count) {
        this.redis = redis;
        this.stream = stream;
        this.keys = redis.keysOf(stream);
        this.count = count;
    }

    /** Refuses start-up if this count is wrong. Tells whether Redis could be asked; if not, the first use will. */
    public boolean checkAtStart() {
        try {
            compare();
            return true;
        } catch (RedisFailure unreachable) {
            return !unreachable.isPassing();
        }
    }

    /** Fails unless this count was right when last checked, or is now. */
    public void ensure() {
        if (!agreed) {
            check();
        }
    }

    /** Fails unless this count was right within the last few seconds, or is now. */
    void ensureRecently() {
        if (!agreed || redis.scheduler().monotonicTime() - agreedAt > RECENT) {
            check();
        }
    }

    /** Compares this count with the record, which it writes if there is none, and fails if messages would go unread. */
    public void check() {
        try {
            compare();
        } catch (ConfigurationException wrong) {
            throw RedisFailure.refused(String.valueOf(wrong.getMessage()));
        }
    }

    private void compare() {
        Reply counts = redis.call("MGET", keys.partitionCount(), keys.lastPartitionCount());
        if (counts.get(0).isNil() && !counts.get(1).isNil()) {
            refuseSurplusPartitions(Integer.parseInt(counts.text(1)));
        }
        String recorded = counts.get(0).isNil() ? "1" : counts.text(0);
        boolean stranded = false;
        if (count > 1) {
            Reply found = inspect(keys, Integer.toString(count));
            recorded = found.get(0).text();
            stranded = found.get(1).number() == 1;
        }
        if (!recorded.isEmpty() && !recorded.equals(Integer.toString(count))) {
            agreed = false;
            throw new ConfigurationException(
                    configured() + ", but Redis has " + Text.oneLine(recorded) + " on record for it.",
                    "Set its partitions to " + Text.oneLine(recorded) + ". " + stepsToChange());
        }
        if (stranded) {
            throw leftUnread(keys, 1);
        }
        agreedAt = redis.scheduler().monotonicTime();
        agreed = true;
    }

    /** Finds out whether a record of more partitions was deleted before they were finished. */
    private void refuseSurplusPartitions(int earlierCount) {
        for (int partition = count == 1 ? 0 : count; partition < earlierCount; partition++) {
            Keys surplus = redis.keysOf(Partitions.keyOf(stream, partition));
            if (inspect(surplus, "").number(1) == 1) {
                throw leftUnread(surplus, earlierCount);
            }
        }
        if (count == 1) {
            redis.call("DEL", keys.lastPartitionCount());
        }
    }

    private Reply inspect(Keys of, String countToRecord) {
        return redis.run(
                Script.RECORD_PARTITIONS,
                List.of(of.stream(), of.delayedDueTimes(), of.partitionCount(), of.lastPartitionCount()),
                countToRecord);
    }

    private ConfigurationException leftUnread(Keys of, int earlierCount) {
        return new ConfigurationException(
                configured() + ", so nothing would read the unfinished or delayed messages of the key "
                        + Text.quote(of.redisKey()) + ".",
                "Finish them with partitions set to " + earlierCount + ", or delete that key if nobody needs them. "
                        + stepsToChange());
    }

    private String configured() {
        return "The stream " + Text.quote(stream) + " has partitions = " + count + " in this application";
    }

    private String stepsToChange() {
        return "To change the count safely: stop every sender; wait until each group has finished the stream and no"
                + " delayed message waits; stop the listeners; run DEL "
                + Text.quote(new String(keys.partitionCount(), UTF_8))
                + "; start the listeners with the new count, and then the senders.";
    }
}
