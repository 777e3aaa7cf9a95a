package io.github.reliablestreams.internal.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.delivery.Call;
import io.github.reliablestreams.internal.delivery.Decoded;
import io.github.reliablestreams.internal.delivery.Route;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.format.EntryReader;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.stream.StreamListener;
import org.springframework.util.ErrorHandler;

/**
 * Gives a hand-written listener the record that Spring Data's own container would give it.
 *
 * @param redisKeys each partition's key in Redis, by its name
 */
record RecordRoute(
        Map<String, String> redisKeys,
        EntryReader reader,
        StreamListener<String, MapRecord<String, String, String>> listener,
        @Nullable ErrorHandler errorHandler)
        implements Route {

    @Override
    public boolean hasIdempotencyKey() {
        return false;
    }

    @Override
    public String idempotencyKey(StreamMessage<?> message) {
        throw new UnsupportedOperationException("A hand-written listener has no idempotency key");
    }

    @Override
    public Decoded decode(String streamKey, Entry entry) {
        Fields fields = entry.fields();
        Map<String, String> text = new LinkedHashMap<>();
        for (int i = 0; i < fields.count(); i++) {
            text.put(new String(fields.name(i), UTF_8), new String(fields.value(i), UTF_8));
        }
        // The record names the partition's key in Redis, because that is where the listener's own XACK has to go.
        return new Decoded(
                reader.read(streamKey, entry, EntryReader.UNREAD),
                MapRecord.create(requireNonNull(redisKeys.get(streamKey)), text).withId(RecordId.of(entry.id())));
    }

    @Override
    @SuppressWarnings("unchecked") // The arguments come from decode.
    public @Nullable CompletionStage<?> invoke(Call call) {
        try {
            listener.onMessage(
                    (MapRecord<String, String, String>) call.messages().get(0).arguments());
            return null;
        } catch (Throwable failure) {
            if (errorHandler != null) {
                report(failure, errorHandler);
            }
            throw failure;
        }
    }

    /** Calls a request's error handler. What that throws is only logged, so it can't hide the failure. */
    static void report(Throwable failure, ErrorHandler errorHandler) {
        try {
            errorHandler.handleError(failure);
        } catch (Throwable thrown) {
            LogFactory.getLog(RecordRoute.class).error("The error handler of a stream listener has failed", thrown);
        }
    }
}
