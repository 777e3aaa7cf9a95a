package io.github.reliablestreams.internal.admin;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.FoundMessage;
import io.github.reliablestreams.FoundMessage.Fate;
import io.github.reliablestreams.FoundMessage.Place;
import io.github.reliablestreams.FoundMessage.State;
import io.github.reliablestreams.StreamAdmin.Unfinished;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.entry.NewEntry;
import io.github.reliablestreams.internal.entry.OutboxRow;
import io.github.reliablestreams.internal.store.KeyView;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Describes a message in each of the places where it can be. */
final class Found {

    private Found() {}

    static FoundMessage inOutbox(OutboxRow row, long now, StreamSettings settings) {
        Instant written = Instant.ofEpochMilli(now - row.ageMillis());
        NewEntry.Due due = row.entry().due();
        return new FoundMessage(
                Place.OUTBOX,
                Entries.describe(
                        Needle.OUTBOX_TICKET + row.ticket(),
                        0,
                        written,
                        row.entry().fields(),
                        settings),
                due == null ? null : (due.relative() ? written : Instant.EPOCH).plusMillis(due.millis()),
                List.of(),
                row.entry().scheduleId());
    }

    /** Returns nothing if the message has just entered the stream. */
    static Optional<FoundMessage> delayed(KeyView key, Cursor place, Fields fields, StreamSettings settings) {
        String id = String.format(
                Locale.ROOT, "%d-%06d", place.id().time(), place.id().sequence());
        return Optional.ofNullable(key.delayed().timeOf(id))
                .map(dueAt -> new FoundMessage(
                        Place.DELAYED,
                        Entries.describe(
                                Needle.DELAYED_TICKET + id,
                                place.partition(),
                                place.id().instant(),
                                fields,
                                settings),
                        dueAt,
                        List.of(),
                        key.scheduleIdOf(id)));
    }

    static FoundMessage dead(DeadLetter letter) {
        return new FoundMessage(Place.DEAD_LETTERS, letter.message(), null, List.of(fate(letter)), null);
    }

    static Fate fate(DeadLetter letter) {
        return new Fate(letter.group(), State.DEAD, null, letter.attempts(), null, null, letter);
    }

    static Fate fate(String group, State state) {
        return new Fate(group, state, null, 0, null, null, null);
    }

    static Fate fate(String group, Unfinished held) {
        State state = State.valueOf(held.state().name());
        return new Fate(group, state, held.consumer(), held.attempts(), held.dueIn(), held.lastError(), null);
    }
}
