package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.entry.EntryId;
import java.time.Duration;
import java.util.List;

/** An operator's changes to one group. Each is as durable as a send, and safe to repeat if it fails part of the way. */
public record GroupSwitch(Redis redis, Keys whole, List<Keys> partitions, String group, KeyShards shards) {

    /** Pauses the group, and returns for how long all of its partitions have been paused. */
    public Duration pause() {
        long least = Long.MAX_VALUE;
        for (Keys keys : partitions) {
            Reply millis = durably(keys, Script.PAUSE, List.of(keys.stream(), keys.paused(group)));
            least = Math.min(least, millis.number());
        }
        return Duration.ofMillis(least);
    }

    /** Tells whether the group was paused. */
    public boolean resume() {
        long flags = 0;
        for (Keys keys : partitions) {
            flags += redis.durably(keys.stream(), writer -> writer.call(new Request("DEL", keys.paused(group))))
                    .number();
        }
        return flags > 0;
    }

    /**
     * Moves the group on one partition, unless it is not paused there or has entries in flight.
     *
     * @param position the id to go on after
     * @param forgetFrom the first of the parked entries to forget
     */
    public boolean seek(int partition, EntryId position, EntryId forgetFrom) {
        Keys keys = partitions.get(partition);
        List<byte[]> scriptKeys = List.of(keys.stream(), keys.due(group), keys.crashes(group), keys.paused(group));
        long result;
        do {
            result = durably(keys, Script.SEEK, scriptKeys, ConsumerName.PARKING, position, forgetFrom)
                    .number();
        } while (result > 0);
        return result == 0;
    }

    /** An entry that is still pending takes its key again before it runs. */
    public void forgetReservations() {
        shards.reservationHashes().forEach(hash -> redis.call("DEL", hash));
    }

    /** Completed idempotency keys can't be listed, and expire by themselves. */
    public void remove() {
        forgetReservations();
        redis.call("DEL", whole.lastTurn(group), whole.owners(group), whole.failures(group));
        for (Keys keys : partitions) {
            List<byte[]> scriptKeys = List.of(
                    keys.stream(),
                    keys.due(group),
                    keys.crashes(group),
                    keys.paused(group),
                    keys.dropped(group),
                    keys.waitingLetters(group));
            durably(keys, Script.REMOVE_GROUP, scriptKeys);
        }
    }

    private Reply durably(Keys keys, Script script, List<byte[]> scriptKeys, Object... afterGroup) {
        return redis.durably(keys.stream(), writer -> script.run(writer, scriptKeys, group, List.of(afterGroup)));
    }
}
