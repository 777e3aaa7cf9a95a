package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.awaitHandled;
import static io.github.reliablestreams.server.Steps.complaints;
import static io.github.reliablestreams.server.Steps.linesWith;
import static io.github.reliablestreams.server.Steps.listening;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class LateServerTest {

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    @AutoClose
    private final TcpProxy proxy = TcpProxy.to(redis.port());

    private final TestStream orders = TestStream.on(redis);
    private final Recorder billing = new Recorder();

    @Test
    void anApplicationThatStartsBeforeRedisBacksOffLogsLittleAndCatchesUp(CapturedOutput output) {
        redis.stop();
        long startedAt = System.nanoTime();
        try (App app = listening(proxy.properties(), orders, billing)
                .property("reliable-streams.send.timeout", "5m")
                .start()) {
            CompletableFuture<String> early = app.streams().sendAsync(orders.name(), "early");
            await("both failures are summarised")
                    .atMost(Duration.ofMinutes(2))
                    .pollInterval(Duration.ofMillis(500))
                    .until(() -> linesWith(output, "is still failing after").size() >= 2);
            long seconds = NANOSECONDS.toSeconds(System.nanoTime() - startedAt);
            assertThat(proxy.connections()).as("attempts to connect").isBetween(seconds / 2, seconds * 10);

            redis.restart();

            awaitHandled(billing, "early");
            assertThat(early).succeedsWithin(Duration.ofSeconds(10));
            await("both recoveries are logged")
                    .until(() -> linesWith(output, "works again after").size() == 2);
            assertThat(linesWith(output, "failed and will be retried")).hasSize(2);
            assertThat(complaints(output))
                    .hasSize(4)
                    .allSatisfy(line -> assertThat(line).contains("Could not connect to Redis at " + proxy.host()));
            assertThat(output).doesNotContain("\tat ");
        }
    }
}
