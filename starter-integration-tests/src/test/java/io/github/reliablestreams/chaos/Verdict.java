package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Delays.Delay;
import io.github.reliablestreams.chaos.Workload.Group;
import java.util.List;
import java.util.Optional;

/**
 * One deployment's closed ledger. From {@code handled} on, a message counts once for each of its groups, and each
 * confirmed send is handled, dead-lettered or lost.
 *
 * @param failed the sends and cancellations that failed or stayed unconfirmed, with or without a schedule id
 * @param wronglyDeadLettered those of the dead letters whose handler would have succeeded
 * @param storedTwice the orders and events that are in their stream more than once
 */
record Verdict(
        List<Fault> faults,
        int confirmed,
        List<FailedSend> failed,
        List<Integer> storedThoughRefused,
        int handled,
        int deadLettered,
        int wronglyDeadLettered,
        List<Loss> lost,
        int retries,
        List<Repeat> repeats,
        Order order,
        DueTimes dueTimes,
        List<Integer> storedTwice,
        Reminders reminders,
        List<Delay> recoveries,
        List<Delay> takeovers) {

    record Loss(Group group, int number, List<Run> runs) {}

    record Repeat(Run earlier, Run later, Optional<Fault.Kind> explanation) {}

    List<Repeat> unexplained() {
        return repeats.stream().filter(repeat -> repeat.explanation().isEmpty()).toList();
    }

    boolean passes() {
        return isClean() && hasShownEnough();
    }

    boolean isClean() {
        return lost.isEmpty()
                && FailedSend.unexplained(failed).isEmpty()
                && storedThoughRefused.isEmpty()
                && unexplained().isEmpty()
                && order.overtakings().isEmpty()
                && dueTimes.early().isEmpty()
                && storedTwice.isEmpty()
                && reminders.isClean();
    }

    /** A check that had nothing to look at finds nothing. */
    boolean hasShownEnough() {
        return confirmed > 0 && order.keys() >= Workload.KEYS && dueTimes.checked() > 0 && reminders.hasEveryKind();
    }
}
