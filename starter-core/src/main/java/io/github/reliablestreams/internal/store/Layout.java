package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.entry.Partitions;
import io.github.reliablestreams.internal.observe.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/** A stream's keys, going by the partition count that Redis has on record and not by this application's settings. */
public record Layout(Redis redis, Keys keys, Partitions routing, List<KeyView> partitions) {

    public static Layout read(Redis redis, String stream) {
        Keys keys = redis.keysOf(stream);
        Reply record = redis.call("GET", keys.partitionCount());
        String count = record.isNil() ? "1" : record.text();
        if (!count.matches("[1-9]\\d{0,2}")) {
            throw RedisFailure.refused("Its partition count is on record as " + Text.quote(count));
        }
        Partitions routing = new Partitions(stream, Integer.parseInt(count));
        List<KeyView> partitions = routing.keys().stream()
                .map(key -> new KeyView(redis, redis.keysOf(key)))
                .toList();
        return new Layout(redis, keys, routing, partitions);
    }

    public String stream() {
        return keys.name();
    }

    public int partitionFor(Fields fields) {
        return routing.indexFor(fields);
    }

    public KeyView deadLetters() {
        return new KeyView(redis, keys.deadLetters());
    }

    /** Returns each partition's delayed messages, and last those that wait in the first partition for a transfer. */
    public List<DueSet> delayed() {
        List<DueSet> sets =
                new ArrayList<>(partitions.stream().map(KeyView::delayed).toList());
        sets.add(DueSet.ofMessagesToTransfer(redis, partitions.get(0).keys()));
        return sets;
    }

    /** Describes each partition in turn. */
    public List<KeyState> describe() {
        List<KeyState> states = new ArrayList<>();
        Set<String> groups = Set.of();
        for (KeyView partition : partitions) {
            KeyState state = partition.describe(groups);
            states.add(state);
            groups = state.groups().keySet();
        }
        return states;
    }

    /** Returns the partitions of each ordered consumer whose lease lasts beyond a time. */
    public Map<String, List<Integer>> owners(String group, Instant time) {
        List<Reply> names =
                owners(group, IntStream.range(0, partitions.size()).boxed().toList());
        Map<String, List<Integer>> owned = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            if (!names.get(i).isNil()) {
                owned.computeIfAbsent(names.get(i).text(), name -> new ArrayList<>())
                        .add(i);
            }
        }
        if (!owned.isEmpty()) {
            Iterator<Reply> leases = owners(group, owned.keySet()).iterator();
            for (String name : List.copyOf(owned.keySet())) {
                Reply end = leases.next();
                if (end.isNil() || Double.parseDouble(end.text()) < time.toEpochMilli()) {
                    owned.remove(name);
                }
            }
        }
        return owned;
    }

    public GroupView view(int partition, String group) {
        return new GroupView(redis, partitions.get(partition).keys(), partition, group);
    }

    public List<FailureStore.Failing> failures(String group) {
        return new FailureStore(redis, stream(), group).read();
    }

    /** Returns the server's clock. */
    public Instant time() {
        return Instant.EPOCH.plus(redis.shared(keys.stream()).serverMicros(), ChronoUnit.MICROS);
    }

    public GroupSwitch group(String group) {
        return new GroupSwitch(
                redis, keys, partitions.stream().map(KeyView::keys).toList(), group, shardsOf(group));
    }

    public ReplayStore replays() {
        return new ReplayStore(redis, keys, UUID.randomUUID().toString());
    }

    boolean spreadsKeys() {
        return keys.spreadsIdempotencyKeys(partitions.size());
    }

    KeyShards shardsOf(String group) {
        return KeyShards.of(redis, keys, group, spreadsKeys(), Duration.ZERO);
    }

    private List<Reply> owners(String group, Collection<?> fields) {
        return redis.call("HMGET", keys.owners(group), fields).items();
    }
}
