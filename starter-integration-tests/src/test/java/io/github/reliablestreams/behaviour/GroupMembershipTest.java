package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@OnEveryDeployment
class GroupMembershipTest {

    private final TestStream orders;

    GroupMembershipTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aNewGroupGetsWhatIsThereAndSaysSo(CapturedOutput output) {
        orders.add("payload", "1");
        orders.add("payload", "2");
        orders.redis().xgroupCreate(StreamOffset.latest(orders.name()), "biling");
        Recorder billing = new Recorder();
        try (App app = billing(billing).start()) {
            orders.awaitDrained("billing");
            app.context().stop();
            app.context().start();
        }
        assertThat(billing.handled()).containsExactly("1", "2");
        assertThat(output.getOut())
                .containsOnlyOnce("Created group 'billing' on '" + orders.name()
                        + "'. It gets the 2 entries that are already there. Other groups: 'biling'");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void startFromLatestSkipsOnlyWhatPrecededTheGroup(CapturedOutput output) {
        orders.add("payload", "before the group");
        Recorder billing = new Recorder();
        try (App app = billing(billing).listenerDefault("start-from", "latest").start()) {
            orders.add("payload", "after start-up");
            orders.awaitDrained("billing");
            app.context().stop();
            orders.add("payload", "while stopped");
            app.context().start();
            orders.awaitDrained("billing");
        }
        assertThat(billing.handled()).containsExactly("after start-up", "while stopped");
        assertThat(output.getOut()).contains("It skips the 1 ", "Other groups: none");
    }

    @Test
    void identicalInstancesThatStartTogetherAreTwoConsumersAndShareNoMessage() {
        CountDownLatch bothAtWork = new CountDownLatch(2);
        Recorder billing = new Recorder(message -> {
            bothAtWork.countDown();
            bothAtWork.await();
        });
        List<String> payloads =
                IntStream.range(0, 500).mapToObj(String::valueOf).toList();
        App.Builder instance = billing(billing).listenerDefault("auto-startup", false);
        try (App one = instance.start();
                App two = instance.start()) {
            one.streams().sendAll(orders.name(), payloads);
            CompletableFuture<Void> starting =
                    CompletableFuture.runAsync(() -> one.listeners().start(id()));
            two.listeners().start(id());
            starting.join();

            orders.awaitDrained("billing");
            assertThat(orders.consumers("billing")).hasSize(2);
            assertThat(billing.handled()).containsExactlyInAnyOrderElementsOf(payloads);
        }
    }

    @Test
    void noMessageLeavesWithAConsumerThatStopsAgainAndAgain() {
        Recorder billing = new Recorder();
        List<String> sent = new ArrayList<>();
        AtomicBoolean sending = new AtomicBoolean(true);
        try (App app = billing(billing)
                .listenerDefault("lease", "1s")
                .listenerDefault("concurrency", 2)
                .start()) {
            CompletableFuture<Void> sender = CompletableFuture.runAsync(() -> {
                while (sending.get()) {
                    sent.add(String.valueOf(sent.size()));
                    orders.add("payload", sent.get(sent.size() - 1));
                }
            });
            try {
                for (int i = 0; i < 30; i++) {
                    long handled = app.deliveries("success");
                    await("it is at work").until(() -> app.deliveries("success") > handled);
                    app.listeners().stop(id());
                    app.listeners().start(id());
                }
            } finally {
                sending.set(false);
            }
            sender.join();

            orders.awaitDrained("billing");
            assertThat(billing.handled().stream().sorted().toList())
                    .isEqualTo(sent.stream().sorted().toList());
            assertThat(billing.started()).extracting(StreamMessage::attempt).containsOnly(1);
        }
    }

    private String id() {
        return orders.name() + "-billing";
    }

    private App.Builder billing(Recorder listener) {
        return App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .with(listener);
    }
}
