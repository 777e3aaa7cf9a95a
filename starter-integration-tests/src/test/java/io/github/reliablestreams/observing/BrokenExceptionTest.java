package io.github.reliablestreams.observing;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.observing.BrokenExceptions.BY_NAME;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class BrokenExceptionTest {

    private static final List<String> RETRIED = List.of("handler", "batch", "named", "interceptor", "stage");
    private static final List<String> DECODED = List.of("codec", "key");

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());
    private final Spans spans = new Spans();

    @Test
    void whateverAnExceptionsMethodsDoItsMessageIsDeadLetteredAndItsReportsAreBounded(CapturedOutput output) {
        BY_NAME.keySet().forEach(name -> orders.add("payload", name));
        try (App app =
                app().with(new Throwers(), new Interceptor(), new Codec()).start()) {
            int letters = BY_NAME.size() * (RETRIED.size() + DECODED.size());
            await("all are dead-lettered").until(() -> app.deliveries("dead_letter") == letters);
            Stream.concat(RETRIED.stream(), DECODED.stream()).forEach(orders::awaitDrained);
            await("all spans end").until(() -> spans.all().stream().allMatch(SpanData::hasEnded));

            assertThat(orders.deadLetters().entries()).hasSize(letters).allSatisfy(BrokenExceptionTest::checkLetter);
        }

        assertThat(output.getAll().lines().mapToInt(String::length).max().orElseThrow())
                .isLessThan(20_000);
        assertThat(output.getAll().lines().count()).isLessThan(50_000);
        assertThat(output.getAll().contains("java.lang.IllegalStateException: xxx"))
                .isTrue();
        assertThat(exceptionAttributes("exception.stacktrace"))
                .allMatch(trace -> trace.length() < 500_000)
                .anyMatch(trace ->
                        trace.startsWith("java.lang.IllegalStateException: xxx") && trace.contains("Throwers"));
    }

    @Test
    void anOrdinaryExceptionReachesTheTracerAsItself() {
        orders.add("payload", "1");
        try (App app = app().with(new Ordinary()).start()) {
            await("it is dead-lettered").until(() -> app.deliveries("dead_letter") == 1);
            spans.awaitEnded("process " + orders.name(), 2);
        }

        assertThat(exceptionAttributes("exception.type")).containsOnly(ArithmeticException.class.getName());
    }

    private static void checkLetter(Map<String, String> letter) {
        String group = letter.get("original_group");
        if (RETRIED.contains(group)) {
            assertThat(letter).containsEntry("delivery_count", "2").containsEntry("error_kind", "handler");
            assertThat(letter.get("error_reason"))
                    .startsWith(
                            BY_NAME.get(letter.get("payload")).get().getClass().getName());
        } else {
            assertThat(letter).containsEntry("delivery_count", "1").containsEntry("error_kind", "decoding");
        }
    }

    private List<String> exceptionAttributes(String key) {
        return spans.all().stream()
                .flatMap(span -> span.getEvents().stream())
                .map(event -> event.getAttributes().get(AttributeKey.stringKey(key)))
                .toList();
    }

    private App.Builder app() {
        return App.on(orders.topology().properties())
                .listeningTo(orders, "")
                .listenerDefault("retry.initial-delay", "20ms")
                .listenerDefault("retry.max-attempts", 2)
                .property("management.metrics.use-global-registry", false)
                .property("management.tracing.sampling.probability", 1)
                .with(Spans.Tracer.class, spans);
    }

    private static RuntimeException broken(Object name) {
        return BY_NAME.get((String) name).get();
    }

    record Order(String id) {}

    static class Ordinary {

        @StreamListener(stream = "${test.stream}", group = "billing")
        void on(String payload) {
            throw new ArithmeticException("no funds");
        }
    }

    static class Throwers {

        @StreamListener(stream = "${test.stream}", group = "handler")
        void handler(String name) {
            throw broken(name);
        }

        @StreamListener(stream = "${test.stream}", group = "batch", batch = true)
        void batch(List<String> names) {
            throw broken(names.get(0));
        }

        @StreamListener(stream = "${test.stream}", group = "named", batch = true)
        void named(List<String> names, BatchFailures failures) {
            names.forEach(name -> failures.add(name, broken(name)));
        }

        @StreamListener(stream = "${test.stream}", group = "stage")
        CompletionStage<Void> stage(String name) {
            return CompletableFuture.failedFuture(broken(name));
        }

        @StreamListener(stream = "${test.stream}", group = "interceptor")
        void intercepted(String name) {}

        @StreamListener(stream = "${test.stream}", group = "codec")
        void decoded(Order order) {}

        @StreamListener(stream = "${test.stream}", group = "key", idempotencyKey = "payload.id")
        void keyed(Order order) {}
    }

    static class Interceptor implements DeliveryInterceptor {

        @Override
        public void intercept(StreamMessage<?> message, Chain chain) throws Exception {
            if (chain.group().equals("interceptor")) {
                throw broken(message.payload());
            }
            chain.proceed();
        }

        @Override
        public void interceptBatch(List<? extends StreamMessage<?>> messages, Chain chain) throws Exception {
            chain.proceed();
        }
    }

    static class Codec implements PayloadCodec {

        @Override
        public byte[] encode(Object payload) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Object decode(byte[] payload, Type type) {
            throw broken(new String(payload, StandardCharsets.UTF_8));
        }
    }
}
