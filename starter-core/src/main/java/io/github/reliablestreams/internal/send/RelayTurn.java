package io.github.reliablestreams.internal.send;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.entry.NewEntry;
import io.github.reliablestreams.internal.entry.OutboxRow;
import io.github.reliablestreams.internal.store.StreamStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The Redis side of one turn of an outbox relay: {@link #begin}, then {@link #append} the rows read since, delete the
 * {@link #stored} ones from the database, and {@link #end}. The turn has to begin on every partition. After that they go
 * side by side, and one that refuses its rows doesn't stop the others. {@link #end} throws its failure.
 */
public final class RelayTurn {

    private final Destination destination;
    private final String token;
    private final Executor threads;
    private final List<Partition> partitions;
    private final ConcurrentLinkedQueue<RuntimeException> failures = new ConcurrentLinkedQueue<>();

    RelayTurn(Destination destination, String token, Executor threads) {
        this.destination = destination;
        this.token = token;
        this.threads = threads;
        this.partitions = destination.senders().stream()
                .map(sender -> new Partition(sender.rows()))
                .toList();
    }

    /** Tells whether the turn has begun on every partition. Relays compete for the first, and the others follow. */
    public boolean begin(String relay, Duration lease) {
        Consumer<Partition> begin = partition -> partition.begun = partition.sender.beginTurn(relay, token, lease);
        begin.accept(partitions.get(0));
        if (partitions.get(0).begun) {
            forEach(partitions.subList(1, partitions.size()), begin);
        }
        return partitions.stream().allMatch(partition -> partition.begun);
    }

    /** Appends rows in order, and waits until they are durable. */
    public void append(List<OutboxRow> rows) {
        for (OutboxRow row : rows) {
            partitions.get(destination.partitionOf(row)).rows.add(row);
        }
        forEach(
                partitions.stream()
                        .filter(partition -> !partition.rows.isEmpty())
                        .toList(),
                partition -> partition.append(token));
    }

    /** Returns the rows that are now durably in Redis. */
    public List<Stored> stored() {
        return partitions.stream()
                .flatMap(partition -> partition.stored.stream())
                .toList();
    }

    /** Tells whether another relay began a turn before this one could append. */
    public boolean wasOvertaken() {
        return partitions.stream().anyMatch(partition -> partition.overtaken);
    }

    /** Lets other relays have their turn. Takes whether the stored rows are surely deleted from the database. */
    public void end(boolean deleted) {
        if (deleted) {
            stored().forEach(stored -> destination.count(
                    stored.row().entry(),
                    stored.repeat() ? SendOutcome.DUPLICATE : SendOutcome.SUCCESS,
                    MILLISECONDS.toNanos(stored.row().ageMillis())));
        }
        List<Partition> begun =
                partitions.stream().filter(partition -> partition.begun).toList();
        if (!begun.isEmpty()) {
            forEach(begun.subList(1, begun.size()), partition -> partition.end(token, deleted));
            forEach(begun.subList(0, 1), partition -> partition.end(token, deleted));
        }
        RuntimeException failure = failures.peek();
        if (failure != null) {
            throw failure;
        }
    }

    private void forEach(List<Partition> some, Consumer<Partition> step) {
        List<CompletableFuture<?>> running = new ArrayList<>();
        for (Partition partition : some) {
            Runnable task = () -> {
                try {
                    step.accept(partition);
                } catch (RuntimeException failure) {
                    failures.add(failure);
                }
            };
            boolean last = running.size() == some.size() - 1;
            running.add(CompletableFuture.runAsync(task, last ? Runnable::run : threads));
        }
        running.forEach(CompletableFuture::join);
    }

    /**
     * A row that is in Redis.
     *
     * @param repeat whether its idempotency key had been sent before, in which case the id is that of the first message
     */
    public record Stored(OutboxRow row, String entryId, boolean repeat) {}

    private static final class Partition {

        final RowSender sender;
        final List<OutboxRow> rows = new ArrayList<>();
        final List<Stored> stored = new ArrayList<>();
        final List<NewEntry> refused = new ArrayList<>();
        boolean begun;
        boolean overtaken;
        StreamStore.@Nullable Receipt receipt;

        Partition(RowSender sender) {
            this.sender = sender;
        }

        void append(String token) {
            // The rows that don't fit stay in the table for the next turn.
            int fitting =
                    StreamStore.fitting(rows.stream().map(OutboxRow::entry).toList());
            rows.subList(fitting, rows.size()).clear();
            receipt = sender.append(token, rows);
            overtaken = receipt == null;
            for (int i = 0; receipt != null && i < rows.size(); i++) {
                if (receipt.isRefused(i)) {
                    refused.add(rows.get(i).entry());
                } else {
                    stored.add(new Stored(rows.get(i), receipt.id(i), receipt.isRepeat(i)));
                }
            }
        }

        void end(String token, boolean deleted) {
            List<OutboxRow> storedRows = stored.stream().map(Stored::row).toList();
            sender.store().endTurn(token, deleted ? storedRows : List.of());
            if (receipt != null) {
                sender.trimAfter(storedRows, refused);
            }
        }
    }
}
