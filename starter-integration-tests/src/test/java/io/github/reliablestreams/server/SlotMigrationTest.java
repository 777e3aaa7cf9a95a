package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.GROUP;
import static io.github.reliablestreams.server.Steps.exerciseEveryOutcome;
import static io.github.reliablestreams.server.Steps.listening;
import static io.github.reliablestreams.server.Steps.payloads;
import static io.github.reliablestreams.server.Steps.pickyListener;
import static io.github.reliablestreams.server.Steps.withRetriesAndKeys;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ClusterRedis;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.SlotMove;
import io.github.reliablestreams.fixture.TestStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class SlotMigrationTest {

    @AutoClose
    private static final ClusterRedis REDIS = ClusterRedis.start();

    @ParameterizedTest
    @ValueSource(strings = {"orders", "{t}x", "a}b"})
    void aSlotMovesUnderLoadWithNothingLostOrRepeated(String name, CapturedOutput output) {
        TestStream stream = new TestStream(REDIS, name);
        Recorder billing = pickyListener();
        try (App app = withRetriesAndKeys(listening(REDIS.properties(), stream, billing))
                        .start();
                Load load = new Load(app, stream)) {
            exerciseEveryOutcome(app, stream, billing);

            SlotMove move = REDIS.beginMovingSlotOf(name);
            move.moveKeys(10);
            move.moveKey(name);
            await("the application is turned away")
                    .until(() -> move.source().redis().info("errorstats").matches("(?s).*_(ASK|TRYAGAIN):.*"));
            move.finish();

            load.finishAndAwaitHandling(billing);
            stream.awaitDrained(GROUP);
            assertThat(move.target().redis().xlen(name))
                    .isGreaterThan(load.confirmed().size());
            assertThat(billing.handled()).doesNotHaveDuplicates();
            assertThat(payloads(stream)).containsOnlyOnceElementsOf(load.confirmed());
            assertThat(output).doesNotContain("CROSSSLOT");
            assertThat(REDIS.nodes())
                    .allSatisfy(
                            node -> assertThat(node.redis().info("errorstats")).doesNotContain("CROSSSLOT"));
            move.source().redis().configResetstat();
        }
    }
}
