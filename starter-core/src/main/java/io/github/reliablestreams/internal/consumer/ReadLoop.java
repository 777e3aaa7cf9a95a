package io.github.reliablestreams.internal.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.runtime.Threads;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConnection;
import org.springframework.data.redis.connection.RedisStreamCommands;
import org.springframework.data.redis.connection.stream.ByteRecord;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamRecords;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamMessageListenerContainerOptions;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamReadRequest;

/**
 * Runs a listener's reads in Spring Data's container, which no error cancels. Left alone, that container opens a
 * connection for each poll and reads a fixed count, so it gets a connection factory whose read is ours. It sees each
 * fetch as one record, because idempotency keys are checked for a whole fetch at once.
 */
final class ReadLoop {

    private final Source source;
    private final StreamMessageListenerContainer<String, MapRecord<String, String, String>> container;
    private final List<ByteRecord> fetchRecord;
    private final CountDownLatch ended = new CountDownLatch(1);

    private List<Delivery> fetched = List.of();
    private volatile boolean stopped;

    ReadLoop(Subscription subscription, String consumer, Source source) {
        this.source = source;
        this.fetchRecord = List.of(StreamRecords.rawBytes(Map.of())
                .withStreamKey(subscription.stream().getBytes(UTF_8))
                .withId(RecordId.of(0, 0)));
        this.container = StreamMessageListenerContainer.create(
                new OwnConnections(),
                StreamMessageListenerContainerOptions.builder()
                        .executor(loop -> runOnOwnThread(loop, subscription))
                        .build());
        container.register(
                StreamReadRequest.builder(StreamOffset.create(subscription.stream(), ReadOffset.lastConsumed()))
                        .consumer(Consumer.from(subscription.id(), consumer))
                        .autoAcknowledge(false)
                        .cancelOnError(error -> false)
                        .errorHandler(source::failed)
                        .build(),
                record -> dispatch());
    }

    void start() {
        container.start();
    }

    /** Ends the loop after the read in progress. */
    void stop() {
        stopped = true;
        container.stop();
    }

    boolean awaitEnd(long deadline) throws InterruptedException {
        return ended.await(deadline - System.nanoTime(), NANOSECONDS);
    }

    private void runOnOwnThread(Runnable loop, Subscription subscription) {
        Thread thread = new Thread(
                () -> {
                    try {
                        runUntilStopped(loop);
                    } finally {
                        ended.countDown();
                    }
                },
                Threads.name(subscription.id()) + "reader");
        // This keeps an application without a web server alive while it listens.
        thread.setDaemon(false);
        thread.start();
    }

    /** The container survives exceptions, but neither an {@link Error} nor a stray interrupt. */
    private void runUntilStopped(Runnable loop) {
        while (!stopped) {
            try {
                Thread.interrupted();
                loop.run();
            } catch (Error error) {
                source.failed(error);
            }
        }
    }

    private List<ByteRecord> read() {
        try {
            fetched = stopped ? List.of() : source.fetch();
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
        if (stopped && fetched.isEmpty()) {
            // The container misses a stop that comes before its loop has begun, but it heeds an interrupt.
            Thread.currentThread().interrupt();
        }
        return fetched.isEmpty() ? List.of() : fetchRecord;
    }

    private void dispatch() {
        List<Delivery> deliveries = fetched;
        fetched = List.of();
        source.dispatch(deliveries);
    }

    interface Source {

        List<Delivery> fetch() throws InterruptedException;

        void dispatch(List<Delivery> deliveries);

        /** Reports a failed fetch or dispatch, and pauses before the next. */
        void failed(Throwable failure);
    }

    private final class OwnConnections implements RedisConnectionFactory {

        private final RedisConnection connection = (RedisConnection) Proxy.newProxyInstance(
                RedisConnection.class.getClassLoader(),
                new Class<?>[] {RedisConnection.class, RedisStreamCommands.class},
                (self, method, arguments) -> switch (method.getName()) {
                    case "streamCommands" -> self;
                    case "xReadGroup" -> read();
                    case "isPipelined", "isQueueing", "isClosed" -> false;
                    case "close" -> null;
                    default -> throw new UnsupportedOperationException(method.getName());
                });

        @Override
        public RedisConnection getConnection() {
            return connection;
        }

        @Override
        public RedisClusterConnection getClusterConnection() {
            throw new UnsupportedOperationException("The container only reads");
        }

        @Override
        public RedisSentinelConnection getSentinelConnection() {
            throw new UnsupportedOperationException("The container only reads");
        }

        @Override
        public boolean getConvertPipelineAndTxResults() {
            return false;
        }

        @Override
        public @Nullable DataAccessException translateExceptionIfPossible(RuntimeException failure) {
            return null;
        }
    }
}
