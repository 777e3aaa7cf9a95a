package io.github.reliablestreams.publishing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterListener;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.AheadOfTime;
import io.github.reliablestreams.fixture.App;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** What Spring's AOT processing tells a native image to keep, for an application with listeners of every shape. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // The listeners are only looked at.
class HintsTest {

    private static RuntimeHints hints;

    @BeforeAll
    static void process(@TempDir Path output) {
        var context = new AnnotationConfigApplicationContext();
        TestPropertyValues.of(
                        "test.key=payload.customer.region().toLowerCase() + payload.reference.toString()",
                        "reliable-streams.defaults.listener.retry.non-retryable=" + Declined.class.getCanonicalName(),
                        "reliable-streams.listeners.one.retry.non-retryable[0]=" + Expired.class.getName())
                .applyTo(context);
        context.register(App.Starter.class, Listeners.class, Refunds.class, Handlers.class);
        hints = AheadOfTime.hintsFor(context, output);
    }

    @Test
    void everyLuaFileIsKept() throws IOException {
        Resource[] scripts =
                new PathMatchingResourcePatternResolver().getResources("classpath*:io/github/reliablestreams/**/*.lua");

        assertThat(scripts).isNotEmpty().allSatisfy(script -> {
            String location = script.getURL().toString();
            assertThat(resource().forResource(location.substring(location.lastIndexOf("io/github/"))))
                    .accepts(hints);
        });
    }

    @Test
    void theEnginesOwnReflectionIsKept() {
        assertThat(reflection().onFieldAccess(LettuceConnectionFactory.class, "configuration"))
                .accepts(hints);
    }

    @Test
    void theRecordsThatDeclareThePropertiesAreKept() throws ClassNotFoundException {
        for (String name : List.of(
                "ReliableStreamsProperties",
                "ReliableStreamsProperties$Send",
                "StreamProperties",
                "ListenerProperties",
                "ListenerProperties$Retry")) {
            assertConstructible(Class.forName("io.github.reliablestreams.autoconfigure.properties." + name));
        }
    }

    @Test
    void exceptionsThatPropertiesNameAreKept() {
        assertThat(reflection().onType(Declined.class).and(reflection().onType(Expired.class)))
                .accepts(hints);
    }

    @Test
    void listenerMethodsCanBeCalledAndOtherMethodsAreLeftOut() {
        assertCallable(Listeners.class, "plain");
        assertCallable(Listeners.class, "batch");
        assertCallable(Listeners.class, "dead");
        assertCallable(Base.class, "inherited");
        assertCallable(Refunding.class, "refund");
        assertCallable(Handler.class, "handle");
        assertCallable(GenericHandler.class, "handle");
        assertThat(reflection().onMethodInvocation(Listeners.class, "other")).rejects(hints);
        assertThat(reflection().onType(Unrelated.class)).rejects(hints);
    }

    @Test
    void payloadsCanBeDecodedHoweverTheyAreDeclared() {
        List.of(
                        Order.class,
                        Customer.class,
                        Envelope.class,
                        Enclosed.class,
                        InMessage.class,
                        InBatch.class,
                        InArray.class,
                        InLetter.class,
                        Inherited.class,
                        Created.class,
                        Handled.class,
                        Refund.class)
                .forEach(HintsTest::assertConstructible);
    }

    @Test
    void whatAnIdempotencyKeyReadsIsKept() throws ReflectiveOperationException {
        assertCallable(Class.forName("io.github.reliablestreams.internal.method.KeyRoot"), "payload");
        assertCallable(Order.class, "customer");
        assertCallable(Customer.class, "region");
        assertCallable(UUID.class, "toString");
        assertThat(reflection().onMethodInvocation(String.class.getMethod("toLowerCase")))
                .accepts(hints);
        assertThat(reflection().onMethodInvocation(Customer.class, "greeting")).rejects(hints);
    }

    private static void assertCallable(Class<?> type, String method) {
        assertThat(reflection().onMethodInvocation(type, method))
                .as("%s.%s", type, method)
                .accepts(hints);
    }

    private static void assertConstructible(Class<?> type) {
        assertThat(reflection().onConstructorInvocation(type.getDeclaredConstructors()[0]))
                .as("%s", type)
                .accepts(hints);
    }

    record Order(Customer customer, UUID reference) {}

    record Customer(String country) {

        public String region() {
            return country;
        }

        public String greeting() {
            return "Hello";
        }
    }

    record Envelope<T extends Comparable<T>>(T body) {}

    record Enclosed(int rank) implements Comparable<Enclosed> {

        @Override
        public int compareTo(Enclosed other) {
            return Integer.compare(rank, other.rank);
        }
    }

    record InMessage() {}

    record InBatch() {}

    record InArray() {}

    record InLetter() {}

    record Inherited() {}

    record Refund() {}

    record Unrelated() {}

    sealed interface Event {}

    record Created() implements Event {}

    static class Declined extends RuntimeException {}

    static class Expired extends RuntimeException {}

    abstract static class Base<T> {

        @StreamListener("inherited")
        void inherited(List<T> payload) {}
    }

    static class Listeners extends Base<Inherited> {

        @StreamListener(stream = "plain", idempotencyKey = "${test.key}")
        void plain(Order order) {}

        @DeadLetterListener("plain")
        void dead(InLetter payload, DeadLetter letter) {}

        @StreamListener("generic")
        void generic(Map<String, Envelope<Enclosed>> envelopes) {}

        @StreamListener("message")
        void message(StreamMessage<InMessage> message) {}

        @StreamListener(stream = "batch", batch = true)
        void batch(List<? extends StreamMessage<InBatch>> messages) {}

        @StreamListener("array")
        void array(InArray[] payload) {}

        @StreamListener("sealed")
        void sealed(Event event) {}

        void other(Unrelated unrelated) {}
    }

    record Handled() {}

    interface Handler<T> {
        void handle(T payload);
    }

    static class GenericHandler<T> implements Handler<T[]> {

        @Override
        @StreamListener("handled")
        public void handle(T[] payloads) {}
    }

    @Configuration(proxyBeanMethods = false)
    static class Handlers {

        @Bean
        Handler<Handled[]> handler() {
            return new GenericHandler<>();
        }
    }

    interface Refunding {
        void refund(Refund refund);
    }

    static class Refunds implements Refunding {

        @Override
        @StreamListener("refunds")
        public void refund(Refund refund) {}
    }
}
