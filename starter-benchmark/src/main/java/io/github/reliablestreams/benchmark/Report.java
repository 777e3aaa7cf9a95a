package io.github.reliablestreams.benchmark;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Collects the results, and prints them as Markdown. */
final class Report {

    private final List<Row> rows = new ArrayList<>();
    private final Map<String, String> figures = new LinkedHashMap<>();
    private final Map<String, Map<String, String>> matrix = new LinkedHashMap<>();

    /** Adds a comparison in which more is better. */
    void rates(String work, List<Sample> ours, String peer, List<Sample> theirs, double atLeast) {
        Series ourRates = Series.of(ours, Sample::perSecond);
        Series theirRates = Series.of(theirs, Sample::perSecond);
        rows.add(new Row(
                work,
                peer,
                rate(ourRates.median()),
                rate(theirRates.median()),
                ourRates.over(theirRates),
                atLeast,
                true));
    }

    /** Adds a comparison of milliseconds, in which less is better. */
    void times(String work, Series ours, String peer, Series theirs, double atMost) {
        rows.add(new Row(work, peer, millis(ours.median()), millis(theirs.median()), ours.over(theirs), atMost, false));
    }

    void allocation(String work, List<Sample> ours, String peer, List<Sample> theirs) {
        figure(
                "Heap allocated per message " + work,
                bytes(Series.of(ours, Sample::bytesPerMessage).median()) + " (" + peer + ": "
                        + bytes(Series.of(theirs, Sample::bytesPerMessage).median()) + ")");
    }

    /** Adds times in milliseconds. The goal is a limit, so the longest has to meet it, and none may be negative. */
    void within(String name, Series millis, int atMostSeconds) {
        boolean met = millis.min() >= 0 && millis.max() <= atMostSeconds * 1000.0;
        figure(
                name,
                String.format(
                        Locale.ROOT,
                        "%,.1f ms (%,.1f to %,.1f in %d tries); goal of 0 to %d s: %s",
                        millis.median(),
                        millis.min(),
                        millis.max(),
                        millis.values().size(),
                        atMostSeconds,
                        met ? "met" : "**missed**"));
    }

    /** Adds a figure that has an upper limit. The format shows both of them. */
    void atMost(String name, String format, double value, double limit) {
        figure(
                name,
                String.format(
                        Locale.ROOT,
                        format + "; goal of at most " + format + ": %s",
                        value,
                        limit,
                        value <= limit ? "met" : "**missed**"));
    }

    void figure(String name, String value) {
        figures.put(name, value);
    }

    void cell(String row, String column, String ratio) {
        matrix.computeIfAbsent(row, first -> new LinkedHashMap<>()).put(column, ratio);
    }

    List<Row> rows() {
        return rows;
    }

    String markdown() {
        StringBuilder text = new StringBuilder("""
                | Work | Peer | Ours | Peer's | Ratio: median (range) | Goal |
                |---|---|---:|---:|---:|---|
                """);
        rows.forEach(row -> text.append(row.markdown()));
        text.append("\n| Figure | Measured |\n|---|---|\n");
        figures.forEach((name, value) -> text.append("| " + name + " | " + value + " |\n"));
        List<String> columns = matrix.values().stream()
                .flatMap(row -> row.keySet().stream())
                .distinct()
                .toList();
        if (!columns.isEmpty()) {
            text.append("\n| Ours divided by the peer's | " + String.join(" | ", columns) + " |\n");
            text.append("|---|" + "---:|".repeat(columns.size()) + "\n");
            matrix.forEach((name, row) -> {
                text.append("| " + name + " |");
                columns.forEach(column -> text.append(" " + row.getOrDefault(column, "") + " |"));
                text.append("\n");
            });
        }
        return text.toString();
    }

    static String rate(double perSecond) {
        int step = perSecond < 1000 ? 1 : 100;
        return String.format(Locale.ROOT, "%,d/s", Math.round(perSecond / step) * step);
    }

    static String millis(double millis) {
        return String.format(Locale.ROOT, "%.2f ms", millis);
    }

    static String bytes(double bytes) {
        return String.format(Locale.ROOT, "%,.0f bytes", bytes);
    }

    record Row(String work, String peer, String ours, String theirs, Series ratio, double goal, boolean moreIsBetter) {

        boolean meetsGoal() {
            return moreIsBetter ? ratio.median() >= goal : ratio.median() <= goal;
        }

        String markdown() {
            return String.format(
                    Locale.ROOT,
                    "| %s | %s | %s | %s | **%.2fx** (%.2f to %.2f) | %s %sx: %s |%n",
                    work,
                    peer,
                    ours,
                    theirs,
                    ratio.median(),
                    ratio.min(),
                    ratio.max(),
                    moreIsBetter ? "at least" : "at most",
                    BigDecimal.valueOf(goal).stripTrailingZeros().toPlainString(),
                    meetsGoal() ? "met" : "**missed**");
        }
    }
}
