package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Send.Outcome;
import io.github.reliablestreams.chaos.Workload.Group;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One JVM's file of what it did. Each record goes to the operating system in one write before the JVM goes on, so a
 * {@code kill -9} takes none back.
 */
@SuppressWarnings("EnumOrdinal") // The same build writes a journal and reads it.
final class Journal implements AutoCloseable {

    private static final int RECORD_BYTES = 31;
    private static final byte SEND = -1;
    private static final byte NOTE = -2;
    private static final byte REMINDER = -3;
    private static final byte FAILURE = -4;
    private static final byte STORED = -5;

    private final FileOutputStream file;
    private final Map<Outcome, Long> lastLoggedSecond = new ConcurrentHashMap<>();

    Journal(Path path) throws IOException {
        this.file = new FileOutputStream(path.toFile(), true);
    }

    /**
     * Records a send of the workload that has just ended.
     *
     * @param failure null if it was confirmed
     */
    void writeSend(int number, long start, Throwable failure) {
        write(SEND, number, start, failure);
    }

    /** Records another call that has just failed: one with a schedule id, or a producer's transaction. */
    void writeFailure(int number, long start, Throwable failure) {
        write(FAILURE, number, start, failure);
    }

    /** Records that a stream has an order or an event. */
    void writeStored(Entry entry) {
        write(STORED, 0, 0, entry, 0, 0);
    }

    /** A run is written twice: unfinished as it begins, and again as it ends. */
    void write(Run run) {
        write(run.group().ordinal(), run.ending().ordinal(), run.attempt(), run.entry(), run.start(), run.end());
    }

    void write(Note note) {
        write(NOTE, note.event().ordinal(), 0, new Entry(note.order(), 0), 0, 0);
    }

    void write(Reminder reminder) {
        write(REMINDER, reminder.fact().ordinal(), 0, new Entry(reminder.number(), 0), 0, 0);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** The log gets one exception of each kind a second, for whoever has to look into a finding. */
    private void write(byte subject, int number, long start, Throwable failure) {
        long end = System.currentTimeMillis();
        Outcome outcome = Outcome.of(failure);
        write(subject, outcome.ordinal(), 0, new Entry(number, 0), start, end);
        if (failure != null && !Objects.equals(lastLoggedSecond.put(outcome, end / 1000), end / 1000)) {
            System.out.printf(
                    "%s Number %d failed after %d ms: %s%n", Instant.ofEpochMilli(end), number, end - start, failure);
        }
    }

    private void write(int subject, int outcome, int attempt, Entry entry, long start, long end) {
        ByteBuffer record = ByteBuffer.allocate(RECORD_BYTES)
                .put((byte) subject)
                .put((byte) outcome)
                .put((byte) attempt)
                .putInt(entry.number())
                .putLong(entry.id())
                .putLong(start)
                .putLong(end);
        try {
            file.write(record.array());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private interface Visitor {
        void visit(byte subject, byte outcome, byte attempt, Entry entry, long start, long end);
    }

    /** Follows a journal while it grows. */
    static final class Reader {

        private final String instance;
        private final Path path;
        private final Set<Run> unfinished = new HashSet<>();
        private long position;

        Reader(String instance, Path path) {
            this.instance = instance;
            this.path = path;
        }

        /** Enters all that is new since the last call, except runs that have not finished. */
        void readInto(Ledger ledger) {
            readNew((subject, outcome, attempt, entry, start, end) -> {
                switch (subject) {
                    case SEND -> ledger.add(send(outcome, entry, start, end));
                    case FAILURE -> ledger.addFailedReminder(send(outcome, entry, start, end));
                    case REMINDER -> ledger.add(new Reminder(Reminder.Fact.values()[outcome], entry.number()));
                    case STORED -> ledger.addStored(entry);
                    default -> {
                        Run begun = Run.begun(instance, Group.values()[subject], entry, attempt, start);
                        Run.Ending ending = Run.Ending.values()[outcome];
                        if (ending == Run.Ending.UNFINISHED) {
                            unfinished.add(begun);
                        } else {
                            unfinished.remove(begun);
                            ledger.add(begun.ended(end, ending));
                        }
                    }
                }
            });
        }

        /** Enters all that is left, once the JVM has ended. */
        void finishInto(Ledger ledger) {
            readInto(ledger);
            unfinished.forEach(ledger::add);
            unfinished.clear();
        }

        /** Adds what is new since the last call, in a journal of the PostgreSQL deployment. */
        void readInto(List<Note> notes, List<Send> failures) {
            readNew((subject, outcome, attempt, entry, start, end) -> {
                if (subject == NOTE) {
                    notes.add(new Note(Note.Event.values()[outcome], entry.number()));
                } else {
                    failures.add(send(outcome, entry, start, end));
                }
            });
        }

        long records() {
            return path.toFile().length() / RECORD_BYTES;
        }

        private static Send send(byte outcome, Entry entry, long start, long end) {
            return new Send(entry.number(), start, end, Outcome.values()[outcome]);
        }

        private void readNew(Visitor visitor) {
            ByteBuffer records = newRecords();
            while (records.hasRemaining()) {
                visitor.visit(
                        records.get(),
                        records.get(),
                        records.get(),
                        new Entry(records.getInt(), records.getLong()),
                        records.getLong(),
                        records.getLong());
            }
        }

        private ByteBuffer newRecords() {
            if (!path.toFile().exists()) {
                return ByteBuffer.allocate(0);
            }
            try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
                byte[] whole = new byte[Math.toIntExact((file.length() - position) / RECORD_BYTES * RECORD_BYTES)];
                file.seek(position);
                file.readFully(whole);
                position += whole.length;
                return ByteBuffer.wrap(whole);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
