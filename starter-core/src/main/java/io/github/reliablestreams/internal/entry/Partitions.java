package io.github.reliablestreams.internal.entry;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** The keys that hold a stream's entries, and which of them an entry goes to. */
public final class Partitions {

    private final List<String> keys;

    /** Starts anywhere, so that short-lived senders don't all begin with the same partition. */
    private final AtomicInteger turn =
            new AtomicInteger(ThreadLocalRandom.current().nextInt());

    public Partitions(String stream, int count) {
        this.keys = count == 1
                ? List.of(stream)
                : IntStream.range(0, count).mapToObj(i -> keyOf(stream, i)).toList();
    }

    public static String keyOf(String stream, int partition) {
        return stream + ":" + partition;
    }

    /** Returns the stream that a partition's key belongs to. */
    public static String streamOf(String partition) {
        return partition.substring(0, partition.lastIndexOf(':'));
    }

    public List<String> keys() {
        return keys;
    }

    /** Chooses by the entry's key, else by its idempotency key, so that a repeat meets the first, else in turn. */
    public int indexFor(Fields fields) {
        return indexFor(fields, turn::getAndIncrement);
    }

    /** Chooses in the same way, but with a turn of the caller's, so that the choice can be repeated. */
    public int indexFor(Fields fields, LongSupplier ownTurn) {
        if (keys.size() == 1) {
            return 0;
        }
        byte[] key = fields.key();
        key = key.length > 0 ? key : fields.get(Fields.IDEMPOTENCY_KEY);
        if (key == null || key.length == 0) {
            return Math.floorMod(ownTurn.getAsLong(), keys.size());
        }
        CRC32 checksum = new CRC32();
        checksum.update(key);
        return (int) (checksum.getValue() % keys.size());
    }
}
