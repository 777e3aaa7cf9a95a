package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Delays.Delay;
import io.github.reliablestreams.chaos.Workload.Group;
import java.util.List;
import java.util.Optional;

/**
 * One deployment's closed ledger. From {@code handled} on, a message counts once for each group, and each confirmed
 * send is handled, dead-lettered or lost.
 *
 * @param wronglyDeadLettered those of the dead letters whose handler would have succeeded
 */
record Verdict(
        List<Fault> faults,
        int confirmed,
        int unconfirmed,
        int handled,
        int deadLettered,
        int wronglyDeadLettered,
        List<Loss> lost,
        int retries,
        List<Repeat> repeats,
        List<Delay> recoveries,
        List<Delay> takeovers) {

    record Loss(Group group, int number, List<Run> runs) {}

    record Repeat(Run earlier, Run later, Optional<Fault.Kind> explanation) {}

    List<Repeat> unexplained() {
        return repeats.stream().filter(repeat -> repeat.explanation().isEmpty()).toList();
    }

    /** A run in which nothing was sent has shown nothing. */
    boolean passes() {
        return confirmed > 0 && lost.isEmpty() && unexplained().isEmpty();
    }
}
