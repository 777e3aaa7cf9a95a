package io.github.reliablestreams.chaos;

import static io.github.reliablestreams.chaos.Workload.STREAM;
import static io.github.reliablestreams.fixture.Conditions.await;

import io.github.reliablestreams.chaos.Workload.Group;
import io.github.reliablestreams.fixture.Topology;
import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.models.stream.PendingMessage;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.json.JsonMapper;

/** What Redis itself has on record, read with plain commands. */
final class Books {

    static final String DEAD_LETTERS = STREAM + ":dlq";

    private final Topology topology;

    Books(Topology topology) {
        this.topology = topology;
    }

    /** The numbers of the messages that are pending for the consumers of one process. */
    Map<Group, Set<Integer>> heldBy(long pid) {
        Map<Group, Set<Integer>> held = new EnumMap<>(Group.class);
        for (Group group : Group.values()) {
            held.put(group, await("Redis lists what is pending").until(() -> heldBy(pid, group), Objects::nonNull));
        }
        return held;
    }

    /** Whether both groups have read every entry and have none pending. */
    boolean isDrained() {
        String last = topology.redis().xrevrange(STREAM, Range.unbounded(), Limit.from(1)).stream()
                .map(StreamMessage::getId)
                .findFirst()
                .orElse("0-0");
        return topology.redis().xinfoGroups(STREAM).stream()
                .map(group -> (List<?>) group)
                .allMatch(group -> field(group, "pending").equals(0L)
                        && field(group, "last-delivered-id").equals(last));
    }

    void readDeadLettersInto(Ledger ledger) {
        for (StreamMessage<String, String> letter : topology.redis().xrange(DEAD_LETTERS, Range.unbounded())) {
            String group = letter.getBody().get("original_group");
            ledger.addDeadLetter(Group.valueOf(group.toUpperCase(Locale.ROOT)), number(letter));
        }
    }

    private Set<Integer> heldBy(long pid, Group group) {
        var redis = topology.redis();
        return redis.xpending(STREAM, group.label(), Range.unbounded(), Limit.from(Integer.MAX_VALUE)).stream()
                .filter(pending -> pending.getConsumer().contains("-" + pid + ":"))
                .map(PendingMessage::getId)
                .flatMap(id -> redis.xrange(STREAM, Range.create(id, id)).stream())
                .map(Books::number)
                .collect(Collectors.toSet());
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
