package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Verdict.Loss;
import io.github.reliablestreams.chaos.Verdict.Repeat;
import io.github.reliablestreams.chaos.Workload.Group;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that happened on one deployment, by the journals and by Redis, and never by the library's own word. */
final class Ledger {

    private final List<Send> sends = new ArrayList<>();
    private final List<Send> failedReminders = new ArrayList<>();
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

    /** Adds a failed send or cancellation with a schedule id. Those have numbers of their own. */
    synchronized void addFailedReminder(Send call) {
        failedReminders.add(call);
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

    /** Adds an order or event that the {@link Archive} found in its stream. */
    synchronized void addStored(Entry entry) {
        stored.add(entry);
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
        runs.sort(Comparator.comparingLong(Run::start).thenComparingLong(Run::end));
        sends.sort(Comparator.comparingLong(Send::start).thenComparingInt(Send::number));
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
                confirmed.cardinality(),
                Stream.of(sends, failedReminders)
                        .flatMap(calls -> FailedSend.explain(Site.SENDER, calls, faults).stream())
                        .toList(),
                storedThoughRefused(),
                handled,
                deadLettered,
                wronglyDeadLettered,
                lost,
                retries,
                repeats,
                Order.of(
                        stored.stream()
                                .filter(entry -> Workload.isEvent(entry.number()))
                                .toList(),
                        ordered),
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
        return runs.stream().filter(run -> run.group() == group).toList();
    }

    private List<Integer> storedTwice() {
        BitSet seen = new BitSet();
        BitSet again = new BitSet();
        for (Entry entry : stored) {
            (seen.get(entry.number()) ? again : seen).set(entry.number());
        }
        return again.stream().boxed().toList();
    }

    /** A handler's call shows that the message was stored, even if a failover has undone the entry since. */
    private List<Integer> storedThoughRefused() {
        BitSet seen = new BitSet();
        stored.forEach(entry -> seen.set(entry.number()));
        runs.forEach(run -> seen.set(run.number()));
        return sends.stream()
                .filter(send -> send.outcome().isRefusal() && seen.get(send.number()))
                .map(Send::number)
                .toList();
    }

    private static Map<Group, BitSet> setForEachGroup() {
        return Arrays.stream(Group.values()).collect(Collectors.toMap(group -> group, group -> new BitSet()));
    }
}
