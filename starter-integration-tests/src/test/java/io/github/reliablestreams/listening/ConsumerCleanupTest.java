package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.Recorder;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class ConsumerCleanupTest {

    private final Billing billing = Billing.onSharedServer();

    @Test
    void afterTwentyStopsHalfOfThemKillsOnlyTheLiveConsumerRemainsAndNothingIsLost() {
        CountDownLatch proceed = new CountDownLatch(1);
        Recorder survivor = new Recorder(message -> proceed.await());
        Recorder graceful = new Recorder();
        Set<String> handled = new HashSet<>();
        // Its only worker is kept busy, so it reclaims and tidies up throughout but leaves the messages to the others.
        try (App live =
                billing.instance(survivor).listenerDefault("lease", "1s").start()) {
            billing.add("long");
            await("the survivor is busy").until(() -> survivor.started().size() == 1);
            Set<String> liveConsumer = billing.pendingByConsumer().keySet();

            for (int i = 0; i < 10; i++) {
                billing.add("killed " + i);
                try (ChildJvm child =
                        billing.child("test.hang-on=killed " + i, "listener.lease=2s", "listener.concurrency=4")) {
                    child.awaitLine("started killed " + i);
                    child.kill();
                    handled.addAll(ChildInstance.handledBy(child));
                }
                String payload = "stopped " + i;
                try (App app = billing.instance(graceful).start()) {
                    app.streams().send(billing.orders().name(), payload);
                    await("it is at work").until(() -> graceful.handled().contains(payload));
                }
            }
            proceed.countDown();

            billing.awaitDrained();
            await("the others are removed")
                    .untilAsserted(() -> assertThat(billing.orders().consumers(Billing.GROUP))
                            .containsExactlyElementsOf(liveConsumer));
            handled.addAll(graceful.handled());
            handled.addAll(survivor.handled());
            assertThat(handled)
                    .containsAll(Billing.numbered("killed ", 10))
                    .containsAll(Billing.numbered("stopped ", 10));
            assertThat(live.lost()).isZero();
        }
    }
}
