package io.github.reliablestreams.publishing;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the "before" code of docs/migrating.md, changed only in where its container comes from. */
class InjectedContainerTest {

    private static final String OWN_CONTAINER = "StreamMessageListenerContainer.create(connectionFactory)";

    private static final String APPLICATION = """
            import io.github.reliablestreams.fixture.App;
            import java.util.concurrent.Semaphore;
            import org.springframework.boot.WebApplicationType;
            import org.springframework.boot.builder.SpringApplicationBuilder;
            import org.springframework.data.redis.connection.stream.*;
            import org.springframework.data.redis.core.StringRedisTemplate;
            import org.springframework.data.redis.stream.*;

            public class Billing {
                final String hostName = "host";
                final Billing payments = this;
                boolean hasFailed;

                Billing(StreamMessageListenerContainer<String, MapRecord<String, String, String>> injected,
                        StringRedisTemplate redis) {
                    %s
                }

                void charge(String order, int cents) {
                    System.out.println("charging " + order);
                    if (order.equals("flaky") && !hasFailed) {
                        hasFailed = true;
                        throw new IllegalStateException("The provider is down");
                    }
                    if (order.equals(System.getProperty("hang-on"))) {
                        new Semaphore(0).acquireUninterruptibly();
                    }
                    System.out.println("charged " + order);
                }

                public static void main(String[] args) {
                    new SpringApplicationBuilder(App.Starter.class, Billing.class).web(WebApplicationType.NONE).run(args);
                    System.out.println("main has ended");
                }
            }
            """;

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    private final TestStream orders = new TestStream(redis, "orders");

    @Test
    void theOldCodeGainsRetriesTakeoverAndDeadLetters(@TempDir Path sources, @TempDir Path classes) throws IOException {
        String before = Page.at("docs/migrating.md").block("java", OWN_CONTAINER);
        Files.writeString(
                sources.resolve("Billing.java"), APPLICATION.formatted(before.replace(OWN_CONTAINER, "injected")));
        Program billing = Program.compile(sources, classes);

        try (ChildJvm first = run(billing, "-Dhang-on=interrupted")) {
            first.awaitLine("main has ended");
            orders.add("order_id", "flaky", "cents", "1");
            first.awaitLine("charged flaky");
            assertThat(first.linesContaining("charging flaky")).hasSize(2);

            orders.add("order_id", "bad", "cents", "plenty");
            orders.awaitDrained("billing");

            orders.add("order_id", "interrupted", "cents", "3");
            first.awaitLine("charging interrupted");
            first.kill();
        }
        try (ChildJvm second = run(billing)) {
            second.awaitLine("charged interrupted");
            orders.awaitDrained("billing");
            assertThat(second.linesContaining("charging ")).containsExactly("charging interrupted");
        }

        assertThat(orders.deadLetters().entries())
                .singleElement()
                .satisfies(
                        letter -> assertThat(letter.get("error_reason")).contains("NumberFormatException", "plenty"));
    }

    private ChildJvm run(Program program, String... jvmFlags) {
        List<String> arguments = new ArrayList<>(List.of(
                "--reliable-streams.listeners.orders-billing.lease=3s",
                "--reliable-streams.listeners.orders-billing.retry.initial-delay=20ms",
                "--reliable-streams.listeners.orders-billing.retry.max-attempts=3"));
        redis.properties().forEach((name, value) -> arguments.add("--" + name + "=" + value));
        return program.run("Billing", List.of(jvmFlags), arguments);
    }
}
