package io.github.reliablestreams.internal.send;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.internal.entry.NewEntry;
import io.github.reliablestreams.internal.entry.OutboxRow;
import io.github.reliablestreams.internal.entry.Partitions;
import io.github.reliablestreams.internal.format.EntryWriter;
import io.github.reliablestreams.internal.observe.ActiveObservation;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.PartitionRecord;
import io.micrometer.core.instrument.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Everything that sending to one stream takes. */
final class Destination {

    private static final long TOUCH_RESOLUTION = SECONDS.toNanos(1);

    private final String stream;
    private final EntryWriter writer;
    private final Partitions partitions;
    private final PartitionRecord record;
    private final List<PartitionSender> senders;
    private final Meters meters;
    private final Meters.Timers<SendOutcome> timers;
    private final Clock clock;

    private volatile long usedAt;

    /** Whether the application sends to the stream or names it. If not, it only has broadcast listeners on it. */
    private volatile boolean used;

    private long sweptAt;

    /** Takes a sender for each partition. */
    Destination(
            String stream,
            EntryWriter writer,
            Partitions partitions,
            PartitionRecord record,
            List<PartitionSender> senders,
            Meters meters,
            Meters.Timers<SendOutcome> timers,
            Clock clock) {
        this.clock = clock;
        this.usedAt = clock.monotonicTime();
        this.stream = stream;
        this.writer = writer;
        this.partitions = partitions;
        this.record = record;
        this.senders = senders;
        this.meters = meters;
        this.timers = timers;
    }

    String stream() {
        return stream;
    }

    List<PartitionSender> senders() {
        return senders;
    }

    List<String> keys() {
        return partitions.keys();
    }

    NewEntry encode(Object message, SendInterceptors interceptors, ActiveObservation span) {
        OutgoingMessage outgoing = OutgoingMessage.of(message);
        try {
            return writer.write(interceptors.apply(stream(), outgoing), span.fields());
        } catch (SendRejectedException rejected) {
            timers.record(SendOutcome.REJECTED, 0);
            throw rejected;
        }
    }

    /** Counts a message that didn't go through the queue. */
    void count(NewEntry entry, SendOutcome outcome, long nanos) {
        if (!entry.isCancellation()) {
            timers.record(outcome, nanos);
        }
    }

    CompletableFuture<String> submit(NewEntry entry, boolean async) {
        Send send = new Send(entry, clock.monotonicTime(), async);
        senderFor(send).submit(List.of(send), true);
        return send.future;
    }

    /** Every relay has to choose the same partition for a row, since that is where its receipt is. */
    int partitionOf(OutboxRow row) {
        return waitsInTheFirst(row.entry())
                ? 0
                : partitions.indexFor(row.entry().fields(), row::ticket);
    }

    /** Queues messages so that their partitions are sent to side by side. */
    void submitAll(List<Send> sends) {
        if (senders.size() == 1) {
            senders.get(0).submit(sends, true);
        } else {
            sends.stream()
                    .collect(Collectors.groupingBy(this::senderFor))
                    .forEach((sender, own) -> sender.submit(own, false));
        }
    }

    /** Tells whether Redis could be asked. */
    boolean checkAtStart() {
        return record.checkAtStart();
    }

    /** Trims each partition, and appends its delayed messages that are due. */
    void sweep() {
        sweptAt = clock.monotonicTime();
        for (PartitionSender sender : senders) {
            // A listener appends the delayed messages of its stream by itself.
            if (used) {
                sender.delays().look();
            }
            sender.trimmer().sweep(() -> mayTrim(sender));
        }
        if (used) {
            senders.get(0).backlog().noteFullPartition(whyALaterPartitionIsFull());
        }
    }

    private @Nullable String whyALaterPartitionIsFull() {
        for (int i = 1; i < senders.size(); i++) {
            Optional<String> reason = senders.get(i).trimmer().relieveAfterSweep();
            if (reason.isPresent()) {
                return "new schedule ids are refused while any partition is full. In " + Text.quote(keys().get(i))
                        + ", " + reason.get();
            }
        }
        return null;
    }

    boolean isSweepDue() {
        return senders.get(0).backlog().refusesNewScheduleIds()
                || senders.stream().anyMatch(sender -> sender.trimmer().isDue());
    }

    boolean hasWorkLeft() {
        return senders.stream().anyMatch(sender -> sender.trimmer().hasWorkLeft());
    }

    long sweptAt() {
        return sweptAt;
    }

    /** Returns for how long the stream had been unchanged at its last sweep. */
    long unchangedNanos() {
        return senders.stream()
                .mapToLong(sender -> sweptAt - sender.trimmer().changedAt())
                .min()
                .orElseThrow();
    }

    /** Removes finished entries from the partitions that are on a key's server, and tells whether there were any. */
    boolean freeFinishedBeside(String key) {
        boolean freed = false;
        for (PartitionSender sender : senders) {
            freed |= mayTrim(sender) && sender.trimmer().freeFinishedBeside(key);
        }
        return freed;
    }

    boolean isUsed() {
        return used;
    }

    /** Removes its meters unless the application has used it, and tells whether it did. */
    boolean releaseIfUnused() {
        if (!used) {
            meters.release();
        }
        return !used;
    }

    void touch() {
        if (!used || idleNanos() > TOUCH_RESOLUTION) {
            used = true;
            usedAt = clock.monotonicTime();
        }
    }

    long idleNanos() {
        return clock.monotonicTime() - usedAt;
    }

    /** A stream that has a group is trimmed by its senders, whose limits a mere listener may not know. */
    private boolean mayTrim(PartitionSender sender) {
        return used || !sender.trimmer().mayHaveGroup();
    }

    private PartitionSender senderFor(Send send) {
        return senders.get(waitsInTheFirst(send.entry) ? 0 : partitions.indexFor(send.entry.fields()));
    }

    /** All that has a schedule id goes to one partition, so that one script can replace or cancel whatever the keys. */
    private static boolean waitsInTheFirst(NewEntry entry) {
        return entry.scheduleId() != null;
    }
}
