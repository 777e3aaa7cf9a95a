package io.github.reliablestreams.chaos;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendException;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.StreamFullException;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.chaos.Reminder.Fact;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Sends messages with a schedule id, and replaces or cancels most of them at about their due time. */
record ReminderSender(StreamTemplate streams, Journal journal, Path stop) {

    private static final int THREADS = 4;
    private static final Duration PAUSE = Duration.ofMillis(300);

    /** The library learns the server's time over the network, so a call that ends this close to a due time may be late. */
    private static final long MARGIN_MILLIS = 20;

    /** The result completes once the run has told the sender to stop. */
    CompletableFuture<Void> start() {
        List<CompletableFuture<?>> threads = new ArrayList<>();
        for (int thread = 0; thread < THREADS; thread++) {
            int first = thread;
            threads.add(CompletableFuture.runAsync(() -> sendFrom(first), task -> new Thread(task).start()));
        }
        return CompletableFuture.allOf(threads.toArray(CompletableFuture[]::new));
    }

    private void sendFrom(int first) {
        for (int id = first; !Files.exists(stop); id += THREADS) {
            try {
                race(id);
            } catch (SendException recorded) {
                // Unless the call was refused, nothing is promised for the message that was waiting or the new one.
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    /** An id has the message with twice its number, and the next one as its replacement. */
    private void race(int id) {
        int number = 2 * id;
        long due = send(id, number);
        LockSupport.parkNanos(PAUSE.toNanos());
        if (id % 3 == 0) {
            long firstDue = due;
            due = send(id, ++number);
            if (isBefore(firstDue)) {
                journal.write(new Reminder(Fact.REPLACED, number - 1));
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
        boolean cancelled = id % 5 != 0 && (cancel(id, number) || isBefore(due));
        journal.write(new Reminder(cancelled ? Fact.CANCELLED : Fact.OWED, number));
    }

    /** Returns the earliest time at which the message can be due. Each has a key of its own. */
    private long send(int id, int number) {
        long delay = PAUSE.toMillis() + (number % 7 == 0 ? 1000 : number * 37L % 120 - 60);
        long start = System.currentTimeMillis();
        long due = start + delay;
        try {
            streams.send(
                    streamOf(id),
                    OutgoingMessage.of(Workload.Message.numbered(number))
                            .key("customer-" + number)
                            .delay(Duration.ofMillis(delay))
                            .scheduleId("id-" + id));
            return due;
        } catch (SendException failure) {
            journal.writeFailure(number, start, failure);
            if (failure instanceof SendRejectedException) {
                journal.write(new Reminder(Fact.REFUSED, number));
                if (number > 2 * id) {
                    journal.write(new Reminder(Fact.OWED, number - 1));
                }
            }
            throw failure;
        }
    }

    private boolean cancel(int id, int number) {
        long start = System.currentTimeMillis();
        try {
            return streams.cancel(streamOf(id), "id-" + id);
        } catch (SendException failure) {
            journal.writeFailure(
                    number,
                    start,
                    failure instanceof StreamFullException
                            ? new AssertionError("Cancelling must work on a full server: " + failure)
                            : failure);
            if (failure instanceof SendRejectedException) {
                journal.write(new Reminder(Fact.OWED, number));
            }
            throw failure;
        }
    }

    private static boolean isBefore(long due) {
        return System.currentTimeMillis() + MARGIN_MILLIS < due;
    }

    private static String streamOf(int id) {
        return id / THREADS % 2 == 0 ? Workload.REMINDERS : Workload.DEADLINES;
    }
}
