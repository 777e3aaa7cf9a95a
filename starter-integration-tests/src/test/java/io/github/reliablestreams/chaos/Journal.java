package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Workload.Group;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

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

    private final FileOutputStream file;

    Journal(Path path) throws IOException {
        this.file = new FileOutputStream(path.toFile(), true);
    }

    void write(Send send) {
        write(SEND, send.confirmed() ? 1 : 0, 0, new Entry(send.number(), 0), send.start(), send.end());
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

        /** Enters the sends and finished runs that are new since the last call. */
        void readInto(Ledger ledger) {
            ByteBuffer records = newRecords();
            while (records.hasRemaining()) {
                byte subject = records.get();
                byte outcome = records.get();
                byte attempt = records.get();
                Entry entry = new Entry(records.getInt(), records.getLong());
                long start = records.getLong();
                long end = records.getLong();
                if (subject == SEND) {
                    ledger.add(new Send(entry.number(), start, end, outcome == 1));
                    continue;
                }
                if (subject == REMINDER) {
                    ledger.add(new Reminder(Reminder.Fact.values()[outcome], entry.number()));
                    continue;
                }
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

        /** Enters all that is left, once the JVM has ended. */
        void finishInto(Ledger ledger) {
            readInto(ledger);
            unfinished.forEach(ledger::add);
            unfinished.clear();
        }

        /** Returns what is new since the last call, in a journal that holds only notes. */
        List<Note> readNotes() {
            ByteBuffer records = newRecords();
            List<Note> notes = new ArrayList<>();
            for (int at = 0; at < records.limit(); at += RECORD_BYTES) {
                notes.add(new Note(Note.Event.values()[records.get(at + 1)], records.getInt(at + 3)));
            }
            return notes;
        }

        long records() {
            return path.toFile().length() / RECORD_BYTES;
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
