package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.GROUP;
import static io.github.reliablestreams.server.Steps.listening;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamFullException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FullServerTest {

    private static final String FILLER = "x".repeat(20_000);

    @AutoClose
    private final RedisNode redis = RedisNode.start("--maxmemory", "8mb", "--maxmemory-policy", "noeviction");

    private final TestStream orders = TestStream.on(redis);

    @ParameterizedTest
    @ValueSource(strings = {"", "key"})
    void sendsFailClearlyWhileListenersDrainAndThenWorkAgain(String idempotencyKey) {
        Recorder billing = new Recorder(message -> {
            if (message.key().equals("0") && message.attempt() == 1) {
                throw new IllegalStateException("not yet");
            }
        });
        try (App sender = App.on(redis.properties()).start()) {
            AtomicInteger sent = new AtomicInteger();
            assertThatThrownBy(() -> {
                        while (sent.get() < 1000) {
                            sender.streams().send(orders.name(), order(sent.get()));
                            sent.incrementAndGet();
                        }
                    })
                    .isInstanceOf(StreamFullException.class)
                    .hasMessageContainingAll("was not sent", "maxmemory");
            assertThat(orders.length()).isEqualTo(sent.get());
            // Well over the limit, so that no buffer that Redis frees lets a write slip through.
            redis.redis().configSet("maxmemory", "6mb");

            try (App consumer = listening(redis.properties(), orders, billing)
                    .listenerDefault("retry.initial-delay", "20ms")
                    .property("test.key", idempotencyKey)
                    .start()) {
                orders.awaitDrained(GROUP);
                assertThat(billing.handled()).hasSize(sent.get());

                sender.streams().send(orders.name(), order(sent.get()));

                await("the new message is handled").until(() -> consumer.deliveries("success") == sent.get() + 1);
            }
        }
    }

    private static OutgoingMessage order(int number) {
        return OutgoingMessage.of(FILLER).key(String.valueOf(number));
    }
}
