package io.github.reliablestreams.internal.container;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.stream.StreamListener;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.Subscription;

/**
 * The container of all the application's listeners, annotated and hand-written. It starts after all other beans, and
 * stops before them.
 */
public final class ListenerContainer
        implements StreamMessageListenerContainer<String, MapRecord<String, String, String>>, DisposableBean {

    private final Listeners listeners;
    private final RecordSubscriptions subscriptions;
    private final PlainReaders plainReaders;

    public ListenerContainer(
            Listeners listeners, RecordSubscriptions subscriptions, RedisConnectionFactory connections) {
        this.listeners = listeners;
        this.subscriptions = subscriptions;
        this.plainReaders = new PlainReaders(connections, listeners.clock());
    }

    @Override
    public Subscription register(
            StreamReadRequest<String> request, StreamListener<String, MapRecord<String, String, String>> listener) {
        if (request instanceof ConsumerStreamReadRequest<String> inGroup
                && request.getStreamOffset().getOffset().equals(ReadOffset.lastConsumed())) {
            return listeners.register(subscriptions.create(inGroup, listener));
        }
        return plainReaders.register(
                request, subscriptions.keysOf(request.getStreamOffset().getKey()), listener);
    }

    @Override
    public void remove(Subscription subscription) {
        listeners.remove(subscription);
        plainReaders.remove(subscription);
    }

    @Override
    public void start() {
        listeners.start();
        plainReaders.start();
    }

    @Override
    public void stop() {
        plainReaders.stop();
        listeners.stop();
        plainReaders.awaitStopped();
    }

    @Override
    public boolean isRunning() {
        return listeners.isRunning();
    }

    /** A context that fails to start calls only this, and a bean may have started the container by then. */
    @Override
    public void destroy() {
        stop();
    }
}
