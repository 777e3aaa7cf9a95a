package io.github.reliablestreams.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.entry.NewEntry;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Writes entries as the runs that {@code append.lua} takes: what neighbours have in common is sent once. */
final class Runs {

    static final byte[] NEW_ID = {'*'};

    /** A run's three counts, and up to five more for what comes before an entry's fields. */
    private static final int MOST_FOR_A_RUN_ITSELF = 8;

    /** Its name in format 1, and its bucket in each level. */
    private static final int FOR_AN_IDEMPOTENCY_KEY = 1 + KeyTable.MOST_LEVELS;

    private Runs() {}

    /** Takes the arguments that each {@code XADD} has between its key and its fields. */
    static void addTo(Request request, List<byte[]> options, List<NewEntry> entries) {
        int from = 0;
        while (from < entries.size()) {
            int to = endOfRun(entries, from);
            NewEntry.Due due = entries.get(from).due();
            addRun(
                    request,
                    due == null ? options : List.of(argument(due), scheduleId(due), NEW_ID),
                    entries.subList(from, to));
            from = to;
        }
    }

    /** Returns an upper bound on the arguments that entries take, their idempotency keys included. */
    static long mostArguments(List<NewEntry> entries) {
        long arguments = 0;
        int from = 0;
        while (from < entries.size()) {
            List<NewEntry> run = entries.subList(from, endOfRun(entries, from));
            NewEntry first = run.get(0);
            // The first entry of a run has all its parts, and the positions of those that vary.
            int each = varyingParts(run).length
                    + varyingOptions(first)
                    + (first.idempotencyKey() == null ? 0 : FOR_AN_IDEMPOTENCY_KEY);
            arguments += MOST_FOR_A_RUN_ITSELF + 2L * first.fields().count() + (long) each * run.size();
            from += run.size();
        }
        return arguments;
    }

    private static int endOfRun(List<NewEntry> entries, int from) {
        int to = from + 1;
        while (to < entries.size() && areAlike(entries.get(from), entries.get(to))) {
            to++;
        }
        return to;
    }

    private static boolean areAlike(NewEntry first, NewEntry other) {
        return first.fields().count() == other.fields().count()
                && (first.idempotencyKey() == null) == (other.idempotencyKey() == null)
                && varyingOptions(first) == varyingOptions(other);
    }

    /** A due time and a schedule id are the first arguments, and are sent for every entry that has them. */
    private static int varyingOptions(NewEntry entry) {
        return (entry.due() == null ? 0 : 1) + (entry.scheduleId() == null ? 0 : 1);
    }

    private static void addRun(Request request, List<byte[]> options, List<NewEntry> run) {
        Fields first = run.get(0).fields();
        boolean delayed = run.get(0).due() != null;
        request.add(run.get(0).idempotencyKey() == null ? run.size() : -run.size())
                .add((options.size() + 2L * first.count()) * (delayed ? -1 : 1));
        options.forEach(request::add);
        request.add(first);
        if (run.size() == 1) {
            return;
        }
        int[] varying = varyingParts(run);
        int varyingOptions = varyingOptions(run.get(0));
        request.add(varyingOptions + varying.length);
        for (int option = 1; option <= varyingOptions; option++) {
            request.add(option);
        }
        for (int part : varying) {
            request.add(options.size() + part + 1L);
        }
        for (NewEntry entry : run.subList(1, run.size())) {
            NewEntry.Due due = entry.due();
            if (due != null) {
                request.add(argument(due));
                if (due.scheduleId() != null) {
                    request.add(scheduleId(due));
                }
            }
            for (int part : varying) {
                request.add(entry.fields().part(part));
            }
        }
    }

    private static byte[] argument(NewEntry.Due due) {
        return ((due.relative() ? "+" : "") + due.millis()).getBytes(US_ASCII);
    }

    private static byte[] scheduleId(NewEntry.Due due) {
        return Objects.requireNonNullElse(due.scheduleId(), "").getBytes(UTF_8);
    }

    private static int[] varyingParts(List<NewEntry> run) {
        int[] varying = new int[2 * run.get(0).fields().count()];
        int count = 0;
        for (int part = 0; part < varying.length; part++) {
            if (varies(run, part)) {
                varying[count++] = part;
            }
        }
        return Arrays.copyOf(varying, count);
    }

    private static boolean varies(List<NewEntry> run, int part) {
        byte[] first = run.get(0).fields().part(part);
        for (NewEntry entry : run) {
            if (!Arrays.equals(first, entry.fields().part(part))) {
                return true;
            }
        }
        return false;
    }
}
