package io.github.reliablestreams.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Which instance reads each partition and since when, going by its handlers and not by the library's own record. */
final class Readers {

    private final int[] reader;
    private final long[] since;

    Readers(int partitions) {
        this.reader = new int[partitions];
        this.since = new long[partitions];
        Arrays.fill(reader, -1);
    }

    synchronized void started(int instance, String key) {
        CRC32 checksum = new CRC32();
        checksum.update(key.getBytes(UTF_8));
        int partition = (int) (checksum.getValue() % reader.length);
        if (reader[partition] != instance) {
            reader[partition] = instance;
            since[partition] = System.nanoTime();
        }
    }

    /** Waits until the first so many instances share the partitions evenly and keep them, and returns since when. */
    long awaitEvenShares(int instances) {
        // Of a random length, so that the next step doesn't keep time with the instances' timers.
        long calm = MILLISECONDS.toNanos(ThreadLocalRandom.current().nextLong(500, 900));
        Waiting.until(() -> {
            Waiting.sleepUntil(System.nanoTime() + MILLISECONDS.toNanos(10));
            return areEven(instances) && System.nanoTime() - lastChange() > calm;
        });
        return lastChange();
    }

    private synchronized boolean areEven(int instances) {
        LongSummaryStatistics shares = IntStream.range(0, instances)
                .mapToLong(instance ->
                        Arrays.stream(reader).filter(other -> other == instance).count())
                .summaryStatistics();
        return shares.getSum() == reader.length && shares.getMax() - shares.getMin() <= 1;
    }

    private synchronized long lastChange() {
        return Arrays.stream(since).max().orElseThrow();
    }
}
