package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Workload.Group;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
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
        for (Run run : runs) {
            if (run.start() >= kill.start()
                    && !kill.hits(run.instance())
                    && held.getOrDefault(run.group(), Set.of()).contains(run.number())) {
                firstRuns.merge(List.of(run.group(), run.number()), run.start(), Math::min);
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
        Optional<Send> first = sends.stream()
                .filter(send -> send.confirmed() && send.start() >= fault.end())
                .min(Comparator.comparingInt(Send::number));
        if (first.isEmpty()) {
            return Optional.empty();
        }
        boolean anywhere = fault.kind() == Fault.Kind.KILL || fault.hits(Site.SENDER);
        Map<Group, Long> firstRuns = new EnumMap<>(Group.class);
        for (Run run : runs) {
            if (run.number() >= first.get().number() && (anywhere || fault.hits(run.instance()))) {
                firstRuns.merge(run.group(), run.start(), Math::min);
            }
        }
        if (firstRuns.size() < Group.values().length) {
            return Optional.empty();
        }
        return Optional.of(delay(fault, Math.max(first.get().end(), Collections.max(firstRuns.values())), Fault::over));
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
