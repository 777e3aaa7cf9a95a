package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.DeadLetterFilter.all;
import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamAdmin.Browse;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.TestStream;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.Assert;

@OnEveryDeployment
class ReplayToOneGroupTest {

    private final TestStream orders;

    ReplayToOneGroupTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void aGroupThatRetriesDeadLettersAndGetsAReplayCostsTheOtherGroupNoRepeat(int partitions) {
        Groups groups = new Groups();
        List<String> payloads = List.of("a", "b", "c", "d", "e", "f");
        try (App app = App.on(orders.topology().properties())
                .with(groups)
                .property("test.stream", orders.name())
                .streamDefault("partitions", partitions)
                .listenerDefault("retry.max-attempts", 2)
                .listenerDefault("retry.initial-delay", "10ms")
                .start()) {
            payloads.forEach(payload -> app.streams()
                    .send(
                            orders.name(),
                            OutgoingMessage.of(payload)
                                    .key(payload)
                                    .idempotencyKey(payload)
                                    .header("h", "v")));
            awaitDrained(app);
            assertThat(app.admin().stats(orders.name()).deadLetters()).isEqualTo(6);

            groups.mended = true;
            // This one knows nothing of the stream's partitions.
            try (App operator = App.on(orders.topology().properties()).start()) {
                assertThat(operator.admin().replay(orders.name(), all()).done()).isEqualTo(6);
            }
            awaitDrained(app);

            assertThat(groups.billed)
                    .extracting(StreamMessage::payload, StreamMessage::attempt, StreamMessage::headers)
                    .containsExactlyInAnyOrderElementsOf(payloads.stream()
                            .map(payload -> tuple(payload, 1, Map.of("h", "v")))
                            .toList());
            assertThat(groups.audited).containsExactlyInAnyOrderElementsOf(payloads);
            assertThat(app.admin().stats(orders.name()).deadLetters()).isZero();
            assertThat(app.admin().entries(orders.name(), Browse.oldest(20)).items().stream()
                            .map(entry -> entry.key() + entry.partition())
                            .distinct())
                    .as("each key is in one partition")
                    .hasSize(6);
        }
    }

    private void awaitDrained(App app) {
        await("both groups are done")
                .untilAsserted(() -> assertThat(app.admin().stats(orders.name()).groups())
                        .hasSize(2)
                        .allMatch(StreamStats.Group::isDrained));
    }

    static class Groups {

        final Queue<StreamMessage<String>> billed = new ConcurrentLinkedQueue<>();
        final Queue<String> audited = new ConcurrentLinkedQueue<>();
        volatile boolean mended;

        @StreamListener(stream = "${test.stream}", group = "billing", ordered = true, idempotencyKey = "payload")
        void bill(StreamMessage<String> message) {
            Assert.state(mended, "declined");
            billed.add(message);
        }

        @StreamListener(stream = "${test.stream}", group = "audit")
        void audit(String payload) {
            audited.add(payload);
        }
    }
}
