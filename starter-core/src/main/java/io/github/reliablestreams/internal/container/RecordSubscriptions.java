package io.github.reliablestreams.internal.container;

import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.delivery.Route;
import io.github.reliablestreams.internal.delivery.Routes;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.entry.Partitions;
import io.github.reliablestreams.internal.format.EntryReader;
import io.github.reliablestreams.internal.format.Formats;
import io.github.reliablestreams.internal.observe.Tracing;
import io.github.reliablestreams.internal.store.Keys;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.stream.StreamListener;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.ConsumerStreamReadRequest;

/** Describes a hand-written listener to the engine, with the id and settings that an annotated method would have. */
public record RecordSubscriptions(
        Settings settings, Formats formats, Tracing tracing, Supplier<List<DeliveryInterceptor>> interceptors) {

    Subscription create(
            ConsumerStreamReadRequest<String> request,
            StreamListener<String, MapRecord<String, String, String>> listener) {
        String stream = request.getStreamOffset().getKey();
        String group = request.getConsumer().getGroup();
        String id = stream + "-" + group;
        StreamSettings streamSettings = settings.stream(stream);
        EntryReader reader = formats.reader(streamSettings);
        Route route = new RecordRoute(redisKeys(stream), reader, listener, request.getErrorHandler());
        return new Subscription(
                id,
                stream,
                group,
                null,
                Subscription.Mode.UNORDERED,
                settings.listener(id),
                streamSettings,
                reader,
                new Routes(Map.of(), route, route, false),
                false,
                !request.isAutoAcknowledge(),
                interceptors.get(),
                tracing);
    }

    List<String> keysOf(String stream) {
        return List.copyOf(redisKeys(stream).values());
    }

    private Map<String, String> redisKeys(String stream) {
        Map<String, String> byName = new LinkedHashMap<>();
        for (String name : new Partitions(stream, settings.stream(stream).partitions()).keys()) {
            byName.put(name, new Keys(settings.keyPrefix(), name).redisKey());
        }
        return byName;
    }
}
