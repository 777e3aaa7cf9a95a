package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Reminder.Fact;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What became of the messages with a schedule id. No fault excuses a finding. Each list holds their numbers.
 *
 * @param unwanted those that were handled or stored though cancelled, replaced or refused
 */
record Reminders(
        int owed, int cancelled, int replaced, List<Integer> lost, List<Integer> unwanted, List<Integer> storedTwice) {

    static Reminders of(List<Reminder> facts) {
        Set<Integer> handled = new HashSet<>(numbers(facts, Fact.HANDLED));
        Set<Integer> stored = new HashSet<>();
        List<Integer> storedTwice = numbers(facts, Fact.STORED).stream()
                .filter(number -> !stored.add(number))
                .toList();
        List<Integer> owed = numbers(facts, Fact.OWED);
        return new Reminders(
                owed.size(),
                numbers(facts, Fact.CANCELLED).size(),
                numbers(facts, Fact.REPLACED).size(),
                owed.stream().filter(number -> !handled.contains(number)).toList(),
                numbers(facts, Fact.CANCELLED, Fact.REPLACED, Fact.REFUSED).stream()
                        .filter(number -> handled.contains(number) || stored.contains(number))
                        .toList(),
                storedTwice);
    }

    boolean isClean() {
        return lost.isEmpty() && unwanted.isEmpty() && storedTwice.isEmpty();
    }

    boolean hasEveryKind() {
        return owed > 0 && cancelled > 0 && replaced > 0;
    }

    private static List<Integer> numbers(List<Reminder> facts, Fact... wanted) {
        return facts.stream()
                .filter(reminder -> List.of(wanted).contains(reminder.fact()))
                .map(Reminder::number)
                .toList();
    }
}
