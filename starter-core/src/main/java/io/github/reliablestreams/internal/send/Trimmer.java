package io.github.reliablestreams.internal.send;

import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.observe.Outage;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.redis.RedisFailure;
import io.github.reliablestreams.internal.redis.StreamStore;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Keeps one stream within its limits: as messages are sent, before one is refused, and from time to time. */
final class Trimmer {

    private static final Log log = LogFactory.getLog(Trimmer.class);

    /** Redis trims by whole nodes of this many entries, so trying more often is wasted. */
    private static final int NODE_ENTRIES = 100;

    private static final int STEPS_BEFORE_REFUSING = 5;
    private static final int STEPS_IN_A_SWEEP = 50;

    private final StreamStore store;
    private final Drops drops;
    private final StreamSettings settings;
    private final long entriesBetweenSteps;
    private final Outage outage;

    private volatile String cursor = StreamStore.START;
    private long appendedSinceStep;

    Trimmer(String stream, StreamStore store, StreamSettings settings, Drops drops) {
        this.store = store;
        this.drops = drops;
        this.settings = settings;
        this.entriesBetweenSteps = Math.min(Math.max(settings.maxLength() / 10, NODE_ENTRIES), 1000);
        this.outage = new Outage(log, "Trimming " + Text.quote(stream));
    }

    /** Called for one batch at a time. */
    void appended(int entries) {
        appendedSinceStep += entries;
        if (appendedSinceStep < entriesBetweenSteps) {
            return;
        }
        if (settings.retention() == StreamSettings.Retention.KEEP_UNFINISHED) {
            RedisFailure.reportLasting(outage, this::step);
        } else {
            drops.appended(appendedSinceStep);
        }
        appendedSinceStep = 0;
    }

    void sweep() {
        RedisFailure.reportLasting(outage, () -> {
            int steps = 1;
            while (step().removed() > 0 && steps < STEPS_IN_A_SWEEP) {
                steps++;
            }
        });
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
        StreamStore.Trim trim = stepUntil(last -> last.length() < limit);
        if (trim.length() < limit) {
            return Optional.empty();
        }
        if (delayed > 0 && delayed >= trim.length() - settings.maxLength()) {
            return Optional.of(tooManyDelayed);
        }
        String holder = trim.slowestGroup().isEmpty()
                ? "No group has read it yet. Start its listener or, if it has only broadcast listeners or none,"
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

    /** Frees memory on a full server, or returns why that can't be done. */
    Optional<String> relieveMemory() {
        String full = "Redis has reached its maxmemory, and the stream has no finished entries to remove."
                + " Sends work again as listeners catch up, or when Redis gets more memory";
        try {
            return stepUntil(last -> last.removed() > 0).removed() > 0 ? Optional.empty() : Optional.of(full);
        } catch (RedisFailure failure) {
            return Optional.of("Redis has reached its maxmemory, and trimming failed. " + failure.getMessage());
        }
    }

    private StreamStore.Trim stepUntil(Predicate<StreamStore.Trim> enough) {
        boolean fromStart = cursor.equals(StreamStore.START);
        for (int steps = 1; ; steps++) {
            StreamStore.Trim trim = step();
            boolean atEnd = trim.cursor().equals(StreamStore.START);
            if (enough.test(trim) || steps == STEPS_BEFORE_REFUSING || (fromStart && atEnd && trim.removed() == 0)) {
                return trim;
            }
            fromStart |= atEnd;
        }
    }

    private StreamStore.Trim step() {
        StreamStore.Trim trim = store.trim(cursor);
        cursor = trim.cursor();
        drops.trimmed(trim.unread());
        return trim;
    }
}
