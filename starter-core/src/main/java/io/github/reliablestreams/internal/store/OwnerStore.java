package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Reply;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Which instance of an ordered listener reads which partition. */
public final class OwnerStore {

    private final Redis redis;
    private final List<byte[]> keys;
    private final String group;
    private final String consumer;
    private final int partitions;

    public OwnerStore(Redis redis, String stream, String group, String consumer, int partitions) {
        Keys names = new Keys(stream);
        this.redis = redis;
        this.keys = List.of(names.stream(), names.owners(group));
        this.group = group;
        this.consumer = consumer;
        this.partitions = partitions;
    }

    /** Joins the instances or stays among them, and returns this one's partitions. With no lease it leaves. */
    public Set<Integer> renew(Duration lease) {
        return assign(lease).items().stream()
                .map(partition -> (int) partition.number())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Gives this instance's partitions to the others. */
    public void leave() {
        assign(Duration.ZERO);
    }

    private Reply assign(Duration lease) {
        return Script.ASSIGN.run(
                redis.shared(keys.get(0)),
                keys,
                request ->
                        request.add(group).add(consumer).add(lease.toMillis()).add(partitions));
    }
}
