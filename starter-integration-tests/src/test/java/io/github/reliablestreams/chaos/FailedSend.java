package io.github.reliablestreams.chaos;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A send that failed or stayed unconfirmed.
 *
 * @param explanation the fault that explains the failure. Without one, the run fails
 */
record FailedSend(String instance, Send send, Optional<Fault.Kind> explanation) {

    /** The default {@code send.timeout}, less a margin since the library measures it on another clock. */
    private static final long TIMEOUT_MILLIS = 9900;

    /** Ties each of one instance's failed sends to a fault, by the kind of its failure and by its time. */
    static List<FailedSend> explain(String instance, List<Send> sends, List<Fault> faults) {
        List<Fault> own = faults.stream()
                .filter(fault -> fault.hits(instance))
                .sorted(Comparator.comparingLong(Fault::start))
                .toList();
        List<FailedSend> failed = new ArrayList<>();
        for (Send send : sends) {
            if (!send.confirmed()) {
                List<Fault> meanwhile = own.stream()
                        .filter(fault -> fault.start() <= send.end() && send.start() <= fault.overForSends())
                        .toList();
                failed.add(new FailedSend(instance, send, cause(send, meanwhile).map(Fault::kind)));
            }
        }
        return failed;
    }

    static List<FailedSend> unexplained(List<FailedSend> failed) {
        return failed.stream().filter(send -> send.explanation().isEmpty()).toList();
    }

    private static Optional<Fault> cause(Send send, List<Fault> faults) {
        Optional<Fault> full =
                only(faults, Fault.Kind.FULL_SERVER::equals).stream().findFirst();
        List<Fault> breaks = only(faults, Fault.Kind::breaksRedisConnections);
        return switch (send.outcome()) {
            case FULL -> full;
            case REJECTED -> causeOfTimeout(send, breaks);
            // A full server refuses the retry of a send whose first reply was lost, and so leaves it in doubt.
            case UNCONFIRMED -> causeOfTimeout(send, breaks).or(() -> full.flatMap(unused -> longest(send, breaks)));
            case DISCONNECTED -> longest(send, only(faults, Fault.Kind::breaksDatabaseConnections));
            case CONFIRMED, UNEXPECTED -> Optional.empty();
        };
    }

    /** A send must keep trying for its whole timeout, and get through if it has Redis for half of that time. */
    private static Optional<Fault> causeOfTimeout(Send send, List<Fault> breaks) {
        long withoutRedis = 0;
        long countedUntil = send.start();
        for (Fault fault : breaks) {
            withoutRedis += overlap(fault, countedUntil, send.end());
            countedUntil = Math.max(countedUntil, fault.overForSends());
        }
        boolean excused = send.end() - send.start() >= TIMEOUT_MILLIS && withoutRedis > TIMEOUT_MILLIS / 2;
        return excused ? longest(send, breaks) : Optional.empty();
    }

    private static Optional<Fault> longest(Send send, List<Fault> faults) {
        return faults.stream().max(Comparator.comparingLong(fault -> overlap(fault, send.start(), send.end())));
    }

    private static long overlap(Fault fault, long from, long until) {
        return Math.max(0, Math.min(until, fault.overForSends()) - Math.max(from, fault.start()));
    }

    private static List<Fault> only(List<Fault> faults, Predicate<Fault.Kind> wanted) {
        return faults.stream().filter(fault -> wanted.test(fault.kind())).toList();
    }
}
