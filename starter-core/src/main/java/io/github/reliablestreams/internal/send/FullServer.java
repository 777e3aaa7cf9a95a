package io.github.reliablestreams.internal.send;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.client.Node;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.MemoryUse;
import io.github.reliablestreams.internal.store.Redis;
import io.github.reliablestreams.internal.store.TrimStore;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the application does when Redis refuses a write for lack of memory: it makes room, or says why it can't. */
final class FullServer {

    private static final String FULL = "Redis has reached its maxmemory, and no finished entries are left to remove. ";

    /** A sender may be refused many times a second, and each explanation takes some hundred commands. */
    private static final long EXPLANATION_LASTS = SECONDS.toNanos(1);

    private static final int MOST_STEPS = 100;

    private final Redis redis;
    private final Supplier<Collection<Destination>> destinations;
    private volatile @Nullable Explanation last;

    FullServer(Redis redis, Supplier<Collection<Destination>> destinations) {
        this.redis = redis;
        this.destinations = destinations;
    }

    /** Removes finished entries of every stream on a key's server, and tells whether there were any. */
    boolean makeRoomFor(String key) {
        boolean freed = false;
        for (Destination destination : destinations.get()) {
            freed |= destination.freeFinishedBeside(key);
        }
        return freed;
    }

    /** Makes room on the servers that are full, whoever filled them. It takes one command for each server that isn't. */
    void relieveIfFull() {
        Set<Node> asked = new HashSet<>();
        for (Destination destination : destinations.get()) {
            for (int i = 0; i < destination.senders().size(); i++) {
                TrimStore store = destination.senders().get(i).trimmer().store();
                Node server = store.server();
                if (server != null && asked.add(server)) {
                    relieve(store, destination.keys().get(i));
                }
            }
        }
    }

    private void relieve(TrimStore store, String key) {
        int steps = 0;
        while (steps < MOST_STEPS && store.isServerFull() && makeRoomFor(key)) {
            steps++;
        }
    }

    /** Says what holds the memory of a key's server, and what frees it. */
    String explain(String key) {
        Explanation known = last;
        Clock clock = redis.scheduler();
        if (known == null || !known.key().equals(key) || clock.monotonicTime() - known.madeAt() > EXPLANATION_LASTS) {
            known = new Explanation(key, FULL + largestHolders(key), clock.monotonicTime());
            last = known;
        }
        return known.text();
    }

    private String largestHolders(String key) {
        try {
            List<Holder> holders = holders(new MemoryUse(redis, key));
            holders.sort(Comparator.comparingLong(Holder::bytes).reversed());
            long largest = holders.get(0).bytes();
            return holders.stream()
                            .filter(holder -> holder.bytes() > 0 && holder.bytes() >= largest / 3)
                            .limit(3)
                            .map(holder -> "About %d MB are %s. ".formatted(megabytes(holder.bytes()), holder.what()))
                            .collect(Collectors.joining())
                    + "Giving Redis more memory helps at once";
        } catch (RedisFailure unknown) {
            return "The memory may be in unfinished entries, dead letters, idempotency keys or other data. Measuring"
                    + " that failed: " + unknown.getMessage();
        }
    }

    private List<Holder> holders(MemoryUse memory) {
        List<Holder> holders = new ArrayList<>();
        for (Destination destination : destinations.get()) {
            String stream = destination.stream();
            String deadLetters = stream + StreamSettings.DEAD_LETTER_SUFFIX;
            if (StreamSettings.holdsDeadLetters(stream)) {
                deadLetters = stream;
            } else {
                holders.add(
                        new Holder(
                                destination.keys().stream()
                                        .mapToLong(memory::entries)
                                        .sum(),
                                "unfinished entries of " + Text.quote(stream)
                                        + ", which can go as its groups catch up or move them to the dead letters; it needs a group, and no abandoned one"));
                holders.add(new Holder(
                        destination.keys().stream().mapToLong(memory::delayed).sum(),
                        "delayed messages of " + Text.quote(stream) + ", which stay until they are due or cancelled"));
            }
            Holder letters = new Holder(
                    memory.entries(deadLetters),
                    "dead letters in " + Text.quote(deadLetters) + ", which stay until you delete or replay them");
            if (!holders.contains(letters)) {
                holders.add(letters);
            }
        }
        MemoryUse.IdempotencyKeys keys = memory.idempotencyKeys();
        holders.add(new Holder(
                keys.ofListeners(),
                "listeners' idempotency keys, which stay for idempotency-ttl; shorten that to keep fewer"));
        holders.add(new Holder(
                keys.ofSenders(),
                "senders' idempotency keys, which stay for dedup-window; shorten that to keep fewer"));
        long ours = holders.stream().mapToLong(Holder::bytes).sum();
        holders.add(new Holder(memory.total() - ours, "other data, outside the streams that this application trims"));
        return holders;
    }

    private static long megabytes(long bytes) {
        return Math.max(Math.round(bytes / (double) (1 << 20)), 1);
    }

    private record Holder(long bytes, String what) {}

    private record Explanation(String key, String text, long madeAt) {}
}
