package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Verdict.Loss;
import io.github.reliablestreams.chaos.Verdict.Repeat;
import io.github.reliablestreams.chaos.Workload.Group;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** All that happened on one deployment, by the journals and by Redis, and never by the library's own word. */
final class Ledger {

    private final List<Send> sends = new ArrayList<>();
    private final List<Run> runs = new ArrayList<>();
    private final List<Entry> stored = new ArrayList<>();
    private final List<Reminder> reminders = new ArrayList<>();
    private final List<Fault> faults = new ArrayList<>();
    private final Map<Fault, Map<Group, Set<Integer>>> heldAtKill = new LinkedHashMap<>();
    private final BitSet confirmed = new BitSet();
    private final Map<Group, BitSet> succeeded = setForEachGroup();
    private final Map<Group, BitSet> deadLetters = setForEachGroup();

    synchronized void add(Send send) {
        sends.add(send);
        confirmed.set(send.number(), send.confirmed());
    }

    synchronized void add(Run run) {
        runs.add(run);
        if (run.ending() == Run.Ending.SUCCEEDED) {
            succeeded.get(run.group()).set(run.work());
        }
    }

    synchronized void add(Reminder reminder) {
        reminders.add(reminder);
    }

    synchronized void add(Fault fault) {
        faults.add(fault);
    }

    synchronized void addKill(Fault kill, Map<Group, Set<Integer>> held) {
        faults.add(kill);
        heldAtKill.put(kill, held);
    }

    synchronized void addDeadLetter(Group group, int number) {
        deadLetters.get(group).set(number);
    }

    /** Adds an event that is in its partition at the end of the run. */
    synchronized void addStored(Entry event) {
        stored.add(event);
    }

    synchronized int confirmedSends() {
        return confirmed.cardinality();
    }

    synchronized int runs() {
        return runs.size();
    }

    synchronized int faults() {
        return faults.size();
    }

    synchronized Verdict close() {
        int handled = 0;
        int deadLettered = 0;
        int wronglyDeadLettered = 0;
        int retries = 0;
        List<Loss> lost = new ArrayList<>();
        List<Repeat> repeats = new ArrayList<>();
        Excuses excuses = new Excuses(faults);
        for (Group group : Group.values()) {
            Map<Integer, List<Run>> histories = runsOf(group).stream().collect(Collectors.groupingBy(Run::work));
            for (int number : confirmed.stream().filter(group::gets).toArray()) {
                if (succeeded.get(group).get(group.work(number))) {
                    handled++;
                } else if (deadLetters.get(group).get(number)) {
                    deadLettered++;
                    wronglyDeadLettered += Workload.failsForGood(number) ? 0 : 1;
                } else {
                    lost.add(new Loss(group, number, histories.getOrDefault(group.work(number), List.of())));
                }
            }
            for (List<Run> history : histories.values()) {
                for (int i = 1; i < history.size(); i++) {
                    Run earlier = history.get(i - 1);
                    Run later = history.get(i);
                    if (later.isRetryOf(earlier)) {
                        retries++;
                    } else {
                        repeats.add(new Repeat(earlier, later, excuses.explain(earlier, later)));
                    }
                }
            }
        }
        List<Run> ordered = runsOf(Group.TRACKING);
        Delays delays = new Delays(faults, sends, runs);
        return new Verdict(
                List.copyOf(faults),
                confirmedSends(),
                sends.size() - confirmedSends(),
                handled,
                deadLettered,
                wronglyDeadLettered,
                lost,
                retries,
                repeats,
                Order.of(stored, ordered),
                DueTimes.of(sends, ordered),
                storedTwice(),
                Reminders.of(reminders),
                faults.stream()
                        .flatMap(fault -> delays.recovery(fault).stream())
                        .toList(),
                heldAtKill.entrySet().stream()
                        .flatMap(kill -> delays.takeover(kill.getKey(), kill.getValue()).stream())
                        .toList());
    }

    private List<Run> runsOf(Group group) {
        return runs.stream()
                .filter(run -> run.group() == group)
                .sorted(Comparator.comparingLong(Run::start).thenComparingLong(Run::end))
                .toList();
    }

    private List<Integer> storedTwice() {
        Set<Integer> seen = new HashSet<>();
        return stored.stream()
                .map(Entry::number)
                .filter(number -> !seen.add(number))
                .distinct()
                .toList();
    }

    private static Map<Group, BitSet> setForEachGroup() {
        return Arrays.stream(Group.values()).collect(Collectors.toMap(group -> group, group -> new BitSet()));
    }
}
