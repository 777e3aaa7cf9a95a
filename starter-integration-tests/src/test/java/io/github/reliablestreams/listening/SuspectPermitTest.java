package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** Only one suspect runs in a JVM at a time, so a listener that kept that permit would strand all later ones. */
class SuspectPermitTest {

    private final Billing billing = Billing.onSharedServer();

    @Test
    void aStopWhileASuspectRunsLetsTheNextListenerRunIt() {
        String id = billing.addHeldBy("rs:parked", "suspect");
        billing.orders().redis().hset("{" + billing.orders().name() + "}:crashes:" + Billing.GROUP, id, "suspect");
        billing.orders().redis().zadd("{" + billing.orders().name() + "}:due:" + Billing.GROUP, -1, id);
        Recorder hanging = new Recorder(message -> new CountDownLatch(1).await());
        try (App app = billing.instance(hanging)
                .listenerDefault("shutdown-timeout", "100ms")
                .start()) {
            await("the suspect runs").until(() -> !hanging.started().isEmpty());
            app.listeners().stop(billing.listenerId());
        }

        Recorder next = new Recorder();
        try (App app = billing.instance(next).start()) {
            billing.awaitDrained();
            assertThat(app.deliveries("success")).isOne();
        }
    }
}
