package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.GROUP;
import static io.github.reliablestreams.server.Steps.awaitHandled;
import static io.github.reliablestreams.server.Steps.complaints;
import static io.github.reliablestreams.server.Steps.linesWith;
import static io.github.reliablestreams.server.Steps.listening;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class LostDataTest {

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    private final TestStream orders = TestStream.on(redis);
    private final Recorder billing = new Recorder();

    @ParameterizedTest
    @ValueSource(strings = {"earliest", "latest"})
    void theGroupReturnsAfterARestartWithoutData(String startFrom, CapturedOutput output) {
        try (App app = listening(redis.properties(), orders, billing)
                .listenerDefault("start-from", startFrom)
                .start()) {
            app.streams().send(orders.name(), "before");
            orders.awaitDrained(GROUP);

            redis.restartEmpty();
            orders.add("payload", "at once");
            app.streams().send(orders.name(), "after");

            orders.awaitDrained(GROUP);
            assertThat(billing.handled()).containsExactly("before", "at once", "after");
            assertThat(linesWith(output, "as it had vanished")).hasSize(1);
        }
    }

    @Test
    void aDestroyedGroupReturnsAndMissesNothing(CapturedOutput output) {
        try (App app = listening(redis.properties(), orders, billing).start();
                Load load = new Load(app, orders)) {
            redis.redis().xgroupDestroy(orders.name(), GROUP);

            load.finishAndAwaitHandling(billing);
            orders.awaitDrained(GROUP);
            assertThat(load.failures()).isEmpty();
            assertThat(linesWith(output, "as it had vanished")).hasSize(1);
            assertThat(complaints(output)).hasSizeLessThan(5);
        }
    }

    @Test
    void aDeletedStreamReturnsWithItsGroup() {
        try (App app = listening(redis.properties(), orders, billing).start()) {
            await("the listener waits").until(() -> redis.statistic("blocked_clients") == 1);

            redis.redis().del(orders.name());
            app.streams().send(orders.name(), "after");

            awaitHandled(billing, "after");
        }
    }

    @Test
    void aSendWhileRedisIsAwaySaysThatNothingWasStored() {
        redis.stop();
        try (App app = App.on(redis.properties())
                .property("reliable-streams.send.timeout", "2s")
                .start()) {
            assertThatThrownBy(() -> app.streams().send(orders.name(), "1"))
                    .isInstanceOf(SendRejectedException.class)
                    .hasMessageContaining("Could not connect to Redis at " + redis);
        }
    }
}
