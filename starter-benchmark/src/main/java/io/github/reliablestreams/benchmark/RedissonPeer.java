package io.github.reliablestreams.benchmark;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import org.redisson.Redisson;
import org.redisson.api.RStream;
import org.redisson.api.RedissonClient;
import org.redisson.api.stream.StreamMessageId;
import org.redisson.api.stream.StreamReadGroupArgs;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.codec.StringCodec;
import org.redisson.codec.CompositeCodec;
import org.redisson.config.Config;

/** A hand-written Redisson loop: 500 entries a read, and one acknowledgement for each read, which it doesn't wait for. */
final class RedissonPeer implements Listening, AutoCloseable {

    private final RedissonClient client;

    RedissonPeer(Server server) {
        Config config = new Config();
        config.useSingleServer().setAddress("redis://" + server.host() + ":" + server.port());
        this.client = Redisson.create(config);
    }

    @Override
    public Runnable start(Consumer<Order> handler) {
        RStream<String, byte[]> stream =
                client.getStream(Order.STREAM, new CompositeCodec(StringCodec.INSTANCE, ByteArrayCodec.INSTANCE));
        StreamReadGroupArgs next =
                StreamReadGroupArgs.neverDelivered().count(500).timeout(Duration.ofMillis(200));
        return Loop.start(() -> {
            Map<StreamMessageId, Map<String, byte[]>> entries = stream.readGroup(Order.GROUP, "consumer", next);
            if (entries != null && !entries.isEmpty()) {
                entries.values()
                        .forEach(fields -> handler.accept(Order.decode(requireNonNull(fields.get(Order.FIELD)))));
                Loop.inBackground(stream.ackAsync(Order.GROUP, entries.keySet().toArray(StreamMessageId[]::new)));
            }
        });
    }

    @Override
    public void close() {
        client.shutdown();
    }
}
