package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.GROUP;
import static io.github.reliablestreams.server.Steps.complaints;
import static io.github.reliablestreams.server.Steps.exerciseEveryOutcome;
import static io.github.reliablestreams.server.Steps.listening;
import static io.github.reliablestreams.server.Steps.pickyListener;
import static io.github.reliablestreams.server.Steps.withRetriesAndKeys;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.DeadLetterListener;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ClusterRedis;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.fixture.Topology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** Runs as the user that the manual describes. */
@ExtendWith(OutputCaptureExtension.class)
class AclTest {

    private static final Path MANUAL = Path.of("..", "docs", "redis.md");

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    private final TestStream orders = new TestStream(redis, "orders");
    private final Recorder billing = pickyListener();

    @Test
    void theDocumentedUserCanDoEverything() throws IOException {
        try (App app = withRetriesAndKeys(asDocumentedUser(redis, redis))
                .property("spring.data.redis.client-name", "shop")
                .streamDefault("max-length", 10)
                .start()) {
            exerciseEveryOutcome(app, orders, billing);
            app.streams()
                    .sendAll(
                            orders.name(),
                            IntStream.range(0, 500).mapToObj(String::valueOf).toList());
            orders.awaitDrained(GROUP);
            await("the stream is trimmed").until(() -> orders.length() < 200);
        }

        assertThat(orders.consumers(GROUP)).hasSizeLessThan(2);
        assertNothingWasDenied();
    }

    @Test
    void trimmingByLengthNeedsNoRightToMeasureMemory() throws IOException {
        App.Builder builder = asDocumentedUser(redis, redis).streamDefault("max-length", 10);
        redis.command("ACL SETUSER shop -memory");
        new Seed(orders).entries(1, 500).group(GROUP, "$");

        try (App app = builder.start()) {
            app.streams().send(orders.name(), "good");
            await("the stream is trimmed").until(() -> orders.length() < 200);
        }

        assertNothingWasDenied();
    }

    @Test
    void theDocumentedUserCanConfirmADeadLetterWhoseWaitWasCutShort() throws IOException {
        orders.add("payload", "bad");
        try (RedisNode replica = RedisNode.start();
                TcpProxy proxy = TcpProxy.to(redis.port())) {
            replica.follow(redis);
            CompletableFuture<Void> cut = proxy.cutBefore("\r\nWAIT\r\n");
            try (App app = asDocumentedUser(redis, redis)
                    .property("spring.data.redis.port", proxy.port())
                    .start()) {
                await("it is a dead letter").until(() -> app.deliveries("dead_letter") == 1);
                orders.awaitDrained(GROUP);
            }
            assertThat(cut).isDone();
        }

        assertThat(orders.deadLetters().length()).isOne();
    }

    static class Support {

        @DeadLetterListener(stream = "orders", group = GROUP)
        void failed(StreamMessage<String> letter) {
            assertThat(letter.attempt()).isGreaterThan(1);
        }
    }

    @Test
    void theDocumentedUserCanListenForDeadLettersWithTheFurtherKeys() throws IOException {
        App.Builder builder = withRetriesAndKeys(asDocumentedUser(redis, redis)).with(new Support());
        Matcher more = Pattern.compile("ACL SETUSER shop ~[^`]+").matcher(Files.readString(MANUAL));
        assertThat(more.find()).isTrue();
        redis.command(more.group().strip());
        orders.add("payload", "bad");

        try (App app = builder.start()) {
            orders.awaitDrained(GROUP);
            orders.deadLetters().awaitDrained(GROUP + "-dead-letters");

            assertThat(app.deliveries("success")).isOne();
            assertThat(app.admin().stats("orders:dlq").groups()).hasSize(1);
        }
        assertNothingWasDenied();
    }

    @Test
    void theDocumentedUserWorksOnACluster() throws IOException {
        try (ClusterRedis cluster = ClusterRedis.start();
                App app = withRetriesAndKeys(
                                asDocumentedUser(cluster, cluster.nodes().toArray(RedisNode[]::new)))
                        .start()) {
            exerciseEveryOutcome(app, new TestStream(cluster, orders.name()), billing);
        }
    }

    @Test
    void theDocumentedUserMayRunEveryCommandOfEveryScript() throws IOException {
        Set<String> used = new TreeSet<>();
        for (Resource script : new PathMatchingResourcePatternResolver()
                .getResources("classpath*:io/github/reliablestreams/**/*.lua")) {
            Pattern.compile("call\\('(\\w+)'")
                    .matcher(script.getContentAsString(UTF_8))
                    .results()
                    .forEach(call -> used.add("+" + call.group(1).toLowerCase(Locale.ROOT)));
        }

        assertThat(used).contains("+xadd").isSubsetOf(documentedUser().split("[ |]"));
    }

    @Test
    void flushingTheScriptsUnderLoadGoesUnnoticed(CapturedOutput output) throws IOException {
        try (App app = withRetriesAndKeys(asDocumentedUser(redis, redis)).start();
                Load load = new Load(app, orders)) {
            for (int i = 0; i < 5; i++) {
                redis.redis().scriptFlush();
                load.awaitProgress();
            }

            load.finishAndAwaitHandling(billing);
            assertThat(load.failures()).isEmpty();
            assertThat(billing.handled()).containsExactlyInAnyOrderElementsOf(load.confirmed());
            assertThat(complaints(output)).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"xadd", "evalsha"})
    void aCommandThatASendIsDeniedIsNamedInItsError(String command) throws IOException {
        try (App app = asDocumentedUser(redis, redis).start()) {
            redis.command("ACL SETUSER shop -" + command);

            assertThatThrownBy(() -> app.streams().send(orders.name(), "1"))
                    .isInstanceOf(SendRejectedException.class)
                    .message()
                    .containsIgnoringCase(command);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"xreadgroup", "xack", "zadd"})
    void aCommandThatAListenerIsDeniedIsNamedInTheLogAndNothingIsLost(String command, CapturedOutput output)
            throws IOException {
        try (App app = asDocumentedUser(redis, redis)
                .listenerDefault("retry.initial-delay", "20ms")
                .listenerDefault("lease", "1s")
                .start()) {
            redis.command("ACL SETUSER shop -" + command);
            app.streams().sendAll(orders.name(), List.of("good", "flaky"));

            await("the command is named")
                    .untilAsserted(() -> assertThat(complaints(output))
                            .anySatisfy(line -> assertThat(line).containsIgnoringCase(command)));
            redis.command("ACL SETUSER shop +" + command);

            orders.awaitDrained(GROUP);
            assertThat(billing.handled()).containsExactlyInAnyOrder("good", "flaky");
        }
    }

    @Test
    void aWrongPasswordIsNamedButNotShown(CapturedOutput output) throws IOException {
        try (App app = asDocumentedUser(redis, redis)
                .property("spring.data.redis.password", "misspelt")
                .property("reliable-streams.send.timeout", "2s")
                .start()) {
            assertThatThrownBy(() -> app.streams().send(orders.name(), "1"))
                    .isInstanceOf(SendRejectedException.class)
                    .hasMessageContaining("WRONGPASS");
            assertThat(output).contains("WRONGPASS").doesNotContain("misspelt");
        }
    }

    private void assertNothingWasDenied() {
        // Lettuce tells newer servers its version, and doesn't mind being refused.
        assertThat(redis.redis().aclLog())
                .extracting(denial -> denial.get("object"))
                .isSubsetOf("client|setinfo", "client");
    }

    private App.Builder asDocumentedUser(Topology topology, RedisNode... nodes) throws IOException {
        for (RedisNode node : nodes) {
            node.command(documentedUser());
        }
        return listening(topology.properties(), orders, billing)
                .property("spring.data.redis.username", "shop")
                .property("spring.data.redis.password", "change-me");
    }

    static String documentedUser() throws IOException {
        Matcher block = Pattern.compile("ACL SETUSER shop[^`]+").matcher(Files.readString(MANUAL));
        assertThat(block.find()).as("the manual has an ACL").isTrue();
        return block.group().strip().replaceAll("\\s+", " ");
    }
}
