package io.github.reliablestreams.listening;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TcpProxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class SigtermTest {

    private static final int TERMINATED = 143;

    /** What a busy machine may add to a stop's own bound. */
    private static final Duration SLACK = Duration.ofSeconds(3);

    private final Billing billing = Billing.onSharedServer();

    @Test
    void aRunningHandlerFinishesWithItsDatabaseAndIsAcknowledged(@TempDir Path directory) {
        String database = "jdbc:h2:" + directory.resolve("shop") + ";DB_CLOSE_ON_EXIT=FALSE";
        billing.add(List.of("order", "next"));
        try (ChildJvm child = billing.child("test.store=order", "test.database=" + database)) {
            child.awaitLine("started order");
            child.awaitLine("listening");
            child.requestShutdown();

            assertThat(child.awaitExit(Duration.ofSeconds(20))).isEqualTo(TERMINATED);
            assertThat(ChildInstance.handledBy(child)).as("%s", child).containsExactly("order");
        }
        assertThat(new JdbcTemplate(new DriverManagerDataSource(database))
                        .queryForList("select * from orders", String.class))
                .containsExactly("order");
        assertThat(billing.pending()).isZero();
        assertThat(billing.orders().consumers(Billing.GROUP)).isEmpty();
    }

    @Test
    void aHandlerThatOutlastsTheShutdownTimeoutGoesToAnotherInstanceAtNoCost() {
        billing.add("order");
        try (ChildJvm child =
                billing.child("test.hang-on=order", "listener.shutdown-timeout=1s", "listener.lease=5m")) {
            child.awaitLine("started order");
            assertExitsOnTime(child, Duration.ofSeconds(1));
        }
        Recorder other = new Recorder();
        try (App app = billing.instance(other).start()) {
            billing.awaitDrained();
            assertThat(other.attemptsAt("order")).containsExactly(1);
            assertThat(app.deliveries("success")).isOne();
        }
    }

    @Test
    void anIdleStopIsPromptAndQuiet() {
        billing.add("order");
        try (ChildJvm child = billing.child()) {
            billing.awaitDrained();
            assertExitsOnTime(child, Duration.ZERO);

            assertThat(ChildInstance.timeToStopListeners(child)).isLessThan(Duration.ofSeconds(1));
            assertThat(child.lines().stream().dropWhile(line -> !line.equals("listening")))
                    .noneMatch(line -> line.matches(".*(WARN |ERROR|Exception).*"));
            assertThat(billing.orders().consumers(Billing.GROUP)).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theExitIsOnTimeWhenRedisIsDownOrSilent(boolean silent) {
        billing.add("order");
        try (TcpProxy proxy = billing.proxy();
                ChildJvm child = billing.child(
                        "spring.data.redis.host=" + proxy.host(),
                        "spring.data.redis.port=" + proxy.port(),
                        "test.hang-on=order",
                        "listener.concurrency=2",
                        "listener.shutdown-timeout=1s")) {
            child.awaitLine("started order");
            child.awaitLine("listening");
            if (silent) {
                proxy.stall();
            } else {
                proxy.refuse();
            }

            // The last results get two seconds more.
            assertExitsOnTime(child, Duration.ofSeconds(1 + 2));
            // If a silent connection is given up before the exit, so is the hand-back that was sent on it.
            boolean givenUp =
                    silent && !child.linesContaining("Scheduling retries for").isEmpty();
            assertThat(child.linesContaining("stay pending and will be delivered again"))
                    .hasSizeBetween(givenUp ? 0 : 1, 1);
            assertThat(billing.pending()).isOne();
        }
    }

    private static void assertExitsOnTime(ChildJvm child, Duration bound) {
        child.awaitLine("listening");
        child.requestShutdown();
        assertThat(child.awaitExit(bound.plus(SLACK))).isEqualTo(TERMINATED);
    }
}
