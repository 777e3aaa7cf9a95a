package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.ScriptOutputType;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@OnEveryDeployment
class DeadLetterStreamTest {

    private final TestStream orders;
    private final Recorder refusing = new Recorder(message -> {
        if (!message.payload().equals("good")) {
            throw new NonRetryableException("no such order");
        }
    });

    DeadLetterStreamTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aMessageStaysPendingWhileAnotherTypeOfKeyIsInTheWay(CapturedOutput output) {
        String deadLetters = orders.deadLetters().name();
        orders.redis().set(deadLetters, "in the way");
        try (App app = billing().listenerDefault("lease", "1s").start()) {
            String id = app.streams().send(orders.name(), "bad");
            await("the cause is logged").until(() -> output.getOut().contains("WRONGTYPE"));
            app.streams().send(orders.name(), "good");
            await("others flow").until(() -> refusing.handled().contains("good") && orders.pending("billing") == 1);
            assertThat(output.getOut().lines().filter(line -> line.contains("WRONGTYPE")))
                    .allSatisfy(line -> assertThat(line).contains(deadLetters));

            orders.redis().del(deadLetters);
            orders.awaitDrained("billing");
            assertThat(refusing.attemptsAt("bad")).containsExactly(1);
            assertThat(orders.deadLetters().entries()).extracting("original_id").containsExactly(id);
        }
    }

    @Test
    void aListenerReadsDeadLettersWhateverTheStreamDefaults() {
        Recorder audit = new Recorder();
        String large = "x".repeat(3000);
        try (App app = billing().streamDefault("max-message-size", "1KB").start();
                App auditor = App.on(orders.topology().properties())
                        .listeningTo(orders.deadLetters(), "audit")
                        .streamDefault("max-message-size", "1KB")
                        .with(audit)
                        .start()) {
            String bad =
                    app.streams().send(orders.name(), OutgoingMessage.of("bad").header("tenant", "acme"));
            orders.add("payload", large);

            await("both are audited").until(() -> auditor.deliveries("success") == 2);
            orders.deadLetters().awaitDrained("audit");
            assertThat(audit.handled()).containsExactly("bad", large);
            assertThat(audit.started().get(0).headers())
                    .containsEntry("tenant", "acme")
                    .containsEntry("original_id", bad)
                    .containsEntry("error_kind", "non_retryable");
            assertThat(audit.started().get(1).headers()).containsEntry("error_kind", "too_large");
            assertThat(orders.deadLetters().length()).isEqualTo(2);
        }
    }

    @Test
    void anOriginalFieldNamedLikeADetailIsKeptAheadOfIt() {
        String id = orders.add("payload", "bad", "original_id", "the sender's", "error_kind", "theirs too");
        try (App app = billing().start()) {
            orders.awaitDrained("billing");
            assertThat(app.deliveries("dead_letter")).isOne();
        }

        // A script, since the client's own reply is a map and keeps one value for each name.
        List<String> fields = orders.redis()
                .eval(
                        "return redis.call('XRANGE', KEYS[1], '-', '+')[1][2]",
                        ScriptOutputType.MULTI,
                        orders.deadLetters().name());
        assertThat(fields)
                .startsWith("payload", "bad", "original_id", "the sender's", "error_kind", "theirs too")
                .containsSequence("original_id", id)
                .containsSequence("error_kind", "non_retryable");
    }

    private App.Builder billing() {
        return App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .with(refusing);
    }
}
