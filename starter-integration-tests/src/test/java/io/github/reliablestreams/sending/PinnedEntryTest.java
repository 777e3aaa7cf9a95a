package io.github.reliablestreams.sending;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PinnedEntryTest {

    private static final int MESSAGES = 500_000;
    private static final int BURST = 2500;

    @Test
    void oneFailingMessageSurvivesWithoutPinningThoseBehindIt() {
        Billing billing = new Billing();
        try (RedisNode server = RedisNode.start();
                App app = App.on(server.properties())
                        .streamDefault("max-length", 10_000)
                        .streamDefault("max-backlog", 50_000)
                        .listenerDefault("retry.max-attempts", 10_000)
                        .listenerDefault("retry.max-delay", "1s")
                        .with(billing)
                        .start()) {
            TestStream orders = new TestStream(server, "orders");
            app.streams().send("orders", "failing");

            List<String> burst = Collections.nCopies(BURST, "good");
            for (int sent = 0; sent < MESSAGES; sent += BURST) {
                // Unread messages are rightly kept, so the sender stays within two bursts of the listener.
                int behind = sent - BURST;
                await("the listener keeps up").until(() -> billing.handled.get() >= behind);
                app.streams().sendAll("orders", burst);
                assertThat(orders.length()).isLessThan(30_000);
            }
            billing.mended = true;

            orders.awaitDrained("billing");
            assertThat(billing.handled).hasValue(MESSAGES + 1);
            assertThat(app.deliveries("retry")).isPositive();
            assertThat(app.lost()).isZero();
        }
    }

    static class Billing {

        final AtomicInteger handled = new AtomicInteger();
        volatile boolean mended;

        @StreamListener(stream = "orders", group = "billing")
        void charge(String payload) {
            if (payload.equals("failing") && !mended) {
                throw new IllegalStateException("declined");
            }
            handled.incrementAndGet();
        }
    }
}
