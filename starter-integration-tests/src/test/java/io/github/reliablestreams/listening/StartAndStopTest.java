package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamListenerRegistry;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TcpProxy;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class StartAndStopTest {

    private final Billing billing = Billing.onSharedServer();
    private final String id = billing.listenerId();

    @Test
    void theRegistryStartsAndStopsOneListenerAndNamesTheKnownOnes() {
        Recorder listener = new Recorder();
        try (App app = billing.instance(listener, new Audit()).start()) {
            StreamListenerRegistry registry = app.listeners();
            assertThat(registry.ids()).containsExactlyInAnyOrder(id, "audit");

            registry.stop(id);
            registry.stop(id);
            billing.add("1");
            billing.orders().awaitDrained("audit");
            assertThat(registry.isRunning(id)).isFalse();
            assertThat(registry.isRunning("audit")).isTrue();
            assertThat(listener.started()).isEmpty();

            registry.start(id);
            registry.start(id);
            billing.awaitDrained();
            assertThat(registry.isRunning(id)).isTrue();
            assertThat(listener.handled()).containsExactly("1");
            assertThat(billing.orders().consumers(Billing.GROUP)).hasSize(1);
            assertThatThrownBy(() -> registry.start("audti"))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContainingAll("'audti'", "audit", id);
        }
    }

    @Test
    void aHandlerCanStopItsOwnListener() {
        AtomicReference<StreamListenerRegistry> registry = new AtomicReference<>();
        Recorder listener = new Recorder(message -> registry.get().stop(id));
        try (App app = billing.instance(listener).start()) {
            registry.set(app.listeners());
            billing.add("1");

            billing.awaitDrained();
            assertThat(listener.handled()).containsExactly("1");
            assertThat(app.listeners().isRunning(id)).isFalse();
        }
    }

    @Test
    void aRestartedContextResumesWhatRanAndLeaksNothing() {
        Recorder listener = new Recorder();
        Set<Thread> earlier = Thread.getAllStackTraces().keySet();
        try (TcpProxy proxy = billing.proxy();
                App app = App.on(proxy.properties())
                        .listeningTo(billing.orders(), Billing.GROUP)
                        .property("reliable-streams.listeners.audit.auto-startup", false)
                        .with(listener, new Audit())
                        .start()) {
            for (String payload : Billing.numbered("", 5)) {
                app.streams().send(billing.orders().name(), payload);
                billing.awaitDrained();
                assertThat(app.listeners().isRunning("audit")).isFalse();

                app.context().stop();
                await("its connections close").until(() -> proxy.openConnections() == 0);
                await("its threads end")
                        .untilAsserted(() ->
                                assertThat(threadsSince(earlier, "streams-")).isEmpty());
                assertThat(billing.orders().consumers(Billing.GROUP)).isEmpty();
                app.context().start();
            }
            assertThat(listener.handled()).isEqualTo(Billing.numbered("", 5));
            assertThat(billing.orders().redis().xinfoGroups(billing.orders().name()))
                    .hasSize(1);
        }
        await("the client's threads end")
                .untilAsserted(
                        () -> assertThat(threadsSince(earlier, "lettuce-")).isEmpty());
    }

    private static List<String> threadsSince(Set<Thread> earlier, String prefix) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !earlier.contains(thread))
                .map(Thread::getName)
                .filter(name -> name.startsWith(prefix))
                .toList();
    }

    static class Audit {

        @StreamListener(stream = "${test.stream}", group = "audit", id = "audit")
        void on(String payload) {}
    }
}
