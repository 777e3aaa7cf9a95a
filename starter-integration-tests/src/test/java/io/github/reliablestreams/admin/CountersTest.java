package io.github.reliablestreams.admin;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TestStream;
import io.micrometer.core.instrument.Counter;
import java.util.Collections;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CountersTest {

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());
    private final Seed seed = new Seed(orders);

    @Test
    void reclaimedEntriesAndDuplicatesAreCounted() {
        seed.group("billing", "0");
        Stream.of("a", "a", "b").forEach(payload -> orders.add("payload", payload));
        seed.read("billing", "crashed", 3);
        try (App app = app().with(new Recorder())
                .listeningTo(orders, "billing")
                .property("test.key", "payload")
                .listenerDefault("foreign-lease", "1s")
                .start()) {
            orders.awaitDrained("billing");

            await("they are counted").until(() -> count(app, "reclaimed", "billing") == 3);
            assertThat(count(app, "duplicate", "billing")).isOne();
        }
    }

    @Test
    void sendsCountWhatTheyPushOutUnreadAndNothingForAGroupThatKeepsUp() {
        seed.group("stopped", "0").group("prompt", "0");
        try (App app = droppingOldest(1000).start()) {
            for (int batch = 1; batch <= 30; batch++) {
                app.streams().sendAll(orders.name(), Collections.nCopies(100, "x"));
                seed.finish("prompt", 100);
                if (batch == 9) {
                    await("the counter is there from the start").until(() -> count(app, "dropped", "stopped") == 0);
                }
            }

            await("they are counted")
                    .untilAsserted(() -> assertThat(count(app, "dropped", "stopped"))
                            .isCloseTo(3000.0 - orders.length(), within(200.0)));
            assertThat(count(app, "dropped", "prompt")).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"max-length=1000", "max-age=1h"})
    void trimmingCountsWhatItRemovesUnreadForEachGroup(String limit) {
        seed.entries(1, 12_000).group("stopped", "0").group("halfway", "7000").group("prompt", "$");
        IntStream.range(0, 1000).forEach(i -> orders.add("payload", "fresh"));
        seed.finish("prompt", 1000);
        String[] setting = limit.split("=", 2);
        try (App app = droppingOldest(100_000)
                .property("reliable-streams.streams." + orders.name() + "." + setting[0], setting[1])
                .start()) {
            await("it is trimmed").until(() -> count(app, "dropped", "stopped") == 12_000);

            await("the others too").until(() -> count(app, "dropped", "halfway") == 5000);
            assertThat(count(app, "dropped", "prompt")).isZero();
            assertThat(orders.length()).isEqualTo(1000);
        }
    }

    @Test
    void aDelayedMessageThatWasDeletedCountsAsLost() {
        orders.redis().zadd(seed.helper("delayed"), 1, "5-000000");
        try (App app = app().with(new Recorder()).listeningTo(orders, "billing").start()) {
            await("it is counted").until(() -> count(app, "lost", "") == 1);
        }
    }

    private App.Builder app() {
        return App.on(orders.topology().properties());
    }

    private App.Builder droppingOldest(int maxLength) {
        return app().streamDefault("retention", "drop-oldest").streamDefault("max-length", maxLength);
    }

    private static double count(App app, String name, String group) {
        Counter counter = app.meters()
                .find("reliable.streams." + name)
                .tag("group", group)
                .counter();
        return counter == null ? Double.NaN : counter.count();
    }
}
