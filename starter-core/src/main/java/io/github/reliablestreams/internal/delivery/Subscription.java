package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.config.RateLimit;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.entry.LetterDetail;
import io.github.reliablestreams.internal.format.EntryReader;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.observe.Tracing;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is known about one listener before it starts.
 *
 * @param group empty for a broadcast listener
 * @param lettersOf for a dead-letter listener, the group whose letters it takes
 * @param acknowledgesItself whether only the handler's own {@code XACK} finishes an entry, and returning does not
 */
public record Subscription(
        String id,
        String stream,
        String group,
        @Nullable String lettersOf,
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
        BROADCAST
    }

    public boolean isBroadcast() {
        return mode == Mode.BROADCAST;
    }

    public boolean takesDeadLetters() {
        return lettersOf != null;
    }

    /** Tells whether an entry is for this listener, which a replay to another group or its dead letter is not. */
    public boolean isAddresseeOf(Entry entry) {
        return (entry.addressee() == null || entry.addressee().equals(group))
                && (lettersOf == null
                        || lettersOf.equals(
                                LetterDetail.readFrom(entry.fields()).get(LetterDetail.ORIGINAL_GROUP)));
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
        return key.equals(stream) && id.startsWith(stream) ? label() : label() + " on " + Text.quote(key);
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
