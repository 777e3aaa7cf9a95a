package io.github.reliablestreams.chaos;

import static io.github.reliablestreams.fixture.Conditions.await;

import io.github.reliablestreams.chaos.Workload.Group;
import io.github.reliablestreams.fixture.Topology;
import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.models.stream.PendingMessage;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import tools.jackson.databind.json.JsonMapper;

/** What Redis itself has on record, read with plain commands. */
final class Books {

    private final Topology topology;

    Books(Topology topology) {
        this.topology = topology;
    }

    static String deadLettersOf(String stream) {
        return stream + ":dlq";
    }

    /** The numbers of the messages that are pending for the consumers of one process. */
    Map<Group, Set<Integer>> heldBy(long pid) {
        Map<Group, Set<Integer>> held = new EnumMap<>(Group.class);
        for (Group group : Group.values()) {
            held.put(group, await("Redis lists what is pending").until(() -> heldBy(pid, group), Objects::nonNull));
        }
        return held;
    }

    /** Whether no delayed message waits, and each group has read every entry and has none pending. */
    boolean isDrained() {
        return Workload.redisKeys().stream().allMatch(this::isDrained);
    }

    /** Returns an archive that copies the streams to a journal. */
    Archive archiveTo(Journal journal) {
        List<String> withScheduleIds = Workload.keysWithScheduleIds();
        return new Archive(topology, Workload.redisKeys(), (key, entry) -> {
            if (withScheduleIds.contains(key)) {
                journal.write(new Reminder(Reminder.Fact.STORED, number(entry)));
            } else {
                journal.writeStored(Entry.of(number(entry), entry.getId()));
            }
        });
    }

    /** Enters the dead letters, which are never trimmed. */
    void readInto(Ledger ledger) {
        for (String stream : List.of(Workload.ORDERS, Workload.EVENTS)) {
            for (StreamMessage<String, String> letter : entries(deadLettersOf(stream))) {
                String group = letter.getBody().get("original_group");
                ledger.addDeadLetter(Group.valueOf(group.toUpperCase(Locale.ROOT)), number(letter));
            }
        }
    }

    boolean isDrained(String partition) {
        var redis = topology.redis();
        // First, since a message that is appended meanwhile must be seen in one place or the other.
        if (redis.zcard("{" + partition + "}:delayed") > 0) {
            return false;
        }
        return redis.xinfoGroups(partition).stream()
                .map(group -> (List<?>) group)
                .filter(group -> !field(group, "name").equals(Archive.GROUP))
                .allMatch(group -> field(group, "pending").equals(0L)
                        && entriesAfter(partition, (String) field(group, "last-delivered-id"), "+", 1)
                                .isEmpty());
    }

    List<StreamMessage<String, String>> entriesAfter(String key, String id, String upTo, int most) {
        return topology.redis().xrange(key, Range.create("(" + id, upTo), Limit.from(most));
    }

    private Set<Integer> heldBy(long pid, Group group) {
        var redis = topology.redis();
        Set<Integer> held = new HashSet<>();
        for (String partition : group.partitions()) {
            redis.xpending(partition, group.label(), Range.unbounded(), Limit.from(Integer.MAX_VALUE)).stream()
                    .filter(pending -> pending.getConsumer().contains("-" + pid + ":"))
                    .map(PendingMessage::getId)
                    .flatMap(id -> redis.xrange(partition, Range.create(id, id)).stream())
                    .forEach(entry -> held.add(number(entry)));
        }
        return held;
    }

    List<StreamMessage<String, String>> entries(String key) {
        return topology.redis().xrange(key, Range.unbounded());
    }

    private static Object field(List<?> pairs, String name) {
        return pairs.get(pairs.indexOf(name) + 1);
    }

    private static int number(StreamMessage<String, String> entry) {
        return JsonMapper.shared()
                .readValue(entry.getBody().get("payload"), Workload.Message.class)
                .number();
    }
}
