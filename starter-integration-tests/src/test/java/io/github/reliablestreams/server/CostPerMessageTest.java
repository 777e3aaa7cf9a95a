package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.GROUP;
import static io.github.reliablestreams.server.Steps.listening;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Counts the commands that Redis runs, those inside scripts included. */
class CostPerMessageTest {

    private static final int MESSAGES = 500;

    /** How messages fall into batches varies from run to run. A cost that grew with the size would be tenfold. */
    private static final double SLACK = 2;

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    @Test
    void aTenfoldBacklogCostsNoMorePerMessage() {
        double[] small = costsWithBacklog(2_000);
        double[] large = costsWithBacklog(20_000);

        assertThat(large[0]).as("commands for each send").isLessThan(small[0] * SLACK);
        assertThat(large[1]).as("commands for each delivery").isLessThan(small[1] * SLACK);
    }

    @Test
    void tenTimesTheWaitingRetriesCostNoMorePerMessage() {
        double few = costWithWaitingRetries(1_000);
        double many = costWithWaitingRetries(10_000);

        assertThat(many).isLessThan(few * SLACK);
    }

    private double[] costsWithBacklog(int backlog) {
        TestStream orders = TestStream.on(redis);
        redis.redis()
                .xgroupCreate(
                        XReadArgs.StreamOffset.from(orders.name(), "0"), GROUP, XGroupCreateArgs.Builder.mkstream());
        try (App sender =
                App.on(redis.properties()).streamDefault("max-length", 100).start()) {
            sender.streams().sendAll(orders.name(), numbered("waiting", backlog));
            double sending = commandsDuring(() -> sendOneByOne(sender, orders)) / MESSAGES;

            double draining = commandsDuring(() -> {
                try (App consumer = listening(redis.properties(), orders, new Recorder())
                        .property("test.key", "payload")
                        .start()) {
                    await("the backlog is handled").until(() -> consumer.deliveries("success") == backlog + MESSAGES);
                }
            });
            return new double[] {sending, draining / (backlog + MESSAGES)};
        }
    }

    private double costWithWaitingRetries(int retries) {
        TestStream orders = TestStream.on(redis);
        RuntimeException later = new IllegalStateException("later");
        Recorder billing = new Recorder(message -> {
            if (message.payload().startsWith("failing")) {
                throw later;
            }
        });
        try (App app = listening(redis.properties(), orders, billing)
                .listenerDefault("retry.initial-delay", "1h")
                .listenerDefault("retry.max-delay", "1h")
                .start()) {
            app.streams().sendAll(orders.name(), numbered("failing", retries));
            await("all wait to retry")
                    .until(() -> redis.redis().zcard("{" + orders.name() + "}:due:" + GROUP) == retries);

            return commandsDuring(() -> {
                        sendOneByOne(app, orders);
                        await("the new messages are handled").until(() -> app.deliveries("success") == MESSAGES);
                    })
                    / MESSAGES;
        }
    }

    private double commandsDuring(Runnable work) {
        long before = redis.statistic("total_commands_processed");
        work.run();
        return (double) (redis.statistic("total_commands_processed") - before);
    }

    private static void sendOneByOne(App app, TestStream stream) {
        numbered("new", MESSAGES).forEach(payload -> app.streams().send(stream.name(), payload));
    }

    private static List<String> numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(number -> prefix + number).toList();
    }
}
