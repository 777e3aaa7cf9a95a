package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.config.RateLimit;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.format.EntryReader;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.observe.Tracing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is known about one listener before it starts.
 *
 * @param group empty for a broadcast listener
 * @param acknowledgesItself whether only the handler's own {@code XACK} finishes an entry, and returning does not
 */
public record Subscription(
        String id,
        String stream,
        String group,
        Mode mode,
        ListenerSettings settings,
        StreamSettings streamSettings,
        EntryReader reader,
        Routes routes,
        boolean batch,
        boolean acknowledgesItself,
        List<DeliveryInterceptor> interceptors,
        Tracing tracing) {

    public enum Mode {
        UNORDERED,
        ORDERED,
        BROADCAST,
        /** Unordered, on a dead-letter stream, for the letters of one group. */
        DEAD_LETTERS
    }

    public boolean isBroadcast() {
        return mode == Mode.BROADCAST;
    }

    public boolean takesDeadLetters() {
        return mode == Mode.DEAD_LETTERS;
    }

    /** Tells whether an entry is for this listener, which a replay to another group or its dead letter is not. */
    public boolean isAddresseeOf(Entry entry) {
        return (entry.addressee() == null || entry.addressee().equals(group))
                && (!takesDeadLetters() || LetterGroups.isFor(this, entry));
    }

    public boolean hasIdempotencyKeys() {
        return routes.all().anyMatch(Route::hasIdempotencyKey);
    }

    public int partitions() {
        return streamSettings.partitions();
    }

    /** Returns the listener's name for log lines. */
    public String label() {
        return "listener " + Text.quote(id);
    }

    /** Returns the listener's name for log lines about one of its stream's keys. */
    public String label(String key) {
        return key.equals(stream) ? label() : label() + " on " + Text.quote(key);
    }

    /** Returns the most messages that this instance's handlers take at one time. */
    public long messagesAtOnce() {
        return (long) settings.concurrency() * batchSize();
    }

    public String deadLetterStream() {
        return stream + StreamSettings.DEAD_LETTER_SUFFIX;
    }

    /** A limit holds for a group, so the default one doesn't apply to a broadcast listener. */
    public @Nullable RateLimit rateLimit() {
        return isBroadcast() ? null : settings.rateLimit();
    }

    /** Returns the most messages that one handler call takes. */
    public int batchSize() {
        RateLimit limit = rateLimit();
        return batch ? Math.min(settings.maxBatchSize(), limit == null ? Integer.MAX_VALUE : limit.messages()) : 1;
    }

    public @Nullable Route route(Fields fields) {
        return routes.of(routes.ignoresTypes() ? null : reader.type(fields));
    }
}
