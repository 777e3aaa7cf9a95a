package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.StreamAdmin.LastError;
import io.github.reliablestreams.StreamAdmin.Unfinished;
import io.github.reliablestreams.StreamAdmin.Unfinished.State;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.entry.EntryId;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an operator sees of one group's unfinished entries on one partition. */
public record GroupView(Redis redis, Keys keys, int partition, String group) {

    /** Lists the oldest entries that the group, which has read up to a position, has yet to finish. */
    public List<Unfinished> unfinished(EntryId position, int most) {
        Reply reply = redis.run(Script.UNFINISHED, scriptKeys(), group, position, most);
        return Stream.concat(
                        pending(reply),
                        reply.get(2).items().stream()
                                .map(id -> new Unfinished(id.text(), partition, State.UNREAD, null, 0, null, null)))
                .toList();
    }

    /** Returns those of some entries that are pending, by id. */
    public Map<String, Unfinished> lookUp(Collection<?> ids) {
        return pending(redis.run(Script.LOOK_UP, scriptKeys(), group, ids))
                .collect(Collectors.toMap(Unfinished::id, entry -> entry, (one, same) -> one));
    }

    public DueSet retries() {
        return DueSet.ofParked(redis, keys.due(group));
    }

    /** Makes those of some entries due that wait for a retry or are shelved, and returns their ids. */
    public List<String> retryNow(List<String> ids, boolean dryRun) {
        return redis.run(Script.RETRY_NOW, scriptKeys(), group, ConsumerName.PARKING, dryRun ? 1 : 0, ids)
                .map(Reply::text);
    }

    private List<byte[]> scriptKeys() {
        return List.of(keys.stream(), keys.due(group), keys.crashes(group), keys.waitingLetters(group));
    }

    private Stream<Unfinished> pending(Reply reply) {
        return reply.get(1).items().stream().map(entry -> describe(entry, reply.number(0)));
    }

    private Unfinished describe(Reply entry, long now) {
        String owner = entry.text(1);
        long score = entry.number(3);
        String[] error = entry.text(4).split(" ", 2);
        State state = stateOf(owner, score);
        return new Unfinished(
                entry.text(0),
                partition,
                state,
                state == State.IN_FLIGHT ? owner : null,
                (int) entry.number(2),
                state == State.RETRYING ? Duration.ofMillis(Math.max(score - now, 0)) : null,
                error.length == 2 ? new LastError(error[0], error[1]) : null);
    }

    private static State stateOf(String owner, long score) {
        if (!owner.equals(ConsumerName.PARKING)) {
            return owner.equals(ConsumerName.WAITING_LETTERS) ? State.FAILED : State.IN_FLIGHT;
        }
        if (score == 0) {
            return State.QUEUED;
        }
        return score >= Shelf.FIRST_SCORE ? State.SHELVED : State.RETRYING;
    }
}
