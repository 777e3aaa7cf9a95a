package io.github.reliablestreams.internal.send;

import static io.github.reliablestreams.internal.store.TrimStore.Search.THOROUGH;
import static io.github.reliablestreams.internal.store.TrimStore.Search.WHILE_FRUITFUL;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.TrimStore;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Keeps one stream key within its limits: as messages are sent, before one is refused, and in sweeps. */
final class Trimmer {

    private static final Log log = LogFactory.getLog(Trimmer.class);

    /** Redis trims by whole nodes of this many entries, so trying more often is wasted. */
    private static final int NODE_ENTRIES = 100;

    private static final int STEPS_BEFORE_REFUSING = 5;
    private static final int STEPS_IN_A_SWEEP = 100;

    /** After a search that finds nothing to free, the next waits this many times as long as that one took. */
    private static final int REST_FACTOR = 10;

    /** The longest pause between attempts to trim entries that a group still needs. */
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

    private final TrimStore store;
    private final Drops drops;
    private final Clock clock;
    private final StreamSettings settings;
    private final long entriesBetweenSteps;
    private final SizeLimit sizeLimit;
    private final TaskMonitor monitor;
    private final TaskMonitor sizeMonitor;

    /** Dead letters are never trimmed, not even on a full server. */
    private final boolean exempt;

    private volatile String cursor = TrimStore.START;
    private volatile long restUntil;

    /** The length at which the key was last seen to fit its size. There is no need to measure it again at that one. */
    private volatile long fittingLength;

    /** Whether this application may have appended since the last sweep. */
    private volatile boolean written = true;

    // Only the sweeper uses these three.
    private long sweptLength;
    private long changedAt;
    private @Nullable Long dueAt;

    private long entriesSinceStep;
    private long bytesSinceMeasuring;

    Trimmer(String key, TrimStore store, StreamSettings settings, Drops drops, Clock clock) {
        this.clock = clock;
        this.restUntil = clock.monotonicTime();
        this.changedAt = clock.monotonicTime();
        this.store = store;
        this.drops = drops;
        this.settings = settings;
        this.entriesBetweenSteps = Math.min(Math.max(settings.maxLength() / 10, NODE_ENTRIES), 1000);
        this.sizeLimit = new SizeLimit(settings.maxSize() / settings.partitions());
        this.monitor = new TaskMonitor(clock, log, "Trimming " + Text.quote(key));
        this.sizeMonitor = new TaskMonitor(clock, log, "Keeping " + Text.quote(key) + " within its max-size");
        this.exempt = StreamSettings.holdsDeadLetters(key);
    }

    /** Called by the partition's sender and by its outbox relay. */
    synchronized void appended(int entries, long bytes) {
        entriesSinceStep += entries;
        bytesSinceMeasuring += bytes;
        if (entriesSinceStep >= entriesBetweenSteps && !exempt) {
            if (settings.retention() == StreamSettings.Retention.KEEP_UNFINISHED) {
                RedisFailure.reportLasting(monitor, () -> step(WHILE_FRUITFUL));
            } else {
                drops.appended(entriesSinceStep);
            }
            entriesSinceStep = 0;
        }
        if (bytesSinceMeasuring >= sizeLimit.bytesBetweenMeasurements() && hasSizeLimit()) {
            RedisFailure.reportLasting(sizeMonitor, this::fitSize);
            bytesSinceMeasuring = 0;
        }
    }

    /** Asks for a sweep, because this application may have appended entries. */
    void noteWrite() {
        written = true;
    }

    /** Tells whether there is a known reason to sweep now. Only a sweep can show what others have written. */
    boolean isDue() {
        return written || (dueAt != null && clock.monotonicTime() - dueAt >= 0);
    }

    /** Tells whether entries are left that will have to go later. */
    boolean hasWorkLeft() {
        return dueAt != null;
    }

    /** Returns when a sweep last found the key changed. */
    long changedAt() {
        return changedAt;
    }

    /** Trims the key and plans the next sweep. If the key is unchanged and no sweep is due, this is one command. */
    void sweep(BooleanSupplier mayTrim) {
        boolean due = isDue();
        boolean ownWrites = written;
        written = false;
        if (ownWrites) {
            changedAt = clock.monotonicTime();
        }
        if (exempt) {
            return;
        }
        Long plan = dueAt;
        // This stands if the sweep fails.
        dueAt = afterPause();
        RedisFailure.reportLasting(monitor, () -> {
            long length = store.length();
            boolean changedByOthers = length != sweptLength && !ownWrites;
            sweptLength = length;
            Long next = due || changedByOthers ? trimAndPlan(mayTrim) : plan;
            if (changedByOthers) {
                changedAt = clock.monotonicTime();
                next = changedAt;
            }
            dueAt = next;
        });
    }

    /** Returns when to sweep again, or null if only a write can give the key something to trim. */
    private @Nullable Long trimAndPlan(BooleanSupplier mayTrim) {
        Long tooOldAt = oldestIsTooOldAt();
        boolean tooOld = tooOldAt != null && clock.monotonicTime() - tooOldAt >= 0;
        boolean mustTrim = tooOld || sweptLength > settings.maxLength();
        if (!mustTrim && isKnownToFit()) {
            return tooOldAt;
        }
        if (!mayTrim.getAsBoolean()) {
            return afterPause();
        }
        if (mustTrim) {
            trimToLengthAndAge();
        }
        if (!isKnownToFit()) {
            RedisFailure.reportLasting(sizeMonitor, this::fitSize);
        }
        // A server that refuses to measure is asked again only when the key changes.
        boolean done = !mustTrim && (isKnownToFit() || sizeMonitor.isOngoing());
        long retryAt = afterPause();
        if (done || (tooOldAt != null && !tooOld && tooOldAt - retryAt < 0)) {
            return tooOldAt;
        }
        return retryAt;
    }

    private void trimToLengthAndAge() {
        for (int steps = 0; steps < STEPS_IN_A_SWEEP; steps++) {
            String from = cursor;
            TrimStore.Trim trim = step(THOROUGH);
            sweptLength = trim.length();
            if (trim.removed() > 0 || !trim.cursor().equals(from)) {
                changedAt = clock.monotonicTime();
            }
            if (trim.removed() == 0) {
                return;
            }
        }
    }

    /** Returns when the oldest entry will be older than max-age, or null if there is no such limit or entry. */
    private @Nullable Long oldestIsTooOldAt() {
        Duration maxAge = settings.maxAge();
        EntryId oldest = maxAge == null || sweptLength == 0 ? null : store.oldest();
        if (maxAge == null || oldest == null) {
            return null;
        }
        Duration left = Duration.between(Instant.ofEpochMilli(clock.wallTime()), oldest.instant())
                .plus(maxAge);
        return clock.monotonicTime()
                + (left.isNegative() ? 0 : Math.min(NANOSECONDS.convert(left), Long.MAX_VALUE / 2));
    }

    /** Waits for as long as the key has been unchanged, so that the pauses double while nothing can be trimmed. */
    private long afterPause() {
        long now = clock.monotonicTime();
        return now + Math.min(now - changedAt, LONGEST_PAUSE.toNanos());
    }

    private boolean isKnownToFit() {
        return !hasSizeLimit() || sweptLength == fittingLength;
    }

    TrimStore store() {
        return store;
    }

    /** Tells whether a group reads the key, or may be about to. */
    boolean mayHaveGroup() {
        try {
            TrimStore.Head head = store.head();
            return head.first() == null || !head.positions().isEmpty();
        } catch (RedisFailure unknown) {
            return true;
        }
    }

    /** Makes room if the last sweep left the key at its backlog limit, or returns why there is none. */
    Optional<String> relieveAfterSweep() {
        if (sweptLength < settings.maxLength() + settings.maxBacklog()) {
            return Optional.empty();
        }
        long startedAt = clock.monotonicTime();
        try {
            return relieveBacklog(0);
        } catch (RedisFailure failure) {
            monitor.failed(failure, startedAt);
            return Optional.empty();
        }
    }

    /** Makes room in a stream that has reached its backlog limit, or returns why there is none. */
    Optional<String> relieveBacklog(long delayed) {
        String tooManyDelayed =
                "%d delayed messages wait, and they count toward the stream's max-backlog (%d). Raise that"
                        .formatted(delayed, settings.maxBacklog());
        if (delayed >= settings.maxBacklog()) {
            return Optional.of(tooManyDelayed);
        }
        if (settings.retention() == StreamSettings.Retention.DROP_OLDEST) {
            return Optional.empty();
        }
        long limit = settings.maxLength() + settings.maxBacklog() - delayed;
        TrimStore.Trim trim = stepUntil(() -> step(THOROUGH), last -> last.length() < limit);
        if (trim.length() < limit) {
            return Optional.empty();
        }
        if (delayed > 0 && delayed >= trim.length() - settings.maxLength()) {
            return Optional.of(tooManyDelayed);
        }
        String holder = trim.slowestGroup().isEmpty()
                ? "No group has read it yet. Start its listener or, if it is to have none,"
                        + " set its retention to drop-oldest"
                : "Group " + Text.quote(trim.slowestGroup()) + " holds it back. Start or speed up that group's"
                        + " listeners, remove the group if it is abandoned, or raise max-backlog";
        return Optional.of(
                "the stream has %d entries%s, and its max-length (%d) plus max-backlog (%d) allow no more. %s"
                        .formatted(
                                trim.length(),
                                delayed > 0 ? " and " + delayed + " delayed messages" : "",
                                settings.maxLength(),
                                settings.maxBacklog(),
                                holder));
    }

    /** Removes finished entries, whatever the limits, if this key is on another's server. Tells whether it had any. */
    boolean freeFinishedBeside(String key) {
        long startedAt = clock.monotonicTime();
        if (exempt || startedAt - restUntil < 0) {
            return false;
        }
        try {
            boolean freed = store.sharesServerWith(key)
                    && stepUntil(() -> noted(store.trimFinished(0, 0, cursor, THOROUGH)), last -> last.removed() > 0)
                                    .removed()
                            > 0;
            long now = clock.monotonicTime();
            restUntil = freed ? now : now + Math.min(REST_FACTOR * (now - startedAt), SECONDS.toNanos(1));
            return freed;
        } catch (RedisFailure failure) {
            monitor.failed(failure, startedAt);
            return false;
        }
    }

    private boolean hasSizeLimit() {
        return settings.maxSize() < StreamSettings.UNLIMITED;
    }

    /** Removes entries and measures again, in turn, since entries of one stream can differ widely in size. */
    private void fitSize() {
        long atLeast = 1;
        for (int steps = 0; steps < STEPS_IN_A_SWEEP; steps++) {
            TrimStore.Size size = store.size();
            long excess = sizeLimit.entriesToRemove(size);
            if (excess == 0) {
                fittingLength = size.length();
                return;
            }
            long count = Math.min(Math.max(excess, atLeast), size.length() - 1);
            long tolerated = sizeLimit.isFarExceededBy(size) ? 0 : StreamSettings.UNLIMITED;
            TrimStore.Trim trim = noted(store.trim(size.length() - count, tolerated, cursor, THOROUGH));
            if (trim.removed() > 0) {
                atLeast = 1;
            } else if (count < Math.min(NODE_ENTRIES, size.length() - 1)) {
                // The first node may have more entries than were to go.
                atLeast = 2 * count;
            } else {
                return;
            }
        }
    }

    private TrimStore.Trim stepUntil(Supplier<TrimStore.Trim> step, Predicate<TrimStore.Trim> enough) {
        boolean fromStart = cursor.equals(TrimStore.START);
        for (int steps = 1; ; steps++) {
            TrimStore.Trim trim = step.get();
            boolean atEnd = trim.cursor().equals(TrimStore.START);
            if (enough.test(trim) || steps == STEPS_BEFORE_REFUSING || (fromStart && atEnd && trim.removed() == 0)) {
                return trim;
            }
            fromStart |= atEnd;
        }
    }

    private TrimStore.Trim step(TrimStore.Search search) {
        // Deleting single entries costs more than trimming the head, so it starts only at a real excess.
        long tolerated = Math.min(Math.max(settings.maxLength() / 2, 200), settings.maxBacklog() / 2);
        return noted(store.trim(settings.maxLength(), tolerated, cursor, search));
    }

    private TrimStore.Trim noted(TrimStore.Trim trim) {
        cursor = trim.cursor();
        drops.trimmed(trim.unread());
        return trim;
    }
}
