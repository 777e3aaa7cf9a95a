package io.github.reliablestreams.chaos;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.github.reliablestreams.chaos.Note.Event;
import io.github.reliablestreams.chaos.PaymentsSchedule.Kind;
import io.github.reliablestreams.chaos.Tally.Place;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * What the PostgreSQL deployment held at the end of its run.
 *
 * @param failed the orders whose transaction broke
 * @param committed the rows of the orders table, by number. They, and not the producers, say what was committed
 * @param tallies each stream and ledger, by name
 * @param outboxRows empty if there is no outbox table
 */
record PaymentsVerdict(
        List<Kind> faults,
        List<Note> notes,
        List<FailedSend> failed,
        Map<Integer, Place> committed,
        Map<String, Tally> tallies,
        int deadLetters,
        OptionalInt outboxRows) {

    static final int FEWEST_KEYS = Customers.ACCOUNTS / 2;

    /** Takes the order numbers in each stream and ledger, in the sequence in which they stand there. */
    static PaymentsVerdict of(
            List<Kind> faults,
            List<Note> notes,
            List<FailedSend> failed,
            Map<Integer, Place> committed,
            Map<String, List<Integer>> found,
            int deadLetters,
            OptionalInt outboxRows) {
        Map<String, Tally> tallies = new LinkedHashMap<>();
        found.forEach((name, numbers) -> tallies.put(name, Tally.of(committed, numbers)));
        return new PaymentsVerdict(faults, notes, failed, committed, tallies, deadLetters, outboxRows);
    }

    /** The orders whose producer saw a commit where the table has no row, or a rollback where it has one. */
    List<Integer> misreported() {
        return notes.stream()
                .filter(note ->
                        note.event() == (committed.containsKey(note.order()) ? Event.ROLLED_BACK : Event.COMMITTED))
                .map(Note::order)
                .toList();
    }

    /** The accounts that have more than one order, and so could be out of order. */
    long keysChecked() {
        return committed.values().stream().collect(groupingBy(Place::account, counting())).values().stream()
                .filter(orders -> orders > 1)
                .count();
    }

    boolean passes() {
        return isClean() && hasShownEnough();
    }

    boolean isClean() {
        return tallies.values().stream().allMatch(Tally::isClean)
                && misreported().isEmpty()
                && FailedSend.unexplained(failed).isEmpty()
                && deadLetters == 0
                && outboxRows.equals(OptionalInt.of(0));
    }

    /** A check that had nothing to look at finds nothing. */
    boolean hasShownEnough() {
        return Note.count(notes, Event.ROLLED_BACK) > 0 && keysChecked() >= FEWEST_KEYS;
    }
}
