package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.ListenerDefinition;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.TestStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Removing a listener finishes or hands back its work. */
@OnEveryDeployment
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class UnregisterTest {

    private static final String ID = "tenant";
    private static final String GROUP = "billing";

    private final TestStream orders;
    private final Inbox inbox = new Inbox();
    private final CountDownLatch mayFinish = new CountDownLatch(1);

    UnregisterTest(Deployment deployment) {
        orders = TestStream.on(deployment.shared());
        IntStream.range(0, 3).forEach(number -> orders.add("payload", "" + number));
    }

    @Test
    void aRunningHandlerFinishesAndTheNextListenerGetsTheRest() {
        try (App app = start("1h")) {
            register(app, this::noteAndWait);
            await("it runs").until(() -> inbox.received().size() == 1);

            CompletableFuture<Boolean> removal =
                    CompletableFuture.supplyAsync(() -> app.listeners().unregister(ID));
            await("its id is free").until(() -> app.listeners().ids().isEmpty());
            assertThat(removal).isNotDone();
            mayFinish.countDown();

            assertThat(removal.join()).isTrue();
            assertThat(app.meters().find("reliable.streams.delivery").meters()).isEmpty();
            register(app, inbox::note);
            orders.awaitDrained(GROUP);
            assertThat(inbox.received()).containsExactlyInAnyOrder("0", "1", "2");
        }
    }

    @Test
    void aHandlerThatOutlastsTheTimeoutLosesNoAttempt() {
        try (App app = start("0")) {
            register(app, this::noteAndWait);
            await("it runs").until(() -> inbox.received().size() == 1);

            app.listeners().unregister(ID);

            register(app, inbox::note);
            orders.awaitDrained(GROUP);
            assertThat(inbox.received()).containsExactlyInAnyOrder("0", "0", "1", "2");
            assertThat(orders.deadLetters().length()).isZero();
        }
    }

    @Test
    void aHandlerMayReplaceItsOwnListenerWhichKeepsTheMeters() {
        try (App app = start("1h")) {
            register(app, payload -> {
                inbox.note(app.listeners().unregister(ID));
                register(app, inbox::note);
            });

            orders.awaitDrained(GROUP);
            await("the first has left")
                    .until(() -> orders.consumers(GROUP).stream()
                                    .filter(name -> !name.equals("rs:parked"))
                                    .count()
                            == 1);

            assertThat(inbox.received()).containsExactlyInAnyOrder(true, "1", "2");
            assertThat(app.deliveries("success")).isEqualTo(3);
        }
    }

    private App start(String shutdownTimeout) {
        return App.on(orders.topology().properties())
                .listenerDefault("shutdown-timeout", shutdownTimeout)
                .listenerDefault("retry.max-attempts", 1)
                .start();
    }

    private void register(App app, ListenerDefinition.Handler<String> handler) {
        app.listeners()
                .register(ListenerDefinition.of(orders.name(), GROUP, String.class, handler)
                        .id(ID));
    }

    private void noteAndWait(String payload) throws InterruptedException {
        inbox.note(payload);
        mayFinish.await();
    }
}
