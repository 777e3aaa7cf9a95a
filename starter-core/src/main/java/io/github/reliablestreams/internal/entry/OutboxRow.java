package io.github.reliablestreams.internal.entry;

/**
 * A message that a relay has read from the outbox table.
 *
 * @param id its place in the table's order
 * @param ticket the number that its sender gave it
 * @param ageMillis how long ago it was written, by the database's clock
 */
public record OutboxRow(long id, long ticket, long ageMillis, NewEntry entry) {

    /** Returns the name of its receipt. The id alone won't do, since another table may have a row with the same. */
    public String name() {
        return Long.toString(id, Character.MAX_RADIX) + '-' + Long.toString(ticket, Character.MAX_RADIX);
    }

    /** Returns its entry, with a delay shortened by the time that it has already waited. */
    public NewEntry entryToAppend() {
        NewEntry.Due due = entry.due();
        return due == null || !due.relative()
                ? entry
                : new NewEntry(
                        entry.fields(),
                        entry.idempotencyKey(),
                        new NewEntry.Due(Math.max(due.millis() - ageMillis, 0), true, due.scheduleId()));
    }
}
