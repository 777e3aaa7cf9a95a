package io.github.reliablestreams.observing;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Logging is set up once in a JVM, so each test has its own. */
class LogContextTest {

    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    private static final String TRACED = "--test.traced";
    private static final String UNTRACED = "--management.tracing.export.enabled=false";

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());

    @Test
    void aHandlersLinesNameTheirEntryAndNoOtherLineDoes() {
        TestStream hostile = new TestStream(orders.topology(), orders.name() + "\r\nFAKE\033[2J %n {}");
        String shown = "[" + orders.name() + " FAKE [2J %n {}] ";
        String clears = hostile.add("payload", "clears");
        String fails = hostile.add("payload", "fails");
        try (ChildJvm child = start(hostile, UNTRACED)) {
            assertThat(child.awaitLine("Handling clears")).contains("] " + shown + "[billing] [" + clears + "] ");
            assertThat(child.awaitLine("Handling fails")).contains("] " + shown + "[billing] [" + fails + "] ");
            assertThat(child.awaitLine("Batch of 2")).contains("] " + shown + "[audit] [" + clears + " +1] ");
            assertThat(child.awaitLine("will be retried")).doesNotContain("[" + fails + "]");
            assertThat(child.awaitLine("Elsewhere")).containsPattern("--- \\[ +other] \\S+ +: Elsewhere");
            assertThat(child.awaitLine("Ready")).containsPattern("--- \\[ +main] \\S+ +: Ready");
            assertThat(child.lines()).noneMatch(line -> line.startsWith("FAKE") || line.contains("\033"));
        }
    }

    @Test
    void theTraceIdStaysInTheLineAndTheRetrysWarningHasItToo() {
        String id = orders.add("payload", "fails", "traceparent", "00-" + TRACE + "-00f067aa0ba902b7-01");
        try (ChildJvm child = start(orders, TRACED)) {
            assertThat(child.awaitLine("Handling fails"))
                    .containsPattern("\\[" + TRACE + "-\\w{16}] \\[" + orders.name() + "] \\[billing] \\[" + id + "] ");
            assertThat(child.awaitLine("will be retried")).contains(TRACE);
        }
    }

    @Test
    void structuredLoggingHasAFieldForEach() {
        String id = orders.add("payload", "clears");
        try (ChildJvm child = start(orders, UNTRACED, "--logging.structured.format.console=ecs")) {
            JsonNode line = JsonMapper.shared().readTree(child.awaitLine("Handling clears"));

            assertThat(Stream.of("streamKey", "streamGroup", "streamEntryId")
                            .map(key -> line.path(key).asString()))
                    .containsExactly(orders.name(), "billing", id);
            assertThat(child.awaitLine("Ready")).doesNotContain("streamKey", "streamGroup", "streamEntryId");
        }
    }

    @Test
    void theApplicationsOwnCorrelationPatternWins() {
        String id = orders.add("payload", "clears");
        try (ChildJvm child = start(orders, "--logging.pattern.correlation=<%X{streamEntryId}> ")) {
            assertThat(child.awaitLine("Handling clears"))
                    .contains("<" + id + ">")
                    .doesNotContain("[billing]");
        }
    }

    private static ChildJvm start(TestStream stream, String... more) {
        List<String> arguments = new ArrayList<>(List.of(more));
        arguments.add("--test.stream=" + stream.name());
        arguments.add("--reliable-streams.defaults.listener.retry.initial-delay=1m");
        return ChildJvm.start(Shop.class, stream.topology().properties(), arguments.toArray(String[]::new));
    }

    static class Nothing {}

    static class Shop {

        private static final Logger log = LoggerFactory.getLogger(Shop.class);

        public static void main(String[] args) {
            // As in a restart by the developer tools, this is not the JVM's first application.
            SpringApplication.run(Nothing.class, args).close();
            Class<?> tracer = List.of(args).contains(TRACED) ? Spans.Tracer.class : Nothing.class;
            SpringApplication.run(new Class<?>[] {App.Starter.class, tracer, Shop.class}, args);
        }

        @EventListener(ApplicationReadyEvent.class)
        void ready() {
            log.info("Ready");
        }

        @StreamListener(stream = "${test.stream}", group = "billing")
        void on(StreamMessage<String> message) {
            log.info("Handling {}", message.payload());
            if (message.payload().equals("fails")) {
                new Thread(() -> log.info("Elsewhere"), "other").start();
                throw new IllegalStateException("declined");
            }
            MDC.clear();
        }

        @StreamListener(stream = "${test.stream}", group = "audit", batch = true)
        void audit(List<String> payloads) {
            log.info("Batch of {}", payloads.size());
        }
    }
}
