package io.github.reliablestreams.server;

import static io.github.reliablestreams.server.Steps.listening;
import static io.github.reliablestreams.server.Steps.payloads;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ClusterRedis;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import org.junit.jupiter.api.Test;

class ClusterFailoverTest {

    @Test
    void aKilledPrimaryLosesNoSendThatReturned() {
        Recorder billing = new Recorder();
        try (ClusterRedis redis = ClusterRedis.startWithReplicas()) {
            TestStream orders = TestStream.on(redis);
            try (App app = listening(redis.properties(), orders, billing).start();
                    Load load = new Load(app, orders)) {
                redis.killPrimaryOf(orders.name());
                redis.awaitFailover();

                load.finishAndAwaitHandling(billing);
                assertThat(payloads(orders)).containsAll(load.confirmed()).doesNotHaveDuplicates();
            }
        }
    }
}
