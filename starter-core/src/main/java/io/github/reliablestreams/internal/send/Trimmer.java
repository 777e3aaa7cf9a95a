package io.github.reliablestreams.internal.send;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.TrimStore;
import io.micrometer.core.instrument.Clock;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Keeps one stream within its limits: as messages are sent, before one is refused, and from time to time. */
final class Trimmer {

    private static final Log log = LogFactory.getLog(Trimmer.class);

    /** Redis trims by whole nodes of this many entries, so trying more often is wasted. */
    private static final int NODE_ENTRIES = 100;

    private static final int STEPS_BEFORE_REFUSING = 5;
    private static final int STEPS_IN_A_SWEEP = 100;

    /** After a search that finds nothing to free, the next waits this many times as long as that one took. */
    private static final int REST_FACTOR = 10;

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

    private long entriesSinceStep;
    private long bytesSinceMeasuring;

    Trimmer(String key, TrimStore store, StreamSettings settings, Drops drops, Clock clock) {
        this.clock = clock;
        this.restUntil = clock.monotonicTime();
        this.store = store;
        this.drops = drops;
        this.settings = settings;
        this.entriesBetweenSteps = Math.min(Math.max(settings.maxLength() / 10, NODE_ENTRIES), 1000);
        this.sizeLimit = new SizeLimit(settings.maxSize() / settings.partitions());
        this.monitor = new TaskMonitor(clock, log, "Trimming " + Text.quote(key));
        this.sizeMonitor = new TaskMonitor(clock, log, "Keeping " + Text.quote(key) + " within its max-size");
        this.exempt = key.endsWith(StreamSettings.DEAD_LETTER_SUFFIX);
    }

    /** Called for one batch at a time. */
    void appended(int entries, long bytes) {
        entriesSinceStep += entries;
        bytesSinceMeasuring += bytes;
        if (entriesSinceStep >= entriesBetweenSteps && !exempt) {
            if (settings.retention() == StreamSettings.Retention.KEEP_UNFINISHED) {
                RedisFailure.reportLasting(monitor, this::step);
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

    void sweep() {
        if (exempt) {
            return;
        }
        RedisFailure.reportLasting(monitor, () -> {
            TrimStore.Trim last = step();
            for (int steps = 1; last.removed() > 0 && steps < STEPS_IN_A_SWEEP; steps++) {
                last = step();
            }
            if (hasSizeLimit() && last.length() != fittingLength) {
                RedisFailure.reportLasting(sizeMonitor, this::fitSize);
            }
        });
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
        TrimStore.Trim trim = stepUntil(this::step, last -> last.length() < limit);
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
                    && stepUntil(() -> noted(store.trimFinished(0, 0, cursor)), last -> last.removed() > 0)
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
            if (noted(store.trim(size.length() - count, tolerated, cursor)).removed() > 0) {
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

    private TrimStore.Trim step() {
        // Deleting single entries costs more than trimming the head, so it starts only at a real excess.
        long tolerated = Math.min(Math.max(settings.maxLength() / 2, 200), settings.maxBacklog() / 2);
        return noted(store.trim(settings.maxLength(), tolerated, cursor));
    }

    private TrimStore.Trim noted(TrimStore.Trim trim) {
        cursor = trim.cursor();
        drops.trimmed(trim.unread());
        return trim;
    }
}
