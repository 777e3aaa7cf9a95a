package io.github.reliablestreams.internal.container;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.client.StreamServer;
import io.github.reliablestreams.internal.observe.Text;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.stream.StreamListener;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.ConsumerStreamReadRequest;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamReadRequest;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamReadRequestBuilder;
import org.springframework.data.redis.stream.Subscription;
import org.springframework.util.ErrorHandler;

/**
 * RunningListeners the requests that have no group, or have an explicit offset, in Spring Data's own container. They get no retries,
 * but no error ends them.
 */
final class PlainReaders {

    private static final Log log = LogFactory.getLog(PlainReaders.class);

    /** Spring's container reads again at once after a failure, which would take a whole core while Redis is away. */
    private static final long PAUSE_AFTER_FAILED_READ = SECONDS.toNanos(1);

    /** Longer than a read of Spring's container blocks. */
    private static final long STOP_TIMEOUT = SECONDS.toNanos(5);

    private final StreamServer server;
    private final StreamMessageListenerContainer<String, MapRecord<String, String, String>> container;
    private final Set<Reader> readers = ConcurrentHashMap.newKeySet();
    private final Clock clock;

    PlainReaders(StreamServer server, Clock clock) {
        this.server = server;
        this.container = StreamMessageListenerContainer.create(server.connections());
        this.clock = clock;
    }

    /** Reads each of the stream's keys, and calls the listener with one record at a time. */
    Subscription register(
            StreamReadRequest<String> request,
            List<String> keys,
            StreamListener<String, MapRecord<String, String, String>> listener) {
        String stream = Text.quote(request.getStreamOffset().getKey());
        ErrorHandler errorHandler = Objects.requireNonNullElse(
                request.getErrorHandler(), failure -> log.error("A listener on " + stream + " has failed", failure));
        Object oneAtATime = new Object();
        StreamListener<String, MapRecord<String, String, String>> guarded = record -> {
            synchronized (oneAtATime) {
                try {
                    listener.onMessage(record);
                } catch (Throwable failure) {
                    RecordRoute.report(failure, errorHandler);
                }
            }
        };
        server.open();
        Reader reader = new Reader(keys.stream()
                .map(key -> container.register(requestFor(key, request, errorHandler), guarded))
                .toList());
        readers.add(reader);
        return reader;
    }

    void remove(Subscription subscription) {
        if (subscription instanceof Reader reader && readers.remove(reader)) {
            reader.cancel();
            reader.partitions.forEach(container::remove);
        }
    }

    void start() {
        if (!readers.isEmpty()) {
            server.open();
        }
        container.start();
    }

    void stop() {
        container.stop();
    }

    /** Waits for the last reads to end, because Spring's container doesn't restart a subscription that is in one. */
    void awaitStopped() {
        long deadline = clock.monotonicTime() + STOP_TIMEOUT;
        while (readers.stream().anyMatch(Reader::isActive) && clock.monotonicTime() - deadline < 0) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(10));
        }
        server.release();
    }

    private StreamReadRequest<String> requestFor(String key, StreamReadRequest<String> original, ErrorHandler errors) {
        StreamReadRequestBuilder<String> request = StreamReadRequest.builder(
                        StreamOffset.create(key, original.getStreamOffset().getOffset()))
                .cancelOnError(failure -> !container.isRunning())
                .errorHandler(failedRead -> {
                    RecordRoute.report(failedRead, errors);
                    LockSupport.parkNanos(PAUSE_AFTER_FAILED_READ);
                });
        return original instanceof ConsumerStreamReadRequest<String> inGroup
                ? request.consumer(inGroup.getConsumer())
                        .autoAcknowledge(inGroup.isAutoAcknowledge())
                        .build()
                : request.build();
    }

    /** One request's subscriptions, of which there is one for each partition. */
    private final class Reader implements Subscription {

        private final List<Subscription> partitions;

        Reader(List<Subscription> partitions) {
            this.partitions = partitions;
        }

        @Override
        public boolean isActive() {
            return partitions.stream().anyMatch(Subscription::isActive);
        }

        @Override
        public boolean await(Duration timeout) throws InterruptedException {
            long start = clock.monotonicTime();
            for (Subscription partition : partitions) {
                if (!partition.await(timeout.minusNanos(clock.monotonicTime() - start))) {
                    return false;
                }
            }
            return true;
        }

        @Override
        public void cancel() {
            partitions.forEach(Subscription::cancel);
        }
    }
}
