package io.github.reliablestreams.observing;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.observing.Spans.tag;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.DeadLetterListener;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.autoconfigure.StreamTracingAutoConfiguration;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration;
import org.springframework.boot.micrometer.tracing.autoconfigure.NoopTracerAutoConfiguration;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;

class TracingTest {

    private static final String GROUP = "billing";
    private static final String ID = "messaging.message.id";
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    private static final String PARENT = "00f067aa0ba902b7";
    private static final String FOREIGN = "00-" + TRACE + "-" + PARENT + "-01";

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());
    private final String stream = orders.name();
    private final String send = "send " + stream;
    private final String process = "process " + stream;
    private final Spans spans = new Spans();
    private final TransactionTemplate transaction = new TransactionTemplate(
            new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:h2:mem:traces;DB_CLOSE_DELAY=-1")));

    @Test
    void everyKindOfSendJoinsTheCallersTraceAndIsTheParentOfItsDeliveries() {
        try (App app = traced(new Recorder()).start()) {
            StreamTemplate streams = app.streams();
            inRequest(app, () -> {
                streams.send(stream, "plain");
                streams.sendAsync(stream, "async").join();
                transaction
                        .execute(status -> streams.sendAfterCommit(stream, "committed"))
                        .join();
                streams.sendAll(stream, List.of("one", "two"));
                streams.send(stream, OutgoingMessage.of("delayed").delay(Duration.ofMillis(100)));
            });

            SpanData request = spans.awaitEnded("request", 1).get(0);
            List<SpanData> sends = spans.awaitEnded(send, 5);
            List<SpanData> deliveries = spans.awaitEnded(process, 6);
            assertThat(sends).allSatisfy(span -> assertChild(span, request, SpanKind.PRODUCER));
            List<Integer> sentBy = List.of(0, 1, 2, 3, 3, 4);
            for (int i = 0; i < sentBy.size(); i++) {
                SpanData sent = sends.get(sentBy.get(i));
                assertChild(deliveries.get(i), sent, SpanKind.CONSUMER);
                assertThat(orders.entries().get(i).get("traceparent"))
                        .startsWith("00-" + sent.getTraceId() + "-" + sent.getSpanId());
            }
            assertThat(tag(deliveries.get(0), ID)).isNotNull().isEqualTo(tag(sends.get(0), ID));
            assertThat(tag(deliveries.get(0), "messaging.consumer.group.name")).isEqualTo(GROUP);
            assertThat(spans.all()).as("no poll has a span").hasSize(12);
            assertThat(app.meters().getMeters())
                    .extracting(meter -> meter.getId().getName())
                    .contains("request", "reliable.streams.delivery")
                    .noneMatch(name -> name.contains("span"));
        }
    }

    @Test
    void aSendThatFailsOrRollsBackEndsItsSpanWithTheError() {
        OutgoingMessage unfit = OutgoingMessage.of("x").header("payload", "reserved");
        try (App app = traced().start()) {
            assertThatThrownBy(() -> app.streams().send(stream, unfit)).isInstanceOf(SendRejectedException.class);
            assertThat(app.streams().sendAsync(stream, unfit)).isCompletedExceptionally();
            CompletableFuture<String> undone = transaction.execute(status -> {
                status.setRollbackOnly();
                return app.streams().sendAfterCommit(stream, "undone");
            });
            assertThat(undone).isCompletedExceptionally();

            assertThat(spans.awaitEnded(send, 3)).allMatch(TracingTest::isError);
        }
    }

    @Test
    void retriesTheDeadLetterAndItsReplayStayInTheTrace() {
        AtomicBoolean mended = new AtomicBoolean();
        Recorder listener = new Recorder(message -> assertThat(mended).isTrue());
        try (App app = traced(listener).start()) {
            app.streams().send(stream, "1");
            orders.awaitDrained(GROUP);
            assertThat(orders.deadLetters().entries().get(0).get("traceparent"))
                    .isEqualTo(orders.entries().get(0).get("traceparent"));
            mended.set(true);
            app.admin().replay(stream, DeadLetterFilter.all());

            SpanData sent = spans.awaitEnded(send, 1).get(0);
            List<SpanData> attempts = spans.awaitEnded(process, 3);
            assertThat(attempts).allSatisfy(span -> assertChild(span, sent, SpanKind.CONSUMER));
            assertThat(attempts).map(Spans::outcome).containsExactly("retry", "dead_letter", "success");
            assertThat(attempts).map(TracingTest::isError).containsExactly(true, true, false);
            assertThat(attempts)
                    .map(span -> tag(span, "reliable.streams.attempt"))
                    .containsExactly("1", "2", "1");
        }
    }

    static class Support {

        @DeadLetterListener(stream = "${test.stream}", group = GROUP)
        void billingFailed() {}

        @DeadLetterListener(stream = "${test.stream}", group = "mail")
        void mailFailed() {}
    }

    @Test
    void onlyTheFailingGroupsDeadLetterListenerJoinsTheTrace() {
        Recorder listener =
                new Recorder(message -> assertThat(message.payload()).isEmpty());
        try (App app = traced(listener, new Support()).start()) {
            app.streams().send(stream, "1");
            orders.awaitDrained(GROUP);
            orders.deadLetters().awaitDrained("mail-dead-letters");
            orders.deadLetters().awaitDrained("billing-dead-letters");

            SpanData handled = spans.awaitEnded(process + ":dlq", 1).get(0);
            assertChild(handled, spans.awaitEnded(send, 1).get(0), SpanKind.CONSUMER);
        }
    }

    @Test
    void aSendFromAHandlerContinuesTheTrace() {
        AtomicReference<StreamTemplate> streams = new AtomicReference<>();
        Recorder listener = new Recorder(message -> streams.get().send(stream + "-paid", "paid"));
        try (App app = traced(listener).start()) {
            streams.set(app.streams());
            app.streams().send(stream, "1");

            SpanData onward = spans.awaitEnded(send + "-paid", 1).get(0);
            assertChild(onward, spans.awaitEnded(process, 1).get(0), SpanKind.PRODUCER);
        }
    }

    @Test
    void orderedAndBroadcastListenersJoinTheTrace() {
        try (App app = traced(new Recorder.Ordered(message -> {}), new FailingBroadcast())
                .streamDefault("partitions", 2)
                .start()) {
            app.streams().send(stream, OutgoingMessage.of("1").key("customer"));

            SpanData sent = spans.awaitEnded(send, 1).get(0);
            assertThat(spans.awaitEnded(process, 2))
                    .allSatisfy(span -> assertChild(span, sent, SpanKind.CONSUMER))
                    .allMatch(span -> tag(span, "reliable.streams.stream_key").startsWith(stream + ":"))
                    .map(Spans::outcome)
                    .containsExactlyInAnyOrder("success", "failed");
        }
    }

    @Test
    void aDuplicateAndAnEntryThatReachesNoHandlerHaveSpans() {
        orders.add("payload", "1", "_id", "a", "traceparent", FOREIGN);
        orders.add("payload", "2", "_id", "a", "traceparent", FOREIGN);
        orders.add("payload", "keyless", "traceparent", FOREIGN);
        try (App ignored =
                traced(new Recorder()).property("test.key", "idempotencyKey").start()) {
            assertThat(spans.awaitEnded(process, 3))
                    .allMatch(span -> span.getTraceId().equals(TRACE))
                    .map(Spans::outcome)
                    .containsExactlyInAnyOrder("success", "duplicate", "dead_letter");
        }
    }

    @Test
    void eachMessageOfABatchKeepsItsTraceAndTheCallIsLinkedToAll() {
        Batches listener = new Batches(new Semaphore(1));
        try (App app = traced(listener).listenerDefault("auto-startup", false).start()) {
            List.of("1", "2", "3").forEach(payload -> app.streams().send(stream, payload));
            app.listeners().start(stream + "-" + GROUP);

            List<SpanData> deliveries = spans.awaitEnded(process, 3);
            SpanData batch = spans.awaitEnded(process + " batch", 1).get(0);
            assertThat(deliveries)
                    .zipSatisfy(spans.awaitEnded(send, 3), (span, sent) -> assertChild(span, sent, SpanKind.CONSUMER));
            assertThat(batch.getLinks())
                    .map(link -> link.getSpanContext().getSpanId())
                    .isEqualTo(deliveries.stream().map(SpanData::getSpanId).toList());
            assertThat(listener.currentSpans).containsExactly(batch.getSpanId());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1, handler-timeout, dead_letter",
        "1, shutdown-timeout, handed_back",
        "2, shutdown-timeout, handed_back"
    })
    void aHandlerThatNeverEndsLeavesNoSpanOpen(int messages, String timeout, String outcome) {
        Semaphore stuck = new Semaphore(0);
        Batches listener = new Batches(stuck);
        for (int i = 0; i < messages; i++) {
            orders.add("payload", "1");
        }
        try (App app = traced(listener)
                .listenerDefault(timeout, "1s")
                .listenerDefault("retry.max-attempts", 1)
                .start()) {
            try {
                await("the handler runs").until(stuck::hasQueuedThreads);
                if (timeout.equals("shutdown-timeout")) {
                    app.listeners().stop(stream + "-" + GROUP);
                }

                assertThat(spans.awaitEnded(process, messages))
                        .map(Spans::outcome)
                        .containsOnly(outcome);
                assertThat(spans.all()).hasSize(messages == 1 ? 1 : 3).allMatch(SpanData::hasEnded);
            } finally {
                stuck.release();
            }
        }
    }

    @Test
    void anotherProgramsTraceIsContinuedAndAGarbledOrMissingOneStartsAfresh() {
        orders.add("payload", "valid", "traceparent", FOREIGN, "tracestate", "vendor=7");
        orders.add("payload", "capitals", "Traceparent", FOREIGN);
        orders.add("payload", "garbled", "traceparent", "00-\n\0订单-zz");
        orders.add("payload", "empty", "traceparent", "");
        orders.add("payload", "missing");
        try (App ignored = traced(new Recorder()).start()) {
            List<SpanData> deliveries = spans.awaitEnded(process, 5);

            assertThat(deliveries).map(Spans::outcome).containsOnly("success");
            assertThat(deliveries.subList(0, 2))
                    .allMatch(span -> span.getTraceId().equals(TRACE)
                            && span.getParentSpanId().equals(PARENT));
            assertThat(deliveries.get(0).getSpanContext().getTraceState().get("vendor"))
                    .isEqualTo("7");
            assertThat(deliveries.subList(2, 5))
                    .noneMatch(span -> span.getParentSpanContext().isValid())
                    .map(SpanData::getTraceId)
                    .doesNotHaveDuplicates()
                    .doesNotContain(TRACE);
        }
    }

    @Test
    void flatEntriesGainNoFieldAndBindWithAnotherProgramsTrace() {
        Flat listener = new Flat();
        try (App app = traced(listener).streamDefault("payload-field", "").start()) {
            app.streams().sendFields(stream, Map.of("order_id", "1"));
            app.streams().send(stream, Map.of("order_id", "2"));
            orders.add("order_id", "3", "traceparent", FOREIGN);

            assertThat(spans.awaitEnded(process, 6))
                    .filteredOn(span -> span.getTraceId().equals(TRACE))
                    .hasSize(2);
            assertThat(listener.orders).map(Flat.Order::orderId).containsExactly(1, 2, 3);
            assertThat(listener.maps)
                    .containsExactly(
                            Map.of("order_id", "1"),
                            Map.of("order_id", "2"),
                            Map.of("order_id", "3", "traceparent", FOREIGN));
        }
    }

    @Test
    void aTraceNeverReplacesTheSendersOwnOrMakesAMessageTooLarge() {
        String fits = "x".repeat(1000);
        try (App app = traced().streamDefault("max-message-size", "1KB").start()) {
            app.streams().send(stream, OutgoingMessage.of("own").header("traceparent", FOREIGN));
            app.streams().send(stream, fits);

            assertThat(orders.entries())
                    .containsExactly(Map.of("payload", "own", "traceparent", FOREIGN), Map.of("payload", fits));
        }
    }

    @Test
    void anObservationHandlerThatThrowsAffectsNoMessage() {
        Recorder listener = new Recorder();
        try (App app = traced(listener, new Broken()).start()) {
            app.streams().send(stream, "1");

            orders.awaitDrained(GROUP);
            assertThat(listener.attemptsAt("1")).containsExactly(1);
            assertThat(app.deliveries("success")).isOne();
        }
    }

    @Test
    void withoutATracerNothingIsObservedOrStored() {
        Broken observer = new Broken();
        try (App app = app(new Recorder(), NoTracer.class, observer).start()) {
            app.streams().send(stream, "1");

            orders.awaitDrained(GROUP);
            assertThat(orders.entries()).containsExactly(Map.of("payload", "1"));
            assertThat(observer.asked).isFalse();
        }
    }

    @Test
    void bootsPropertySwitchesItOff() {
        try (App app = traced(new Recorder())
                .property("management.observations.enable.reliable.streams", false)
                .start()) {
            app.streams().send(stream, "1");

            orders.awaitDrained(GROUP);
            assertThat(orders.entries()).containsExactly(Map.of("payload", "1"));
            assertThat(spans.all()).isEmpty();
        }
    }

    private App.Builder traced(Object... beans) {
        return app(beans).with(Spans.Tracer.class, spans).property("management.tracing.sampling.probability", 1);
    }

    private App.Builder app(Object... beans) {
        return App.on(orders.topology().properties())
                .listeningTo(orders, GROUP)
                .listenerDefault("retry.initial-delay", "20ms")
                .listenerDefault("retry.max-attempts", 2)
                .property("management.metrics.use-global-registry", false)
                .with(beans);
    }

    private static void inRequest(App app, Runnable work) {
        Observation.createNotStarted("request", app.context().getBean(ObservationRegistry.class))
                .observe(work);
    }

    private static void assertChild(SpanData span, SpanData parent, SpanKind kind) {
        assertThat(span.getTraceId()).isEqualTo(parent.getTraceId());
        assertThat(span.getParentSpanId()).isEqualTo(parent.getSpanId());
        assertThat(span.getKind()).isEqualTo(kind);
    }

    private static boolean isError(SpanData span) {
        return span.getStatus().getStatusCode() == StatusCode.ERROR;
    }

    @ImportAutoConfiguration({
        ObservationAutoConfiguration.class,
        NoopTracerAutoConfiguration.class,
        StreamTracingAutoConfiguration.class
    })
    static class NoTracer {}

    static class Batches {

        final Queue<String> currentSpans = new ConcurrentLinkedQueue<>();
        private final Semaphore permits;

        Batches(Semaphore permits) {
            this.permits = permits;
        }

        @StreamListener(stream = "${test.stream}", group = GROUP, batch = true)
        void on(List<String> payloads) {
            currentSpans.add(Span.current().getSpanContext().getSpanId());
            permits.acquireUninterruptibly();
        }
    }

    static class FailingBroadcast {

        @StreamListener(stream = "${test.stream}", broadcast = true)
        void on(String payload) {
            throw new IllegalStateException("no cache");
        }
    }

    static class Flat {

        final Queue<Order> orders = new ConcurrentLinkedQueue<>();
        final Queue<Map<String, String>> maps = new ConcurrentLinkedQueue<>();

        @StreamListener(stream = "${test.stream}", group = "records")
        void onRecord(Order order) {
            orders.add(order);
        }

        @StreamListener(stream = "${test.stream}", group = "maps")
        void onMap(Map<String, String> fields) {
            maps.add(fields);
        }

        record Order(int orderId) {}
    }

    static class Broken implements ObservationHandler<Observation.Context> {

        volatile boolean asked;

        @Override
        public boolean supportsContext(Observation.Context context) {
            asked = true;
            return true;
        }

        @Override
        public void onStop(Observation.Context context) {
            throw new IllegalStateException("broken");
        }
    }
}
