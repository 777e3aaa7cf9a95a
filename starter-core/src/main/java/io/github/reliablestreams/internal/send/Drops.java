package io.github.reliablestreams.internal.send;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.TrimStore;
import io.github.reliablestreams.internal.task.Loop;
import io.github.reliablestreams.internal.task.Tasks;
import io.micrometer.core.instrument.Counter;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Counts the messages that {@code drop-oldest} removes from one key before a group has read them, and records
 * in Redis which groups lose some.
 *
 * <p>{@code XADD} doesn't say what it has trimmed, so that part is an estimate. From time to time another thread looks
 * at the head of the stream. If a group has not read the first entry, then each send since the last look is taken to
 * have pushed out one that it had not read. A group that misses only some is behind in about that share of the looks.
 */
final class Drops {

    private static final long BETWEEN_RECORDS = MILLISECONDS.toNanos(500);

    private final TrimStore store;
    private final long maxLength;
    private final Function<String, Counter> counters;
    private final Loop looking;
    private final Loop recording;

    private final AtomicLong unexamined = new AtomicLong();
    private final Set<String> unrecorded = ConcurrentHashMap.newKeySet();

    private long filled;
    private @Nullable EntryId first;

    /** Whether {@link #first} may already show the effect of the sends that the next look examines. */
    private boolean mayBeAhead;

    /** The function returns the counter for a group. */
    Drops(String key, TrimStore store, long maxLength, Function<String, Counter> counters, Tasks tasks) {
        this.store = store;
        this.maxLength = maxLength;
        this.counters = counters;
        this.looking = whenWoken(tasks, "Counting what " + Text.quote(key) + " drops", this::look);
        this.recording = whenWoken(tasks, "Recording what " + Text.quote(key) + " drops", this::recordLosers);
    }

    void appended(long entries) {
        unexamined.addAndGet(entries);
        looking.wake();
    }

    /** Counts the unread entries that a step of trimming has removed, by group. */
    void trimmed(Map<String, Long> unread) {
        unread.forEach(this::count);
    }

    private void look() {
        long appended = unexamined.getAndSet(0);
        TrimStore.Head head = store.head();
        long nowFilled = Math.min(head.length(), maxLength);
        boolean pushedOut = nowFilled == maxLength && (mayBeAhead || !Objects.equals(head.first(), first));
        mayBeAhead = pushedOut && unexamined.get() > 0;
        long removed = pushedOut ? Math.max(appended - (nowFilled - filled), 0) : 0;
        filled = nowFilled;
        first = head.first();

        // A counter that first appears above zero would show no increase, so each group's is made at once.
        for (var group : head.positions().entrySet()) {
            count(group.getKey(), head.startsAfter(group.getValue()) ? removed : 0);
        }
    }

    private void count(String group, long unread) {
        counters.apply(group).increment((double) unread);
        if (unread > 0) {
            unrecorded.add(group);
            recording.wakeWithin(BETWEEN_RECORDS);
        }
    }

    private void recordLosers() {
        for (String group : Set.copyOf(unrecorded)) {
            store.noteDrops(group);
            unrecorded.remove(group);
        }
    }

    private static Loop whenWoken(Tasks tasks, String name, Runnable step) {
        TaskMonitor monitor = tasks.monitor(name);
        return tasks.loop(monitor, () -> {
            RedisFailure.reportLasting(monitor, step);
            return Loop.IDLE;
        });
    }
}
