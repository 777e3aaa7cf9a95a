package io.github.reliablestreams.sending;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.XReadArgs;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class BroadcastRetentionTest {

    private final TestStream prices = TestStream.on(Deployment.STANDALONE.shared());

    /** A second stream with only a broadcast listener. Its trimming shows that a round has passed. */
    private final TestStream rates = TestStream.on(prices.topology());

    @Test
    void aStreamWithOnlyBroadcastListenersIsTrimmedAndRefusesNothing() {
        try (App app = listening().streamDefault("max-backlog", 400).start()) {
            app.streams().sendAll(prices.name(), Collections.nCopies(3000, "price"));

            awaitTrimmed(prices);
        }
    }

    @Test
    void theListeningApplicationTrimsWhatOthersSendUnlessThereIsAGroup() {
        try (App app = listening().start()) {
            fill(prices);
            prices.redis().xgroupCreate(XReadArgs.StreamOffset.latest(prices.name()), "billing");
            fill(prices);
            long length = prices.length();

            awaitTwoRounds();

            assertThat(prices.length()).isEqualTo(length);
            assertThat(app.sends("success")).isZero();
        }
    }

    @Test
    void aGroupThatTheApplicationHasYetToStartGetsEverything() {
        Recorder billing = new Recorder();
        try (App app = listening()
                .listeningTo(prices, "billing")
                .property("reliable-streams.listeners." + prices.name() + "-billing.auto-startup", false)
                .with(billing)
                .start()) {
            app.streams().sendAll(prices.name(), Collections.nCopies(500, "price"));
            awaitTwoRounds();

            app.listeners().start(prices.name() + "-billing");

            await("the group gets all").until(() -> billing.handled().size() == 500);
        }
    }

    private App.Builder listening() {
        return App.on(prices.topology().properties())
                .property("test.prices", prices.name())
                .property("test.rates", rates.name())
                .streamDefault("max-length", 100)
                .with(new Cache());
    }

    private void awaitTwoRounds() {
        for (int round = 0; round < 2; round++) {
            fill(rates);
            awaitTrimmed(rates);
        }
    }

    private static void fill(TestStream stream) {
        for (int i = 0; i < 500; i++) {
            stream.add("payload", "price");
        }
    }

    private static void awaitTrimmed(TestStream stream) {
        await(stream.name() + " is trimmed").until(() -> stream.length() < 200);
        assertThat(stream.length()).isGreaterThanOrEqualTo(100);
    }

    static class Cache {

        @StreamListener(stream = "${test.prices}", broadcast = true)
        void price(String price) {}

        @StreamListener(stream = "${test.rates}", broadcast = true)
        void rate(String rate) {}
    }
}
