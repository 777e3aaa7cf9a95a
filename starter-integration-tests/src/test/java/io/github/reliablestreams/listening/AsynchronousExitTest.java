package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ChildJvm;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** A message that ends the application and is handed back would go from one instance to the next for ever. */
class AsynchronousExitTest {

    private static final String PARKED = "rs:parked";

    private final Billing billing = Billing.onSharedServer();

    @ParameterizedTest
    @ValueSource(strings = {"exit", "close"})
    void endingTheApplicationOnAnAsynchronousHandlersThreadCountsAsACrash(String how) {
        try (ChildJvm child = start()) {
            child.awaitLine("listening");
            billing.add(how);
            child.awaitExit();

            assertThat(billing.pendingByConsumer()).hasSize(1).doesNotContainKey(PARKED);
        }
    }

    @Test
    void aSigtermDoesNot() {
        billing.add("slow");
        try (ChildJvm child = start()) {
            child.awaitLine("started slow");
            child.terminate();

            assertThat(billing.pendingByConsumer()).containsOnlyKeys(PARKED);
        }
    }

    @Test
    void norDoesAStopByTheMainThread() {
        billing.add("slow");
        try (App app = billing.instance(Shop.class)
                .listenerDefault("shutdown-timeout", "100ms")
                .start()) {
            await("it runs").until(() -> app.context().getBean(Shop.class).started);
        }

        assertThat(billing.pendingByConsumer()).containsOnlyKeys(PARKED);
    }

    private ChildJvm start() {
        return ChildJvm.start(
                Shop.class,
                billing.orders().topology().properties(),
                "--test.stream=" + billing.orders().name(),
                "--reliable-streams.defaults.listener.shutdown-timeout=100ms");
    }

    static class Shop {

        private final ConfigurableApplicationContext context;
        private volatile boolean started;

        Shop(ConfigurableApplicationContext context) {
            this.context = context;
        }

        public static void main(String[] args) {
            new SpringApplicationBuilder(App.Starter.class, Shop.class)
                    .web(WebApplicationType.NONE)
                    .run(args);
            System.out.println("listening");
        }

        @StreamListener(stream = "${test.stream}", group = Billing.GROUP)
        CompletionStage<Void> on(String payload) {
            started = true;
            System.out.println("started " + payload);
            return switch (payload) {
                case "exit" ->
                    CompletableFuture.runAsync(() -> Runtime.getRuntime().exit(1), this::onNewThread);
                case "close" -> CompletableFuture.runAsync(context::close, this::onNewThread);
                default -> new CompletableFuture<>();
            };
        }

        private void onNewThread(Runnable task) {
            Thread thread = new Thread(task);
            thread.setDaemon(false);
            thread.start();
        }
    }
}
