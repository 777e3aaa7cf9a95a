package io.github.reliablestreams.listening;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TcpProxy;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

class HighRateLimitTest {

    private final Billing billing = Billing.onSharedServer();

    @Test
    void aHighLimitTakesNoRoundTripPerMessage() {
        billing.add(Billing.numbered("order ", 10_000));
        try (TcpProxy proxy = billing.proxy()) {
            // An acknowledgement leaves when the one before has returned, so their number depends on the distance.
            proxy.delay(Duration.ofMillis(1));
            try (App app = App.on(proxy.properties())
                    .listeningTo(billing.orders(), Billing.GROUP)
                    .listenerDefault("rate-limit", "20000/s")
                    .with(new Recorder())
                    .start()) {
                billing.awaitDrained();

                assertThat(app.deliveries("success")).isEqualTo(10_000);
                assertThat(proxy.roundTrips()).isLessThan(2500);
            }
        }
    }

    @Test
    void aBatchHasAtMostOnePeriodsMessages() {
        billing.add(Billing.numbered("order ", 12));
        Batches batches = new Batches(new ConcurrentLinkedQueue<>());
        try (App app = billing.instance(batches)
                .listenerDefault("rate-limit", "5/100ms")
                .start()) {
            billing.awaitDrained();

            assertThat(app.deliveries("success")).isEqualTo(12);
            assertThat(batches.sizes()).contains(5).allMatch(size -> size <= 5);
        }
    }

    record Batches(Queue<Integer> sizes) {

        @StreamListener(stream = "${test.stream}", group = Billing.GROUP, batch = true)
        void charge(List<String> orders) {
            sizes.add(orders.size());
        }
    }
}
