package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.internal.store.ConsumerName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KilledInstanceTest {

    private final Billing billing = Billing.onSharedServer();
    private final TestStream orders = billing.orders();

    @Test
    void aKilledRunNeverMarksItsKeyAndOneRunSucceeds() {
        String first = orders.add("payload", "first", "_key", "7");
        Recorder survivor = new Recorder();
        try (ChildJvm child = billing.child("test.key=key", "test.hang-on=first", "listener.lease=2s")) {
            child.awaitLine("started first");
            try (App app =
                    billing.instance(survivor).property("test.key", "key").start()) {
                orders.add("payload", "second", "_key", "7");
                await("the second waits").until(() -> app.deliveries("waiting") > 0);
                child.kill();
                assertThat(app.admin().hasHandled(orders.name(), "billing", null, "7"))
                        .isFalse();
                assertThat(orders.reservations("billing")).containsExactly(first);

                billing.awaitDrained();
                assertThat(survivor.handled()).containsExactly("first");
                assertThat(survivor.attemptsAt("first")).containsExactly(1);
                assertThat(app.deliveries("duplicate")).isOne();
                assertThat(orders.redis().keys("{" + orders.name() + "}*"))
                        .allSatisfy(key ->
                                assertThat(orders.redis().pttl(key)).as(key).isNotEqualTo(-1));
            }
        }
    }

    @Test
    void aThawedInstanceStartsNothingThatWasTakenOver(@TempDir Path directory) throws IOException {
        Path release = directory.resolve("release");
        List<String> behind = Billing.numbered("behind ", 9);
        Recorder other = new Recorder();
        try (ChildJvm child = billing.child("test.hang-on=long", "test.until-file=" + release, "listener.lease=4s")) {
            child.awaitLine("listening");
            billing.addToOneRead("long", behind);
            child.awaitLine("started long");
            child.freeze();
            assertThat(billing.pendingByConsumer())
                    .doesNotContainKey(ConsumerName.PARKING)
                    .containsValue(10L);
            billing.add("during the freeze");
            Files.createFile(release);
            try (App app = billing.instance(other).start()) {
                billing.awaitDrained();
                assertThat(app.deliveries("success")).isEqualTo(11);
            }

            child.thaw();
            billing.add("afterwards");
            child.awaitLine("handled afterwards");
            billing.awaitDrained();
            assertThat(ChildInstance.handledBy(child)).containsExactly("long", "afterwards");
            assertThat(other.started()).allMatch(message -> message.attempt() == 1);
        }
    }

    @Test
    void aHandlerThatExitsTheJvmCountsAsACrash() {
        billing.add("culprit");
        try (ChildJvm child = billing.child("test.exit-on=culprit", "listener.shutdown-timeout=100ms")) {
            assertThat(child.awaitExit()).isEqualTo(ChildInstance.HALTED);

            // Handed back, it would go from one instance to the next for ever.
            assertThat(billing.pendingByConsumer()).hasSize(1).doesNotContainKey("rs:parked");
        }
    }
}
