package io.github.reliablestreams.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.async.BaseRedisAsyncCommands;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.pool2.impl.GenericObjectPoolConfig;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStreamCommands.XAddOptions;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettucePoolingClientConfiguration;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamMessageListenerContainerOptions;
import org.springframework.data.redis.stream.Subscription;
import org.springframework.util.Assert;

/** Spring Data Redis by hand: its container on pooled connections, and {@code opsForStream()}. */
final class SpringDataPeer implements AutoCloseable {

    private static final int POOL_SIZE = 32;
    private static final byte[] RUNNING = "running".getBytes(UTF_8);
    private static final byte[] DONE = "done".getBytes(UTF_8);

    @SuppressWarnings("deprecation") // Its replacement is not in Spring Boot 4.0.
    private static final XAddOptions TRIM =
            XAddOptions.maxlen(Server.FULL_LENGTH).approximateTrimming(true);

    private final LettuceConnectionFactory connections;
    private final RedisTemplate<String, byte[]> redis = new RedisTemplate<>();

    SpringDataPeer(Server server) {
        this(server.host(), server.port());
    }

    SpringDataPeer(String host, int port) {
        GenericObjectPoolConfig<StatefulConnection<?, ?>> pool = new GenericObjectPoolConfig<>();
        pool.setMaxTotal(POOL_SIZE);
        pool.setMaxIdle(POOL_SIZE);
        connections = new LettuceConnectionFactory(
                new RedisStandaloneConfiguration(host, port),
                LettucePoolingClientConfiguration.builder().poolConfig(pool).build());
        connections.start();
        redis.setConnectionFactory(connections);
        redis.setDefaultSerializer(RedisSerializer.byteArray());
        redis.setKeySerializer(RedisSerializer.string());
        redis.setHashKeySerializer(RedisSerializer.string());
        redis.afterPropertiesSet();
    }

    void send(Order order) {
        redis.opsForStream().add(Order.STREAM, Map.of(Order.FIELD, order.encode()), TRIM);
    }

    /** Spring Data has no method for WAIT. Both commands go over its shared connection, as WAIT needs. */
    void sendAndWait(Order order) {
        send(order);
        Long replicas = redis.execute(
                (RedisCallback<Long>) connection -> ((BaseRedisAsyncCommands<?, ?>) connection.getNativeConnection())
                        .waitForReplication(1, 1000)
                        .toCompletableFuture()
                        .join());
        Assert.state(replicas != null && replicas == 1, "The replica did not confirm a send");
    }

    Listening container(int consumers) {
        return handler -> {
            var container = StreamMessageListenerContainer.create(
                    connections,
                    StreamMessageListenerContainerOptions.builder()
                            .batchSize(100)
                            .pollTimeout(Duration.ofMillis(200))
                            .<String, byte[]>hashValueSerializer(RedisSerializer.byteArray())
                            .build());
            List<Subscription> subscriptions = IntStream.range(0, consumers)
                    .mapToObj(i -> container.receive(
                            Consumer.from(Order.GROUP, "consumer-" + i),
                            StreamOffset.create(Order.STREAM, ReadOffset.lastConsumed()),
                            record -> {
                                handler.accept(decode(record));
                                redis.opsForStream().acknowledge(Order.GROUP, record);
                            }))
                    .toList();
            container.start();
            return () -> {
                container.stop();
                Waiting.until(() -> subscriptions.stream().noneMatch(Subscription::isActive));
            };
        };
    }

    Listening idempotentContainer(int consumers) {
        return handler -> container(consumers).start(order -> {
            String key = "handled:" + order.orderId();
            if (Boolean.TRUE.equals(redis.opsForValue().setIfAbsent(key, RUNNING, Duration.ofMinutes(30)))) {
                handler.accept(order);
                redis.opsForValue().set(key, DONE, Duration.ofHours(24));
            }
        });
    }

    @Override
    public void close() {
        connections.destroy();
    }

    private static Order decode(MapRecord<String, String, byte[]> record) {
        return Order.decode(requireNonNull(record.getValue().get(Order.FIELD)));
    }
}
