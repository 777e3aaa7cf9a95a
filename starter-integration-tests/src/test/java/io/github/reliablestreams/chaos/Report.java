package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Delays.Delay;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints progress and the ledger. Every time is in seconds since the run began. */
final class Report {

    static final long TAKEOVER_TARGET_MILLIS = 20_000;

    static final int MOST_EXAMPLES = 5;

    private final long began = System.currentTimeMillis();

    void progress(String text) {
        System.out.printf("%8s  %s%n", at(System.currentTimeMillis()), text);
    }

    void ledger(Map<String, Verdict> verdicts) {
        Collection<Verdict> all = verdicts.values();
        System.out.println();
        row("", Stream.concat(verdicts.keySet().stream(), Stream.of("all")));
        count("Faults", all, verdict -> verdict.faults().size());
        all.stream()
                .flatMap(verdict -> verdict.faults().stream())
                .map(Fault::kind)
                .distinct()
                .sorted()
                .forEach(kind ->
                        count("  " + kind.label(), all, verdict -> occurrences(verdict.faults(), Fault::kind, kind)));
        count("Confirmed sends", all, Verdict::confirmed);
        failedSends(columns(all)
                .map(column -> column.stream()
                        .flatMap(verdict -> verdict.failed().stream())
                        .toList())
                .toList());
        count(
                "  stored though refused",
                all,
                verdict -> verdict.storedThoughRefused().size());
        count("Handled, once for each group", all, Verdict::handled);
        count("Dead-lettered", all, Verdict::deadLettered);
        count("  though not meant to fail", all, Verdict::wronglyDeadLettered);
        count("Lost", all, verdict -> verdict.lost().size());
        count("Retries", all, Verdict::retries);
        count("Repeats", all, verdict -> verdict.repeats().size());
        all.stream()
                .flatMap(verdict -> verdict.repeats().stream())
                .flatMap(repeat -> repeat.explanation().stream())
                .distinct()
                .sorted()
                .forEach(kind -> count(
                        "  after a " + kind.label(),
                        all,
                        verdict -> occurrences(verdict.repeats(), Verdict.Repeat::explanation, Optional.of(kind))));
        count("  unexplained", all, verdict -> verdict.unexplained().size());
        count("Starts checked for order", all, verdict -> verdict.order().checked());
        count("  their keys", all, verdict -> verdict.order().keys());
        count("  out of order", all, verdict -> verdict.order().overtakings().size());
        count("Delayed messages run", all, verdict -> verdict.dueTimes().checked());
        count("  early", all, verdict -> verdict.dueTimes().early().size());
        count("Messages appended twice", all, verdict -> verdict.storedTwice().size());
        count("Schedule ids: messages owed", all, verdict -> verdict.reminders().owed());
        count("  never handled", all, verdict -> verdict.reminders().lost().size());
        count("  cancelled", all, verdict -> verdict.reminders().cancelled());
        count("  replaced", all, verdict -> verdict.reminders().replaced());
        count(
                "  delivered all the same",
                all,
                verdict -> verdict.reminders().unwanted().size());
        count(
                "  appended twice",
                all,
                verdict -> verdict.reminders().storedTwice().size());
        longest("Longest recovery", all, Verdict::recoveries);
        longest("Longest takeover after a kill", all, Verdict::takeovers);
        count("  kills measured that way", all, verdict -> occurrences(verdict.takeovers(), Delay::alone, true));
        System.out.println();
    }

    /** Prints the rows that count failed sends by the fault that explains them. */
    static void failedSends(List<List<FailedSend>> columns) {
        row("Failed or unconfirmed sends", columns.stream().map(failed -> number(failed.size())));
        columns.stream()
                .flatMap(List::stream)
                .flatMap(failed -> failed.explanation().stream())
                .distinct()
                .sorted()
                .forEach(kind -> failedSends("  during a " + kind.label(), columns, Optional.of(kind)));
        failedSends("  that no fault explains", columns, Optional.empty());
    }

    private static void failedSends(String label, List<List<FailedSend>> columns, Optional<Fault.Kind> explanation) {
        row(label, columns.stream().map(failed -> number(occurrences(failed, FailedSend::explanation, explanation))));
    }

    void unexplainedFailures(String site, List<FailedSend> failed) {
        FailedSend.unexplained(failed).stream()
                .limit(MOST_EXAMPLES)
                .forEach(failure -> System.out.printf(
                        "%s: no fault explains why number %d, sent by %s at %s, failed at %s (%s)%n",
                        site,
                        failure.send().number(),
                        failure.instance(),
                        at(failure.send().start()),
                        at(failure.send().end()),
                        failure.send().outcome().label()));
    }

    /** Prints the first findings of each kind. */
    void details(String site, Verdict verdict) {
        verdict.recoveries().stream()
                .max(Comparator.comparingLong(Delay::millis))
                .ifPresent(delay ->
                        System.out.printf("%s: the longest recovery followed %s%n", site, describe(delay.fault())));
        verdict.takeovers().stream()
                .filter(delay -> delay.alone() && delay.millis() > TAKEOVER_TARGET_MILLIS)
                .forEach(delay -> System.out.printf(
                        "%s: the takeover after %s took %s, over the target of %s%n",
                        site, describe(delay.fault()), seconds(delay.millis()), seconds(TAKEOVER_TARGET_MILLIS)));
        unexplainedFailures(site, verdict.failed());
        verdict.storedThoughRefused().stream()
                .limit(MOST_EXAMPLES)
                .forEach(number -> System.out.printf("%s: message %d was stored though refused%n", site, number));
        verdict.lost().stream()
                .limit(MOST_EXAMPLES)
                .forEach(loss -> System.out.printf(
                        "%s: %s lost message %d. Its runs: %s%n",
                        site,
                        loss.group().label(),
                        loss.number(),
                        loss.runs().stream().map(this::describe).toList()));
        verdict.unexplained().stream()
                .limit(MOST_EXAMPLES)
                .forEach(repeat -> System.out.printf(
                        "%s: no fault explains why %s ran %s and then %s%n",
                        site, repeat.later().group().label(), describe(repeat.earlier()), describe(repeat.later())));
        verdict.order().overtakings().stream()
                .limit(MOST_EXAMPLES)
                .forEach(overtaking -> System.out.printf(
                        "%s: %s started before its predecessor, message %d, had finished. That one's runs: %s%n",
                        site,
                        describe(overtaking.first()),
                        overtaking.predecessor(),
                        overtaking.runsOfPredecessor().stream()
                                .map(this::describe)
                                .toList()));
        verdict.dueTimes().early().stream()
                .limit(MOST_EXAMPLES)
                .forEach(early -> System.out.printf(
                        "%s: %s started %d ms before it was due%n",
                        site,
                        describe(early.first()),
                        early.due() - early.first().start()));
        verdict.storedTwice().stream()
                .limit(MOST_EXAMPLES)
                .forEach(number -> System.out.printf("%s: message %d was appended more than once%n", site, number));
        if (!verdict.reminders().isClean()) {
            System.out.printf("%s: messages with a schedule id went wrong: %s%n", site, verdict.reminders());
        }
        if (!verdict.hasShownEnough()) {
            System.out.printf(
                    "%s: too little ran. It takes confirmed sends, delayed, replaced and cancelled messages, and order checked on %s keys%n",
                    site, number(Workload.KEYS));
        }
    }

    private String describe(Fault fault) {
        return "the " + Fault.describe(fault.kind(), fault.instance()) + " at " + at(fault.start());
    }

    private String describe(Run run) {
        return "message %d, attempt %d, on %s at %s (%s%s)"
                .formatted(
                        run.number(),
                        run.attempt(),
                        run.instance(),
                        at(run.start()),
                        run.ending().name().toLowerCase(Locale.ROOT),
                        run.ending() == Run.Ending.UNFINISHED ? "" : " at " + at(run.end()));
    }

    private String at(long time) {
        return seconds(time - began);
    }

    static String seconds(long millis) {
        return String.format(Locale.ROOT, "%.1f s", millis / 1000.0);
    }

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    private static <T> int occurrences(List<T> items, Function<T, ?> property, Object value) {
        return Collections.frequency(items.stream().map(property).toList(), value);
    }

    private static void count(String label, Collection<Verdict> all, ToIntFunction<Verdict> figure) {
        row(
                label,
                columns(all)
                        .map(column -> number(column.stream().mapToInt(figure).sum())));
    }

    private static void longest(String label, Collection<Verdict> all, Function<Verdict, List<Delay>> delays) {
        row(label, columns(all).map(column -> longest(column, delays, delay -> true)));
        row("  with no other fault in the way", columns(all).map(column -> longest(column, delays, Delay::alone)));
    }

    private static String longest(
            Collection<Verdict> column, Function<Verdict, List<Delay>> delays, Predicate<Delay> counts) {
        return column.stream()
                .flatMap(verdict -> delays.apply(verdict).stream())
                .filter(counts)
                .map(Delay::millis)
                .max(Long::compare)
                .map(Report::seconds)
                .orElse("-");
    }

    private static Stream<Collection<Verdict>> columns(Collection<Verdict> all) {
        return Stream.concat(all.stream().map(List::of), Stream.of(all));
    }

    static void row(String label, Stream<String> cells) {
        System.out.printf("%-34s%s%n", label, cells.map("%12s"::formatted).collect(Collectors.joining()));
    }
}
