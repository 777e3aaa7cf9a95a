package io.github.reliablestreams.chaos;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides whether the faults of one deployment explain a repeat. */
final class Excuses {

    /** How long a result may take from its handler's end to Redis, and on to the replica. */
    static final long SETTLING_MILLIS = 1000;

    /** The default lease is 15 s, and its last renewal may be 4 s old. A shorter absence costs no lease. */
    static final long LEASE_AT_RISK_MILLIS = 11_000;

    private final List<Fault> faults;
    private final Map<String, List<Absence>> absences = new HashMap<>();

    Excuses(List<Fault> faults) {
        // An instance that is asked to stop has Redis until it has written its results, and a full server takes them.
        this.faults = faults.stream()
                .filter(fault -> fault.kind() != Fault.Kind.ROLLING_RESTART && fault.kind() != Fault.Kind.FULL_SERVER)
                .sorted(Comparator.comparingLong(Fault::start))
                .toList();
    }

    /**
     * Returns the kind of fault that explains why the same work ran twice. Usually the earlier run lost its claim. The
     * later one did if its instance froze between taking the message and calling the handler.
     */
    Optional<Fault.Kind> explain(Run earlier, Run later) {
        return lostClaim(earlier, later).or(() -> lostClaim(later, earlier));
    }

    /** Of two absences that both fit, the later one is what kept the result from Redis. */
    private Optional<Fault.Kind> lostClaim(Run run, Run rival) {
        return absences.computeIfAbsent(run.instance(), this::absencesOf).stream()
                .filter(absence -> run.end() >= absence.start() - timeToSettle(run) && run.start() <= absence.over())
                .flatMap(absence -> absence.lostClaimsBy(rival.start()).stream())
                .reduce((first, next) -> next);
    }

    private long timeToSettle(Run run) {
        boolean waitsForReplica = run.ending() == Run.Ending.REJECTED
                && faults.stream().anyMatch(fault -> fault.kind() == Fault.Kind.FAILOVER && fault.start() <= run.end());
        return SETTLING_MILLIS + (waitsForReplica ? Fault.REPLICA_WAIT_MILLIS : 0);
    }

    private List<Absence> absencesOf(String instance) {
        List<Absence> all = new ArrayList<>();
        for (Fault fault : faults) {
            if (fault.hits(instance)) {
                if (all.isEmpty() || fault.start() > all.get(all.size() - 1).over()) {
                    all.add(new Absence(new ArrayList<>()));
                }
                all.get(all.size() - 1).faults().add(fault);
                if (fault.kind() == Fault.Kind.KILL) {
                    break;
                }
            }
        }
        return all;
    }

    /** Faults that kept one instance from Redis with no break between them, in order. */
    private record Absence(List<Fault> faults) {

        long start() {
            return faults.get(0).start();
        }

        long over() {
            return faults.stream().mapToLong(Fault::over).max().orElseThrow();
        }

        /** Returns the fault by which, at the given time, Redis could have given the instance's messages away. */
        Optional<Fault.Kind> lostClaimsBy(long time) {
            for (Fault fault : faults) {
                boolean forgets = fault.kind() == Fault.Kind.KILL || fault.kind() == Fault.Kind.FAILOVER;
                if (forgets && fault.start() <= time) {
                    return Optional.of(fault.kind());
                }
            }
            if (Math.min(time, over()) - start() < LEASE_AT_RISK_MILLIS) {
                return Optional.empty();
            }
            return faults.stream()
                    .max(Comparator.comparingLong(fault -> fault.over() - fault.start()))
                    .map(Fault::kind);
        }
    }
}
