package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Workload.Group;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Measures how long one deployment took to get over each fault. */
final class Delays {

    /** @param alone whether no other fault was in the way */
    record Delay(Fault fault, long millis, boolean alone) {}

    private final List<Fault> faults;
    private final List<Send> sends;
    private final List<Run> runs;

    /** Takes the sends and the runs by their start. */
    Delays(List<Fault> faults, List<Send> sends, List<Run> runs) {
        this.faults = faults;
        this.sends = sends;
        this.runs = runs;
    }

    /**
     * The time from a kill until the last of the consumer's messages began to run elsewhere. Those that never ran again
     * are left out: each was a duplicate of a finished order, or else the ledger counts it as lost.
     *
     * @param held the numbers that Redis listed as the dead consumer's, whether or not it had begun them
     */
    Optional<Delay> takeover(Fault kill, Map<Group, Set<Integer>> held) {
        Map<List<Object>, Long> firstRuns = new HashMap<>();
        int all = held.values().stream().mapToInt(Set::size).sum();
        for (Run run : from(kill.start(), runs, Run::start)) {
            if (!kill.hits(run.instance())
                    && held.getOrDefault(run.group(), Set.of()).contains(run.number())) {
                firstRuns.putIfAbsent(List.of(run.group(), run.number()), run.start());
            }
            if (firstRuns.size() == all) {
                break;
            }
        }
        // Reconnecting after an earlier fault is over long before the lease passes.
        return firstRuns.values().stream().max(Long::compare).map(time -> delay(kill, time, Fault::end));
    }

    /**
     * The time from a fault's end until messages sent after it were confirmed and ran in every group: on the consumer
     * that it hit, if that one lives. So it includes catching up. Empty if the consumer or the sending ended first.
     */
    Optional<Delay> recovery(Fault fault) {
        Optional<Send> first = from(fault.end(), sends, Send::start).stream()
                .filter(Send::confirmed)
                .findFirst();
        if (first.isEmpty()) {
            return Optional.empty();
        }
        boolean anywhere = fault.kind() == Fault.Kind.KILL || fault.hits(Site.SENDER);
        Set<Group> atWork = EnumSet.noneOf(Group.class);
        for (Run run : from(fault.end(), runs, Run::start)) {
            if (run.number() >= first.get().number() && (anywhere || fault.hits(run.instance()))) {
                atWork.add(run.group());
                if (atWork.size() == Group.values().length) {
                    return Optional.of(delay(fault, Math.max(first.get().end(), run.start()), Fault::over));
                }
            }
        }
        return Optional.empty();
    }

    /** Returns those that start at the time or later. An hour has millions, too many to scan for each fault. */
    private static <T> List<T> from(long time, List<T> sorted, ToLongFunction<T> start) {
        int low = 0;
        int high = sorted.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (start.applyAsLong(sorted.get(middle)) < time) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return sorted.subList(low, sorted.size());
    }

    private Delay delay(Fault fault, long until, ToLongFunction<Fault> outOfTheWay) {
        // A fault that comes when the delay is already over its target is no excuse for it.
        long judgedUntil = Math.min(until, fault.end() + Report.TAKEOVER_TARGET_MILLIS);
        boolean alone = faults.stream()
                .noneMatch(other -> !other.equals(fault)
                        && other.start() < judgedUntil
                        && outOfTheWay.applyAsLong(other) > fault.end());
        return new Delay(fault, until - fault.end(), alone);
    }
}
