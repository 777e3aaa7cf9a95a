package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.Sequences;
import io.github.reliablestreams.fixture.TestStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OrderThroughCrashesTest {

    private final Billing billing = Billing.onSharedServer();
    private final TestStream orders = billing.orders();

    @Test
    void aFrozenOwnerLosesItsPartitionAndStartsNothingWhenItWakes() {
        Recorder next = new Recorder.Ordered(message -> {});
        add(Sequences.messages(1, 0, 3));
        try (ChildJvm frozen = OrderedChild.start(orders, Map.of("hang", "k0/0"), "lease=1s", "handler-timeout=3s")) {
            frozen.awaitLine("started k0/0");
            frozen.freeze();
            try (App app = billing.instance(next).start()) {
                billing.awaitDrained();
                frozen.thaw();

                frozen.awaitLine("failed attempt 1");
                app.streams().send(orders.name(), Sequences.message("k0", 3));
                billing.awaitDrained();
            }
            assertThat(frozen.linesContaining("started k0")).containsExactly("started k0/0");
        }

        assertThat(next.handled()).containsExactly("k0/0", "k0/1", "k0/2", "k0/3");
        assertThat(next.started()).extracting(StreamMessage::attempt).containsOnly(1);
    }

    @Test
    void aMessageThatHaltsTheJvmIsDeadLetteredAfterThreeCrashesAndItsKeyGoesOn() {
        add(Sequences.messages(3, 0, 4));
        List<String> handled = new ArrayList<>();
        int crashes = 0;
        for (boolean crashed = true; crashed; ) {
            try (ChildJvm child = OrderedChild.start(orders, Map.of("halt", "k1/1"), "lease=1s")) {
                await("a crash or the end")
                        .until(() -> !child.isAlive()
                                || (orders.deadLetters().length() > 0
                                        && billing.pending() == 0
                                        && !child.linesContaining("handled k1/3")
                                                .isEmpty()));
                crashed = !child.isAlive();
                if (!crashed) {
                    billing.awaitDrained();
                }
                child.kill();
                handled.addAll(ChildInstance.handledBy(child));
            }
            crashes += crashed ? 1 : 0;
            assertThat(crashes).isLessThanOrEqualTo(3);
        }

        assertThat(orders.deadLetters().entries())
                .extracting("payload", "error_kind")
                .containsExactly(tuple("k1/1", "crash"));
        assertThat(Set.copyOf(handled)).hasSize(11);
        for (String key : List.of("k0", "k1", "k2")) {
            assertThat(handled.stream()
                            .filter(payload -> payload.startsWith(key))
                            .toList())
                    .isSorted();
        }
    }

    private void add(List<OutgoingMessage> messages) {
        messages.forEach(message -> orders.add("payload", (String) message.payload(), "_key", message.key()));
    }
}
