package io.github.reliablestreams.admin;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.internal.admin.KnownStreams;
import io.github.reliablestreams.internal.admin.Statistics;
import io.github.reliablestreams.internal.admin.StreamGauges;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.store.Redis;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class GaugesTest {

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    @AutoClose
    private final TcpProxy proxy = TcpProxy.to(redis.port());

    private final Seed seed = new Seed(new TestStream(redis, "orders"));

    @Test
    void nothingIsSampledUntilAGaugeIsReadAndThenEveryGroupShows() {
        seed.entries(1, 20).group("billing", "0").group("elsewhere", "15").deadLetters("billing", 5);
        seed.park("billing", 1, Long.MAX_VALUE >> 20).park("billing", 2, 0).read("billing", "worker", 4);
        try (App app = withStoppedListener()
                .streamDefault("max-length", 10)
                .streamDefault("max-backlog", 100)
                .start()) {
            assertThat(app.admin().streams()).containsExactly("orders");
            assertThat(lengthCalls()).isEmpty();

            await("a sample").until(() -> value(app.meters(), "unsampled") == 0);
            await("the other group")
                    .until(() -> app.meters()
                                    .find("reliable.streams.paused")
                                    .gauges()
                                    .size()
                            == 2);

            assertThat(Stream.of("length", "delayed", "dead.letters", "backlog.usage")
                            .map(name -> value(app.meters(), name, "stream", "orders")))
                    .containsExactly(20.0, 0.0, 5.0, 0.1);
            assertThat(Stream.of("lag", "pending", "in.flight", "retrying", "queued", "paused")
                            .map(name -> value(app.meters(), name, "group", "billing")))
                    .containsExactly(13.0, 7.0, 4.0, 1.0, 2.0, 0.0);
            assertThat(value(app.meters(), "oldest.unfinished", "group", "billing"))
                    .isCloseTo((double) Instant.now().getEpochSecond(), within(600.0));
        }
    }

    @Test
    void whileRedisIsSilentGaugesAnswerAndAreUnknownAndThenTheyRecover() {
        seed.entries(1, 3).group("billing", "0");
        try (App app = withStoppedListener().start()) {
            MeterRegistry meters = new SimpleMeterRegistry();
            StreamGauges gauges = quickGauges(app, meters);
            await("a sample").until(() -> value(meters, "lag") == 3);

            proxy.stall();
            seed.entries(4, 5);
            await("it is stale").until(() -> Double.isNaN(value(meters, "lag")));
            assertThat(value(meters, "length")).isNaN();
            assertThat(value(meters, "unsampled")).isOne();

            proxy.restore();
            await("a fresh sample").until(() -> value(meters, "lag") == 5);
            gauges.stop();
            assertThat(meters.getMeters()).isEmpty();
        }
    }

    @Test
    void groupsComeAndGoAndTheirNumberIsBounded() {
        IntStream.range(0, 60).forEach(i -> seed.group("group" + i, "0"));
        try (App app = withStoppedListener().start()) {
            MeterRegistry meters = new SimpleMeterRegistry();
            StreamGauges gauges = quickGauges(app, meters);
            await("fifty and its own").until(() -> lags(meters).size() == 51);

            redis.redis().del("orders");
            await("only its own, which is unknown").until(() -> lags(meters).equals(List.of(Double.NaN)));

            AtomicReference<List<String>> calls = new AtomicReference<>();
            await("sampling ends once nobody reads")
                    .during(Duration.ofSeconds(1))
                    .until(() -> lengthCalls().equals(calls.getAndSet(lengthCalls())));
            seed.entries(1, 2).group("billing", "0");
            await("a read starts it again").until(() -> lags(meters).equals(List.of(2.0)));
            gauges.stop();
        }
    }

    /** Here only sampling asks for a stream's length. */
    private List<String> lengthCalls() {
        return redis.redis()
                .info("commandstats")
                .lines()
                .filter(line -> line.startsWith("cmdstat_xlen"))
                .toList();
    }

    private App.Builder withStoppedListener() {
        return App.on(proxy.properties())
                .with(new Recorder())
                .listeningTo(seed.stream(), "billing")
                .listenerDefault("auto-startup", false);
    }

    private static StreamGauges quickGauges(App app, MeterRegistry meters) {
        KnownStreams known = app.context().getBean(KnownStreams.class);
        StreamGauges gauges = new StreamGauges(
                app.context().getBean(Redis.class),
                new KnownStreams(known.settings(), new Meters(() -> meters), known.listened()),
                new Statistics(),
                Duration.ofMillis(100));
        gauges.start();
        return gauges;
    }

    private static List<Double> lags(MeterRegistry meters) {
        return meters.find("reliable.streams.lag").gauges().stream()
                .map(Gauge::value)
                .toList();
    }

    private static double value(MeterRegistry meters, String name, String... tags) {
        return meters.get("reliable.streams." + name).tags(tags).gauge().value();
    }
}
