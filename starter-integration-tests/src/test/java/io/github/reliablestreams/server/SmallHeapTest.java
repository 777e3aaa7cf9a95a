package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.server.Steps.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.ScriptOutputType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

class SmallHeapTest {

    private static final List<String> SMALL_HEAP = List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError");

    private static final String APPEND = """
            local payload = string.rep('x', ARGV[2])
            for _ = 1, tonumber(ARGV[1]) do redis.call('XADD', KEYS[1], '*', 'payload', payload) end
            """;

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    private final TestStream orders = TestStream.on(redis);

    @Test
    void twoThousandEntriesOfAMegabyteAreDrainedAlsoAfterManySmallOnes() {
        // The listener starts on more than its heap holds, and later learns to read far ahead.
        appendMegabytes(300);
        append(5000, 10);
        appendMegabytes(2000);

        try (ChildJvm child = start(Drain.class, "--test.group=" + GROUP, "--entries=" + orders.length())) {
            child.awaitLine("Handled all", Duration.ofMinutes(3));
            orders.awaitDrained(GROUP);
            assertThat(child.linesContaining("OutOfMemory")).isEmpty();
            assertThat(orders.deadLetters().length()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 100_000})
    void sendAsyncInATightLoopWaitsForAStalledServerAndLosesNothing(int bytes) {
        redis.pauseWrites();
        try (ChildJvm child = start(Flood.class, "--bytes=" + bytes, "--reliable-streams.send.timeout=2m")) {
            child.awaitLine("The loop waits");

            redis.resumeWrites();

            assertThat(child.awaitLine("Confirmed ")).isEqualTo("Confirmed " + orders.length());
            assertThat(orders.length()).isGreaterThan(100);
        }
    }

    private void appendMegabytes(int count) {
        for (int done = 0; done < count; done += 20) {
            append(20, 1 << 20);
        }
    }

    private void append(int count, int bytes) {
        redis.redis().eval(APPEND, ScriptOutputType.VALUE, new String[] {orders.name()}, "" + count, "" + bytes);
    }

    private ChildJvm start(Class<?> main, String... settings) {
        List<String> arguments = new ArrayList<>(List.of(settings));
        arguments.add("--test.stream=" + orders.name());
        redis.properties().forEach((name, value) -> arguments.add("--" + name + "=" + value));
        return ChildJvm.start(SMALL_HEAP, main, arguments);
    }

    static final class Drain {

        private final Set<String> ids = new HashSet<>();

        @Value("${entries}")
        private int entries;

        public static void main(String[] args) {
            SpringApplication.run(new Class<?>[] {App.Starter.class, Drain.class}, args);
        }

        @StreamListener(stream = "${test.stream}", group = "${test.group}")
        void on(StreamMessage<String> message) {
            if (ids.add(message.id()) && ids.size() == entries) {
                System.out.println("Handled all");
            }
        }
    }

    static final class Flood {

        private static volatile boolean stopped;

        public static void main(String[] args) throws InterruptedException {
            ConfigurableApplicationContext context = SpringApplication.run(App.Starter.class, args);
            StreamTemplate streams = context.getBean(StreamTemplate.class);
            String stream = context.getEnvironment().getRequiredProperty("test.stream");
            String payload = "x".repeat(context.getEnvironment().getRequiredProperty("bytes", Integer.class));
            AtomicLong started = new AtomicLong();
            AtomicLong confirmed = new AtomicLong();
            Thread loop = new Thread(() -> {
                while (!stopped) {
                    started.incrementAndGet();
                    var unused = streams.sendAsync(stream, payload).thenRun(confirmed::incrementAndGet);
                }
            });
            loop.start();

            await("the loop waits")
                    .during(Duration.ofSeconds(1))
                    .until(() -> loop.getState() == Thread.State.TIMED_WAITING);
            stopped = true;
            System.out.println("The loop waits");
            loop.join();
            await("every send is confirmed").until(() -> confirmed.get() == started.get());
            System.out.println("Confirmed " + confirmed);
        }
    }
}
