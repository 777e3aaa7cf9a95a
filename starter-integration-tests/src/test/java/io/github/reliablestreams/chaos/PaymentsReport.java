package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Note.Event;
import io.github.reliablestreams.chaos.PaymentsSchedule.Kind;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Prints the verdict on the PostgreSQL deployment. */
final class PaymentsReport {

    private record Check(String label, Function<Tally, List<Integer>> findings) {}

    private static final List<Check> CHECKS = List.of(
            new Check("missing", Tally::missing),
            new Check("repeated", Tally::repeated),
            new Check("not committed", Tally::uncommitted),
            new Check("out of order", Tally::outOfOrder));

    private PaymentsReport() {}

    static void print(PaymentsVerdict verdict, Report report) {
        System.out.println();
        Report.row("", Stream.of(PaymentsSite.NAME));
        count("Faults", verdict.faults().size());
        for (Kind kind : Kind.values()) {
            count("  " + kind.label(), Collections.frequency(verdict.faults(), kind));
        }
        count("Committed orders", verdict.committed().size());
        count("  their keys", verdict.keysChecked());
        count("Rolled back on purpose", Note.count(verdict.notes(), Event.ROLLED_BACK));
        Report.failedSends(List.of(verdict.failed()));
        count("Misreported to their producer", verdict.misreported().size());
        count("Listener calls", Note.count(verdict.notes(), Event.CALLED));
        count("Dead letters", verdict.deadLetters());
        Report.row("Rows left in the outbox", Stream.of(outboxRows(verdict)));
        System.out.println();
        Report.row("", verdict.tallies().keySet().stream());
        Report.row("Entries or rows", verdict.tallies().values().stream().map(tally -> Report.number(tally.size())));
        for (Check check : CHECKS) {
            Report.row(
                    "  " + check.label(),
                    verdict.tallies().values().stream()
                            .map(check.findings())
                            .map(orders -> Report.number(orders.size())));
        }
        System.out.println();
        details(verdict);
        report.unexplainedFailures(PaymentsSite.NAME, verdict.failed());
    }

    static String conclusion(PaymentsVerdict verdict, long seed) {
        return "%s on %s with seed %d: %s."
                .formatted(verdict.passes() ? "PASSED" : "FAILED", PaymentsSite.NAME, seed, findings(verdict));
    }

    /** An order counts once, in however many streams and ledgers it is wrong. */
    static long orders(PaymentsVerdict verdict, Function<Tally, List<Integer>> findings) {
        return verdict.tallies().values().stream()
                .map(findings)
                .flatMap(List::stream)
                .distinct()
                .count();
    }

    static String findings(PaymentsVerdict verdict) {
        StringBuilder line = new StringBuilder();
        for (Check check : CHECKS) {
            line.append(orders(verdict, check.findings()))
                    .append(' ')
                    .append(check.label())
                    .append(", ");
        }
        return line
                + "%d misreported, %d unexplained failed sends, %d dead letters, left in the outbox: %s"
                        .formatted(
                                verdict.misreported().size(),
                                FailedSend.unexplained(verdict.failed()).size(),
                                verdict.deadLetters(),
                                outboxRows(verdict));
    }

    private static void details(PaymentsVerdict verdict) {
        verdict.tallies()
                .forEach((name, tally) -> CHECKS.forEach(check ->
                        examples(check.label() + " in " + name, check.findings().apply(tally))));
        examples("misreported to their producer", verdict.misreported());
        if (!verdict.hasShownEnough()) {
            System.out.printf(
                    "%s: too little ran. It takes a rollback, and order checked on %d keys%n",
                    PaymentsSite.NAME, PaymentsVerdict.FEWEST_KEYS);
        }
    }

    private static void examples(String finding, List<Integer> orders) {
        if (!orders.isEmpty()) {
            System.out.printf(
                    "%s: the first orders %s: %s%n",
                    PaymentsSite.NAME,
                    finding,
                    orders.stream().limit(Report.MOST_EXAMPLES).toList());
        }
    }

    private static String outboxRows(PaymentsVerdict verdict) {
        return verdict.outboxRows().isPresent()
                ? Report.number(verdict.outboxRows().getAsInt())
                : "no table";
    }

    private static void count(String label, long figure) {
        Report.row(label, Stream.of(Report.number(figure)));
    }
}
