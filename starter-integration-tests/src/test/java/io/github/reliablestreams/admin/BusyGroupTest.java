package io.github.reliablestreams.admin;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BusyGroupTest {

    private static final int FAST = 300;

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatWasFetchedAheadDoesNotStartAfterAPauseAndASeekBackDeliversEachMessageOnce(boolean ordered) {
        Semaphore runs = new Semaphore(FAST);
        Recorder.Handler handler = message -> runs.acquire();
        Recorder billing = ordered ? new Recorder.Ordered(handler) : new Recorder(handler);
        List<String> payloads =
                IntStream.range(0, 1000).mapToObj("%03d"::formatted).toList();
        try (App app = App.on(orders.topology().properties())
                .with(billing)
                .listeningTo(orders, "billing")
                .streamDefault("partitions", 2)
                .start()) {
            app.streams()
                    .sendAll(
                            orders.name(),
                            payloads.stream()
                                    .map(payload -> OutgoingMessage.of(payload).key(keyOf(payload)))
                                    .toList());
            await("one hangs, with others behind it")
                    .until(() ->
                            billing.started().size() == FAST + 1 && group(app).pending() > 1);

            app.admin().pause(orders.name(), "billing");
            runs.release(10_000);
            await("nothing is in flight").until(() -> group(app).inFlight() == 0);
            assertThat(billing.started()).hasSize(FAST + 1);

            app.admin().seek(orders.name(), "billing", "0");
            app.admin().resume(orders.name(), "billing");
            await("all are handled").until(() -> group(app).isDrained());

            List<String> again = billing.handled().stream().skip(FAST + 1).toList();
            assertThat(again).containsExactlyInAnyOrderElementsOf(payloads);
            if (ordered) {
                assertThat(again.stream()
                                .filter(payload -> keyOf(payload).equals("7"))
                                .toList())
                        .isSorted();
            }
            assertThat(app.lost()).isZero();
        }
    }

    private static String keyOf(String payload) {
        return payload.substring(2);
    }

    private StreamStats.Group group(App app) {
        return app.admin().stats(orders.name()).group("billing").orElseThrow();
    }
}
