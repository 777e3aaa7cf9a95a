package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One consumer's view of its group on one stream key, with a method for each change of an entry's state. */
public final class GroupStore {

    /** The most entries to pass to one command. */
    public static final int PAGE = 1000;

    /** The most to pass to a script, during which Redis serves no one else. {@code frame.lua} has the same number. */
    public static final int SCRIPT_PAGE = 200;

    private final Redis redis;
    private final Keys keys;
    private final String group;
    private final String consumer;
    private final List<byte[]> groupKeys;
    private final List<byte[]> signKeys;

    private volatile boolean left;

    public GroupStore(Redis redis, String key, String group, String consumer) {
        this.redis = redis;
        this.keys = redis.keysOf(key);
        this.group = group;
        this.consumer = consumer;
        this.signKeys = List.of(keys.paused(group), keys.delayedDueTimes(), keys.due(group), keys.crashes(group));
        this.groupKeys = List.of(
                keys.stream(),
                keys.due(group),
                keys.crashes(group),
                keys.reservations(group),
                keys.waitingLetters(group));
    }

    public String key() {
        return keys.name();
    }

    public String consumer() {
        return consumer;
    }

    public DelayStore delayed() {
        return new DelayStore(redis, keys);
    }

    /** Creates the group unless it exists, and describes the stream that it was created on. */
    public Optional<Creation> createGroup(boolean skipExisting) {
        List<Reply> reply = run(Script.CREATE_GROUP, skipExisting ? "$" : "0").items();
        if (reply.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new Creation(
                reply.get(0).number(), reply.stream().skip(1).map(Reply::text).toList()));
    }

    /** Throws if the server refuses a command that retries and takeovers need. It changes no entry. */
    public void rehearse() {
        run(Script.REHEARSE, consumer);
    }

    /**
     * Also keeps this consumer's idle time within its lease, so that it doesn't pass for abandoned.
     *
     * @param hasRecords whether the group may have records of parked entries, which can outlive those
     */
    public Survey survey(Duration lease, boolean hasRecords) {
        Reply reply = run(Script.SURVEY, left ? "" : consumer, lease.toMillis() / 5, hasRecords ? 1 : 0);
        return new Survey(ParkedEntries.of(reply.get(0)), reply.get(1).map(Member::of), reply.number(2));
    }

    /** Goes through the ids that a consumer has held for some time without renewing, a page at a time. */
    public void forEachPage(String owner, long leastIdleMillis, int mostPages, Consumer<List<String>> action) {
        String afterId = "0-0";
        for (int pages = 0; pages < mostPages; pages++) {
            List<String> page = redis.call(
                            "XPENDING",
                            stream(),
                            group,
                            "IDLE",
                            leastIdleMillis,
                            "(" + afterId,
                            "+",
                            SCRIPT_PAGE,
                            owner)
                    .map(pending -> pending.text(0));
            if (!page.isEmpty()) {
                action.accept(page);
            }
            if (page.size() < SCRIPT_PAGE) {
                return;
            }
            afterId = page.get(SCRIPT_PAGE - 1);
        }
    }

    /** Takes one round trip, with a script for each page. */
    public List<Ownership> renew(List<String> ids) {
        List<Supplier<List<Ownership>>> replies = new ArrayList<>();
        for (int from = 0; from < ids.size(); from += SCRIPT_PAGE) {
            List<String> page = ids.subList(from, Math.min(from + SCRIPT_PAGE, ids.size()));
            replies.add(start(Script.RENEW, List.of(stream()), page.size(), group, consumer, page));
        }
        return replies.stream().flatMap(reply -> reply.get().stream()).toList();
    }

    /** Parks entries that the owner still has, and has not renewed for the given time. */
    public List<Ownership> park(String owner, long leastIdleMillis, List<Parking> entries) {
        return startParking(owner, leastIdleMillis, entries).get();
    }

    /** Like {@link #park}, but returns what awaits the reply. */
    public Supplier<List<Ownership>> startParking(String owner, long leastIdleMillis, List<Parking> entries) {
        List<String> each = entries.stream()
                .map(entry -> entry.id() + " " + entry.attempt() + " " + entry.reason() + " " + entry.delayMillis()
                        + " " + entry.error())
                .toList();
        return start(Script.PARK, groupKeys, each.size(), group, owner, ConsumerName.PARKING, leastIdleMillis, each);
    }

    /** Parks, as due, a page of the pending entries that no consumer owns. */
    public Adopted adoptOwnerless() {
        Reply reply = run(Script.ADOPT, ConsumerName.PARKING);
        return new Adopted((int) reply.number(0), reply.get(1).map(Reply::text));
    }

    /** Makes parked entries due that have no due time. */
    public void reschedule(List<String> ids) {
        redis.call(
                "ZADD",
                keys.due(group),
                "NX",
                ids.stream().map(id -> List.of(0, id)).toList());
    }

    public void forgetPast(List<String> ids) {
        redis.call("HDEL", keys.crashes(group), ids);
    }

    public boolean isParked(String id) {
        return !redis.call("XPENDING", stream(), group, id, id, 1, ConsumerName.PARKING)
                .items()
                .isEmpty();
    }

    public void acknowledge(List<String> ids) {
        redis.call("XACK", stream(), group, ids);
    }

    /** Returns the microseconds until the rate limit's next turn, and books it if that is within the given time. */
    public long bookTurn(long messages, double microsEach, long withinMicros) {
        List<byte[]> turnKeys = List.of(stream(), keys.lastTurn(group));
        return redis.run(Script.TAKE_TURN, turnKeys, group, microsEach, messages, withinMicros)
                .number();
    }

    /** Removes a consumer unless it owns entries, and tells whether it is gone. */
    public boolean removeConsumer(String name) {
        if (name.equals(consumer)) {
            left = true;
        }
        return run(Script.REMOVE_CONSUMER, name).number() == 1;
    }

    /** Runs a script that takes the stream and the group's records as its keys, and the group as its first argument. */
    Reply run(Script script, Object... afterGroup) {
        return redis.run(script, groupKeys, group, List.of(afterGroup));
    }

    Redis redis() {
        return redis;
    }

    Keys keys() {
        return keys;
    }

    byte[] stream() {
        return keys.stream();
    }

    String group() {
        return group;
    }

    /** Returns the keys whose existence {@link Lookouts} asks about. */
    List<byte[]> signKeys() {
        return signKeys;
    }

    List<byte[]> groupKeys() {
        return groupKeys;
    }

    /** Sends a script that checks who owns so many entries, and returns what awaits its reply. */
    private Supplier<List<Ownership>> start(Script script, List<byte[]> scriptKeys, int count, Object... arguments) {
        Supplier<Reply> reply = script.start(redis.shared(stream()), scriptKeys, request -> request.addEach(arguments));
        return () -> ownerships(count, reply);
    }

    static List<Ownership> ownerships(int count, Supplier<Reply> script) {
        Ownership[] byCode = Ownership.values();
        try {
            return script.get().map(code -> byCode[(int) code.number() + 1]);
        } catch (RedisFailure failure) {
            if (failure.kind() == RedisFailure.Kind.NO_GROUP) {
                return Collections.nCopies(count, Ownership.NOT_OWNER);
            }
            throw failure;
        }
    }

    public record Creation(long entries, List<String> otherGroups) {}

    /** How many entries were parked, and the ids of those that turned out to be deleted. */
    public record Adopted(int parked, List<String> lost) {}

    /**
     * A group at one instant.
     *
     * @param ownerless how many of its pending entries no consumer owns
     */
    public record Survey(ParkedEntries parked, List<Member> members, long ownerless) {

        public long pendingOf(Predicate<String> consumers) {
            long pending = 0;
            for (Member member : members) {
                pending += consumers.test(member.name()) ? member.pending() : 0;
            }
            return pending;
        }
    }

    public record Member(String name, long pending, long idleMillis) {

        static Member of(Reply reply) {
            return new Member(reply.text(0), reply.number(1), reply.number(2));
        }
    }

    /** What a script found when it checked that an entry is still its owner's. */
    public enum Ownership {
        DELETED,
        NOT_OWNER,
        OWNER
    }
}
