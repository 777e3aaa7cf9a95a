package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.config.RateLimit;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.format.EntryReader;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.redis.Fields;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that is known about one listener before it starts.
 *
 * @param routes the handlers by message type
 * @param otherTypes the handler for any other type, or for a message that has none
 */
public record Subscription(
        String id,
        String stream,
        String group,
        ListenerSettings settings,
        StreamSettings streamSettings,
        EntryReader reader,
        Map<String, Route> routes,
        @Nullable Route otherTypes,
        boolean batch,
        List<DeliveryInterceptor> interceptors) {

    /** Returns the listener's name for log lines. */
    public String label() {
        return "listener " + Text.quote(id);
    }

    String deadLetterStream() {
        return stream + StreamSettings.DEAD_LETTER_SUFFIX;
    }

    /** Returns the most messages that one handler call takes. */
    public int batchSize() {
        RateLimit limit = settings.rateLimit();
        return batch ? Math.min(settings.maxBatchSize(), limit == null ? Integer.MAX_VALUE : limit.messages()) : 1;
    }

    @Nullable
    Route route(Fields fields) {
        String type = routes.isEmpty() ? null : reader.type(fields);
        return type == null ? otherTypes : routes.getOrDefault(type, otherTypes);
    }
}
