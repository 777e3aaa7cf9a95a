package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.DeadLetterFilter.all;
import static io.github.reliablestreams.DeadLetterFilter.ofIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.StoredEntry;
import io.github.reliablestreams.StreamAdmin.Browse;
import io.github.reliablestreams.StreamAdmin.Result;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TestStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@OnEveryDeployment
class ReplayTest {

    private final TestStream orders;
    private final Seed seed;

    ReplayTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
        this.seed = new Seed(orders);
    }

    @Test
    void aReplayedMessageHasItsOriginalFieldsByteForByte() {
        seed.group("billing", "0");
        byte[] binary = {0, -1, -128, '\r', '\n'};
        try (App app = app().start()) {
            List<String> many =
                    IntStream.range(0, 10_000).mapToObj(i -> "f" + i).toList();
            seed.deadLetter("*", "billing", "x", "a", "1", "error_reason", "mine", "a", "2", "original_group", "audit");
            seed.deadLetter("*", "billing", "x", many.toArray(String[]::new));
            new Seed(orders.deadLetters()).lua("""
                    redis.call('XADD', KEYS[1], '*', 'payload', string.char(0, 255, 128, 13, 10), 'original_id', '1-0',
                      'original_stream', '', 'original_group', 'billing', 'delivery_count', 1, 'failed_at', '',
                      'error_kind', 'handler', 'error_reason', '', 'error_trace', '')""");

            assertThat(app.admin().replay(orders.name(), all())).isEqualTo(new Result(3, Map.of()));

            List<StoredEntry> entries =
                    app.admin().entries(orders.name(), Browse.oldest(9)).items();
            assertThat(entries.get(0).fields())
                    .map(Object::toString)
                    .containsExactly("a=1", "error_reason=mine", "a=2", "original_group=audit", "_replayed_to=billing");
            assertThat(entries.get(1).fields()).hasSize(5001);
            assertThat(entries.get(2).fields().get(0).value()).isEqualTo(binary);
            assertThat(orders.deadLetters().length()).isZero();
        }
    }

    @Test
    void aReplayEndsEvenIfEveryMessageFailsAgain() {
        seed.group("billing", "0").deadLetters("billing", 250);
        Recorder billing = new Recorder(message -> {
            throw new NonRetryableException("still broken");
        });
        try (App app = app().with(billing).listeningTo(orders, "billing").start()) {
            assertThat(app.admin().replay(orders.name(), all()).done()).isEqualTo(250);

            orders.awaitDrained("billing");
            assertThat(billing.started()).hasSize(250);
            assertThat(orders.deadLetters().length()).isEqualTo(250);
        }
    }

    @Test
    void whatNoGroupWouldHandleStaysAndADryRunSaysTheSame() {
        seed.group("billing", "0");
        seed.deadLetter("1-0", "retired", "x", "payload", "a");
        seed.deadLetter("2-0", "billing", "x", "payload", "b");
        orders.deadLetters().add("payload", "foreign", "original_group", "billing");
        try (App app = app().start()) {
            Result dry = app.admin().replay(orders.name(), all(), true);
            assertThat(orders.length()).isZero();
            assertThat(orders.deadLetters().length()).isEqualTo(3);

            assertThat(app.admin().replay(orders.name(), all())).isEqualTo(dry);
            assertThat(dry.done()).isOne();
            assertThat(dry.refused().keySet())
                    .satisfiesExactlyInAnyOrder(
                            reason -> assertThat(reason).contains("Group 'retired' no longer exists"),
                            reason -> assertThat(reason).contains("Another program wrote it"));
            assertThat(orders.deadLetters().entries())
                    .extracting(letter -> letter.get("payload"))
                    .containsExactly("a", "foreign");
        }
    }

    @Test
    void aReplayStopsAtMaxBacklog() {
        seed.group("billing", "0").entries(1, 20).deadLetters("billing", 300);
        try (App app = app().streamDefault("max-length", 50)
                .streamDefault("max-backlog", 100)
                .start()) {
            Result dry = app.admin().replay(orders.name(), all(), true);

            assertThat(app.admin().replay(orders.name(), all())).isEqualTo(dry);
            assertThat(dry.done()).isEqualTo(130);
            assertThat(dry.refused()).hasSize(1).containsValue(170L);
            assertThat(orders.length()).isEqualTo(150);
            assertThat(orders.deadLetters().entries().get(0)).containsEntry("payload", "131");
        }
    }

    @Test
    void aReplayLeavesNoUnfinishedMessageToBeDroppedAsTheOldest() {
        seed.entries(1, 200).group("billing", "$").group("audit", "50-0").deadLetters("billing", 120);
        try (App app = app().streamDefault("max-length", 200)
                .streamDefault("retention", "drop-oldest")
                .start()) {
            Result result = app.admin().replay(orders.name(), all());

            assertThat(result.done()).isEqualTo(50);
            assertThat(result.refused().keySet()).singleElement().asString().contains("would drop unfinished messages");
            assertThat(app.admin()
                            .stats(orders.name())
                            .group("audit")
                            .orElseThrow()
                            .lag())
                    .isEqualTo(200);
        }
    }

    @Test
    void twoReplaysAtOnceAppendEachMessageOnce() {
        seed.group("billing", "0").deadLetters("billing", 500);
        try (App app = app().start()) {
            CompletableFuture<Result> other =
                    CompletableFuture.supplyAsync(() -> app.admin().replay(orders.name(), all()));

            assertThat(app.admin().replay(orders.name(), all()).done()
                            + other.join().done())
                    .isEqualTo(500);
            assertThat(orders.length()).isEqualTo(500);
            assertThat(orders.redis().exists(seed.helper("replaying"))).isZero();
        }
    }

    @Test
    void deletingTakesOnlyWhatIsSelectedAndReportsUnknownIds() {
        seed.deadLetter("1-0", "billing", "x", "payload", "a");
        seed.deadLetter("2-0", "audit", "x", "payload", "b");
        seed.deadLetter("3-0", "billing", "x", "payload", "c");
        String foreign = orders.deadLetters().add("payload", "foreign");
        try (App app = app().start()) {
            assertThat(app.admin().delete(orders.name(), all(), true).done()).isEqualTo(4);
            assertThat(app.admin().delete(orders.name(), ofIds()).done()).isZero();
            assertThatIllegalArgumentException().isThrownBy(() -> app.admin().delete(orders.name(), ofIds("2-0", "+")));
            assertThat(app.admin().delete(orders.name(), all().group("billing")).done())
                    .isEqualTo(2);

            Result byIds = app.admin().delete(orders.name(), ofIds(foreign, foreign, "1-0"));
            assertThat(byIds.done()).isOne();
            assertThat(byIds.refused()).containsValue(1L);
            assertThat(orders.deadLetters().entries())
                    .extracting(letter -> letter.get("payload"))
                    .containsExactly("b");
        }
    }

    @Test
    void aMisspeltNameIsRefusedAndDoesNotPassForNothingToDo() {
        seed.group("billing", "0");
        try (App app = app().start()) {
            assertThat(app.admin().replay(orders.name(), all().group("billing")).done())
                    .isZero();
            assertThatThrownBy(() -> app.admin().replay(orders.name(), all().group("Billing")))
                    .hasMessageContainingAll("'Billing'", "The stream has 'billing'");
            assertThatThrownBy(() -> app.admin().delete(orders.name() + " ", all()))
                    .hasMessageContaining(orders.name() + " ' doesn't exist");
        }
    }

    private App.Builder app() {
        return App.on(orders.topology().properties());
    }
}
