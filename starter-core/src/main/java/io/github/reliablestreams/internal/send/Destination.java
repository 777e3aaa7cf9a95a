package io.github.reliablestreams.internal.send;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.internal.format.EntryWriter;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.redis.NewEntry;
import java.util.Map;
import java.util.function.Supplier;

/** Everything that sending to one stream takes. */
final class Destination {

    private static final long TOUCH_RESOLUTION = SECONDS.toNanos(1);

    private final EntryWriter writer;
    private final Lane lane;
    private final Trimmer trimmer;
    private final DelayTimer delays;
    private final Meters.Timers<SendOutcome> timers;

    private volatile long usedAt = System.nanoTime();

    Destination(EntryWriter writer, Lane lane, Trimmer trimmer, DelayTimer delays, Meters.Timers<SendOutcome> timers) {
        this.writer = writer;
        this.lane = lane;
        this.trimmer = trimmer;
        this.delays = delays;
        this.timers = timers;
    }

    NewEntry encode(Object message) {
        OutgoingMessage outgoing = OutgoingMessage.of(message);
        return counted(() -> writer.write(outgoing));
    }

    NewEntry encodeFields(Map<String, ?> fields) {
        return counted(() -> writer.writeFields(fields));
    }

    /** Counts a message that never reached the lane. */
    void countRejected() {
        timers.record(SendOutcome.REJECTED, 0);
    }

    Lane lane() {
        return lane;
    }

    Trimmer trimmer() {
        return trimmer;
    }

    DelayTimer delays() {
        return delays;
    }

    void touch() {
        if (idleNanos() > TOUCH_RESOLUTION) {
            usedAt = System.nanoTime();
        }
    }

    long idleNanos() {
        return System.nanoTime() - usedAt;
    }

    private NewEntry counted(Supplier<NewEntry> encoding) {
        try {
            return encoding.get();
        } catch (SendRejectedException rejected) {
            countRejected();
            throw rejected;
        }
    }
}
