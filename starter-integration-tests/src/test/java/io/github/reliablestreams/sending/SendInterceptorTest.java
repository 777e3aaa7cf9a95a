package io.github.reliablestreams.sending;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.SendInterceptor;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Database;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestDatabase;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import org.springframework.transaction.support.TransactionTemplate;

class SendInterceptorTest {

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());
    private final App.Builder builder = App.on(orders.topology().properties());

    @Test
    void everyWayToSendIsInterceptedOnceInOrderOnTheCallersThread() {
        try (TestDatabase database = Database.H2.create();
                App app = builder.database(database).with(Two.class).start()) {
            StreamTemplate streams = app.streams();
            streams.send(orders.name(), "plain");
            streams.send(orders.name(), OutgoingMessage.of("delayed").delay(Duration.ofMillis(1)));
            streams.sendAsync(orders.name(), "async").join();
            streams.sendAll(orders.name(), List.of("one of two", "two of two"));
            streams.sendFields(orders.name(), Map.of("flat", "yes"));
            app.context()
                    .getBean(TransactionTemplate.class)
                    .execute(status -> streams.sendAfterCommit(orders.name(), "through the outbox"))
                    .join();

            await("all are in the stream").until(() -> orders.length() == 7);
            assertThat(orders.entries())
                    .allSatisfy(entry -> assertThat(entry)
                            .containsEntry("route", Thread.currentThread().getName() + " to " + orders.name()));
        }
    }

    @Test
    void anInterceptorThatFailsRejectsTheWholeSend() {
        SendInterceptor picky = (stream, message) -> switch ((String) message.payload()) {
            case "thrown" -> throw new IllegalStateException("no tenant");
            case "null" -> null;
            default -> message;
        };
        try (App app = builder.with(picky).start()) {
            assertThatThrownBy(() -> app.streams().sendAll(orders.name(), List.of("good", "thrown")))
                    .isInstanceOf(SendRejectedException.class)
                    .hasMessageContaining("SendInterceptor")
                    .hasRootCauseMessage("no tenant");
            assertThat(app.streams().sendAsync(orders.name(), "null"))
                    .failsWithin(Duration.ZERO)
                    .withThrowableThat()
                    .withMessageContaining("SendInterceptorTest")
                    .withMessageContaining("return the message to send");

            assertThat(orders.length()).isZero();
            assertThat(app.sends("rejected")).isEqualTo(2);
        }
    }

    static class Two {

        /** It needs the template, as one that reports by sending would. */
        @Bean
        @Order(2)
        SendInterceptor second(StreamTemplate unused) {
            return (stream, message) ->
                    message.header("route", message.headers().get("route") + " to " + stream);
        }

        @Bean
        @Order(1)
        SendInterceptor first() {
            return (stream, message) -> message.header(
                    "route",
                    message.headers().getOrDefault("route", "")
                            + Thread.currentThread().getName());
        }
    }
}
