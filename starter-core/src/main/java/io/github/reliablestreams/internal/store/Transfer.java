package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.entry.Partitions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Transfers due messages that have a schedule id from a stream's first partition, where they all wait, to the delayed
 * messages of their own partitions. No script can do that on a Cluster. So a transfer has a number, which each partition
 * accepts once, and any instance may finish a transfer that another began over a second ago.
 */
record Transfer(Redis redis, Keys first) {

    /** How long a transfer's number is kept, and so how long a half-finished transfer may wait without being repeated. */
    private static final long REMEMBERED_MILLIS = Duration.ofDays(7).toMillis();

    /** Transfers a bounded number of messages. Takes the least time to take for the present. */
    Done run(long leastTime) {
        String stream = Partitions.streamOf(first.name());
        int count = Layout.read(redis, stream).partitions().size();
        if (count == 1) {
            throw RedisFailure.unavailable("The stream's partition count is changing");
        }
        List<byte[]> keys = first.delayedAnd(first.transfer());
        Reply begun =
                redis.durably(first.stream(), writer -> Script.BEGIN_TRANSFER.run(writer, keys, leastTime, count));
        if (begun.items().isEmpty()) {
            return Done.NOTHING;
        }
        String number = begun.text(0);
        List<Keys> partitions = new ArrayList<>();
        shares(new Partitions(stream, Integer.parseInt(begun.text(1))), begun.get(2))
                .forEach((name, messages) -> {
                    Keys partition = redis.keysOf(name);
                    List<byte[]> own = partition.delayedAnd(partition.acceptedTransfer());
                    redis.durably(
                            partition.stream(),
                            writer -> Script.ACCEPT_TRANSFER.run(writer, own, number, REMEMBERED_MILLIS, messages));
                    partitions.add(partition);
                });
        return new Done(
                partitions,
                redis.run(Script.END_TRANSFER, keys, number, REMEMBERED_MILLIS).number());
    }

    /** Returns each partition's arguments. Every instance has to choose the same partition for a message. */
    private static Map<String, List<Object>> shares(Partitions routing, Reply messages) {
        Map<String, List<Object>> shares = new TreeMap<>();
        for (Reply message : messages.items()) {
            Fields fields = message.get(2).fields();
            String name = routing.keys().get(routing.indexFor(fields, message.text(0)::hashCode));
            List<Object> share = shares.computeIfAbsent(name, same -> new ArrayList<>());
            Collections.addAll(share, message.number(1), 2 * fields.count(), fields);
        }
        return shares;
    }

    /**
     * What a transfer has done.
     *
     * @param partitions those that have got messages
     * @param lost how many messages had been deleted by another client
     */
    record Done(List<Keys> partitions, long lost) {

        static final Done NOTHING = new Done(List.of(), 0);
    }
}
