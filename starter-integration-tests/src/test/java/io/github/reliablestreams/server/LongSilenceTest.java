package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.GROUP;
import static io.github.reliablestreams.server.Steps.complaints;
import static io.github.reliablestreams.server.Steps.listening;
import static io.github.reliablestreams.server.Steps.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class LongSilenceTest {

    @Test
    void aMinuteWithoutMessagesTripsNoTimeout(CapturedOutput output) {
        Recorder billing = new Recorder();
        try (RedisNode redis = RedisNode.start();
                TcpProxy proxy = TcpProxy.to(redis.port())) {
            TestStream orders = TestStream.on(redis);
            try (App app = listening(proxy.properties(), orders, billing)
                    .property("spring.data.redis.timeout", "1s")
                    .start()) {
                app.streams().send(orders.name(), "before");
                orders.awaitDrained(GROUP);
                await("the listener waits for more").until(() -> redis.statistic("blocked_clients") == 1);
                long connections = proxy.connections();

                throughout(
                        Duration.ofMinutes(1),
                        () -> assertThat(complaints(output)).isEmpty());
                app.streams().send(orders.name(), "after");

                await("prompt delivery")
                        .atMost(Duration.ofSeconds(5))
                        .until(() -> billing.handled().size() == 2);
                assertThat(proxy.connections()).isEqualTo(connections);
                assertThat(complaints(output)).isEmpty();
            }
        }
    }
}
