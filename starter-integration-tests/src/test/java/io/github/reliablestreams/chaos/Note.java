package io.github.reliablestreams.chaos;

import java.util.List;

/** What an instance of the PostgreSQL deployment saw happen to an order. */
record Note(Event event, int order) {

    enum Event {
        /** Its producer's commit returned. */
        COMMITTED,
        /** Its transaction was meant to roll back, and its producer saw it do so. */
        ROLLED_BACK,
        /** A listener was called for it. */
        CALLED
    }

    static long count(List<Note> notes, Event event) {
        return notes.stream().filter(note -> note.event() == event).count();
    }
}
