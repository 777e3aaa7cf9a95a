package io.github.reliablestreams.internal.admin;

import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.store.KeyState;
import io.github.reliablestreams.internal.store.Layout;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.springframework.util.ConcurrentLruCache;

/** Adds a stream's partitions up. */
public final class Statistics {

    private final Backlogs backlogs = new Backlogs();
    private final ConcurrentLruCache<List<String>, Speedometer> speedometers =
            new ConcurrentLruCache<>(1024, streamAndGroup -> new Speedometer());

    Backlogs backlogs() {
        return backlogs;
    }

    void forgetRate(String stream, String group) {
        speedometers.remove(List.of(stream, group));
    }

    /** The flag says whether to include rates, recent dead letters and the partitions' owners, which gauges don't need. */
    StreamStats of(Layout layout, List<KeyState> states, boolean inFull) {
        Set<String> names = new TreeSet<>();
        states.forEach(state -> names.addAll(state.groups().keySet()));
        Map<String, LongSummaryStatistics> lags = lags(layout, states, names);
        Instant time = states.get(0).time();

        RecentLetters recent = new RecentLetters();
        if (inFull && !names.isEmpty()) {
            recent.read(layout.deadLetters(), time);
        }

        List<StreamStats.Group> groups = new ArrayList<>();
        for (String name : names) {
            List<KeyState.Group> parts =
                    states.stream().map(state -> state.group(name)).toList();
            LongSummaryStatistics lag = lags.get(name);
            groups.add(new StreamStats.Group(
                    name,
                    lag == null ? null : lag.getSum(),
                    oldestUnfinished(states, name),
                    sum(parts, KeyState.Group::pending),
                    sum(parts, KeyState.Group::inFlight),
                    sum(parts, part -> part.parked() - part.queued()),
                    sum(parts, KeyState.Group::queued),
                    inFull
                            ? speedometers.get(List.of(layout.stream(), name)).rate(name, layout.partitions(), states)
                            : null,
                    parts.stream().anyMatch(KeyState.Group::paused),
                    consumers(parts, inFull ? layout.owners(name, time) : Map.of()),
                    sum(parts, KeyState.Group::shelved),
                    sum(parts, KeyState.Group::givenUp),
                    // A dead letter goes only when someone replays or deletes it.
                    !StreamSettings.holdsDeadLetters(layout.stream())
                            && states.stream().anyMatch(state -> isLosingUnread(state, name)),
                    recent.count(name),
                    recent.newest(name),
                    layout.failures(name).stream()
                            .map(last -> new StreamStats.Failure(
                                    last.method(), last.failedAt(), last.kind(), last.reason(), last.outageSince()))
                            .toList()));
        }
        return new StreamStats(
                layout.stream(),
                time,
                states.size(),
                sum(states, KeyState::length),
                sum(states, KeyState::delayed),
                states.stream()
                        .map(KeyState::nextDelayedAt)
                        .filter(Objects::nonNull)
                        .min(Comparator.naturalOrder())
                        .orElse(null),
                // Read last, so that a group that shows as drained has all its dead letters counted.
                layout.deadLetters().length(),
                List.copyOf(groups));
    }

    /**
     * Our senders record what they drop. Another program's trimming shows only where Redis's lag counts trimmed entries. A
     * place before the first entry proves nothing by itself, since finished entries are trimmed up to that place.
     */
    private static boolean isLosingUnread(KeyState state, String name) {
        KeyState.Group group = state.group(name);
        EntryId first = state.first();
        return group.droppedUnread()
                || (first != null && first.isAfter(group.position()) && group.reportedLag() > state.length());
    }

    /** Sums up each group's lags on the partitions. Leaves out the groups whose lag is unknown on any. */
    private Map<String, LongSummaryStatistics> lags(Layout layout, List<KeyState> states, Set<String> names) {
        Map<String, LongSummaryStatistics> lags = new HashMap<>();
        names.forEach(name -> lags.put(name, new LongSummaryStatistics()));
        Backlogs.Counting counting = backlogs.begin();
        for (int i = 0; i < states.size(); i++) {
            KeyState state = states.get(i);
            Map<String, EntryId> behind = names.stream()
                    .filter(name -> state.group(name).firstUnread() != null)
                    .collect(Collectors.toMap(
                            name -> name, name -> state.group(name).position()));
            Map<EntryId, Long> counts =
                    counting.after(behind.values(), layout.partitions().get(i), state);
            behind.forEach((name, position) -> {
                Long count = counts.get(position);
                LongSummaryStatistics lag = lags.get(name);
                if (count == null) {
                    lags.remove(name);
                } else if (lag != null) {
                    // The count comes a moment after the group was seen to have an unread entry.
                    lag.accept(Math.max(count, 1));
                }
            });
        }
        return lags;
    }

    private static Duration oldestUnfinished(List<KeyState> states, String group) {
        return states.stream()
                .flatMap(state -> state.group(group).firstUnfinished().stream()
                        .map(id -> Duration.between(id.instant(), state.time())))
                .filter(age -> !age.isNegative())
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    /** Redis doesn't list a partition's owner as a consumer until that owner has read something. */
    private static List<StreamStats.Consumer> consumers(List<KeyState.Group> parts, Map<String, List<Integer>> owners) {
        Map<String, List<GroupStore.Member>> members = new TreeMap<>();
        owners.keySet().forEach(name -> members.put(name, new ArrayList<>()));
        parts.stream()
                .flatMap(part -> part.consumers().stream())
                .forEach(member -> members.computeIfAbsent(member.name(), name -> new ArrayList<>())
                        .add(member));
        return members.entrySet().stream()
                .map(same -> new StreamStats.Consumer(
                        same.getKey(),
                        sum(same.getValue(), GroupStore.Member::pending),
                        Duration.ofMillis(same.getValue().stream()
                                .mapToLong(GroupStore.Member::idleMillis)
                                .min()
                                .orElse(0)),
                        List.copyOf(owners.getOrDefault(same.getKey(), List.of()))))
                .toList();
    }

    private static <T> long sum(List<T> parts, ToLongFunction<T> figure) {
        return parts.stream().mapToLong(figure).sum();
    }
}
