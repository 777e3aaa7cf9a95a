package io.github.reliablestreams.internal.admin;

import static java.util.Objects.requireNonNullElse;

import io.github.reliablestreams.StreamAdmin.OutboxBacklog;
import io.github.reliablestreams.StreamAdminException;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.entry.OutboxRow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Searches a stream's rows in the outbox. The state's position is the next row's id, or null once all are read. */
record OutboxSearch(OutboxView outbox, String stream, Needle needle, SearchState state, Consumer<String> miss) {

    List<OutboxRow> readAPiece(int mostMatches) {
        if (!needle.mayBeIn(Needle.OUTBOX_TICKET)) {
            return List.of();
        }
        if (state.position == null) {
            state.total = rowsInTheOutbox();
        }
        OutboxView.Rows read = outbox.read(
                stream, requireNonNullElse(state.position, EntryId.ZERO).time());
        read.unread().forEach(miss);
        List<OutboxRow> matches = new ArrayList<>();
        Long next = read.next();
        for (OutboxRow row : read.rows()) {
            if (matches.size() == mostMatches) {
                next = row.id();
                break;
            }
            state.examined++;
            if (!row.entry().isCancellation()
                    && needle.matches(
                            Needle.OUTBOX_TICKET + row.ticket(), row.entry().fields())) {
                matches.add(row);
            }
        }
        state.position = next == null ? null : new EntryId(next, 0);
        return matches;
    }

    private long rowsInTheOutbox() {
        try {
            return outbox.backlogs().orElse(List.of()).stream()
                    .filter(backlog -> backlog.stream().equals(stream))
                    .mapToLong(OutboxBacklog::rows)
                    .sum();
        } catch (StreamAdminException unknown) {
            return 0;
        }
    }
}
