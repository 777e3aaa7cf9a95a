package io.github.reliablestreams.chaos;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Whether each event first started only after its predecessor had finished. No fault excuses one that didn't.
 *
 * @param checked how many first starts had a predecessor
 * @param keys how many keys those had
 */
record Order(int checked, int keys, List<Overtaking> overtakings) {

    record Overtaking(Run first, int predecessor, List<Run> runsOfPredecessor) {}

    /**
     * Predecessors come from the partitions, as the {@link Archive} found them. So an unconfirmed send is one if it was stored, and
     * a delayed one stands where it was appended. An entry that a failover undid is nobody's, as it may never finish,
     * but it had its own to wait for.
     *
     * @param runs those of the ordered group, by their start
     */
    static Order of(List<Entry> stored, List<Run> runs) {
        Map<Integer, NavigableSet<Entry>> byKey = stored.stream()
                .collect(groupingBy(
                        entry -> Workload.key(entry.number()),
                        toCollection(() -> new TreeSet<>(Comparator.comparingLong(Entry::id)))));
        Map<Entry, List<Run>> histories = runs.stream().collect(groupingBy(Run::entry));
        int checked = 0;
        BitSet keys = new BitSet();
        List<Overtaking> overtakings = new ArrayList<>();
        for (List<Run> history : histories.values()) {
            Run first = history.get(0);
            int key = Workload.key(first.number());
            Entry predecessor = byKey.containsKey(key) ? byKey.get(key).lower(first.entry()) : null;
            if (predecessor == null) {
                continue;
            }
            checked++;
            keys.set(key);
            List<Run> before = histories.getOrDefault(predecessor, List.of());
            if (before.stream().noneMatch(run -> run.isFinal() && run.end() <= first.start())) {
                overtakings.add(new Overtaking(first, predecessor.number(), before));
            }
        }
        overtakings.sort(
                Comparator.comparingLong(overtaking -> overtaking.first().start()));
        return new Order(checked, keys.cardinality(), overtakings);
    }
}
