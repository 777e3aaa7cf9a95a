package io.github.reliablestreams.container;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;

/** What hand-written container code needs: a stream, a consumer, and a listener that notes each entry's number. */
abstract class ContainerTestBase {

    static final String GROUP = "billing";
    static final Consumer CONSUMER = Consumer.from(GROUP, "host");
    static final Duration PATIENCE = Duration.ofMinutes(1);

    final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());
    final StreamOffset<String> unread = StreamOffset.create(orders.name(), ReadOffset.lastConsumed());
    final String id = orders.name() + "-" + GROUP;
    final Queue<String> seen = new ConcurrentLinkedQueue<>();

    static App.Builder newApp() {
        return App.on(Deployment.STANDALONE.shared().properties())
                .listenerDefault("retry.initial-delay", "20ms")
                .listenerDefault("retry.max-attempts", 2);
    }

    @SuppressWarnings("unchecked")
    static StreamMessageListenerContainer<String, MapRecord<String, String, String>> containerOf(App app) {
        return app.context().getBean(StreamMessageListenerContainer.class);
    }

    void note(MapRecord<String, String, String> record) {
        seen.add(record.getValue().get("n"));
    }

    void noteAndFailFirst(MapRecord<String, String, String> record) {
        note(record);
        if (seen.size() == 1) {
            throw new IllegalStateException("The provider is down");
        }
    }
}
