package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

class WorkersTest {

    private final Billing billing = Billing.onSharedServer();

    @Test
    void concurrencyIsReachedAndNeverExceeded() {
        CountDownLatch allAtWork = new CountDownLatch(8);
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        Recorder listener = new Recorder(message -> {
            most.accumulateAndGet(running.incrementAndGet(), Math::max);
            allAtWork.countDown();
            allAtWork.await();
            Thread.sleep(1);
            running.decrementAndGet();
        });
        try (App app =
                billing.instance(listener).listenerDefault("concurrency", 8).start()) {
            billing.add(Billing.numbered("", 2000));

            billing.awaitDrained();
            assertThat(app.deliveries("success")).isEqualTo(2000);
            assertThat(most).hasValue(8);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void workersAreVirtualWhenAskedForAndTheJdkHasThem(boolean enabled) {
        AtomicReference<String> thread = new AtomicReference<>();
        Recorder listener =
                new Recorder(message -> thread.set(Thread.currentThread().toString()));
        try (App app = billing.instance(listener)
                .property("spring.threads.virtual.enabled", enabled)
                .start()) {
            app.streams().send(billing.orders().name(), "1");

            billing.awaitDrained();
            assertThat(thread.get())
                    .startsWith(enabled && Runtime.version().feature() >= 21 ? "VirtualThread[" : "Thread[")
                    .contains(billing.listenerId());
        }
    }

    @Test
    void aHandlerBlockedOnASocketFailsItsAttemptAndOthersKeepFlowing() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
            Recorder listener = new Recorder(message -> {
                if (message.payload().equals("blocks")) {
                    try (Socket socket = new Socket(silent.getInetAddress(), silent.getLocalPort())) {
                        assertThat(socket.getInputStream().read()).isNegative();
                    }
                }
            });
            try (App app = billing.instance(listener)
                    .listenerDefault("handler-timeout", "1s")
                    .listenerDefault("retry.initial-delay", "20ms")
                    .listenerDefault("retry.max-attempts", 2)
                    .listenerDefault("shutdown-timeout", "1s")
                    .start()) {
                billing.add(List.of("blocks", "1", "2"));

                billing.awaitDrained();
                assertThat(listener.handled()).containsExactly("1", "2");
                assertThat(listener.attemptsAt("blocks")).containsExactly(1, 2);
                assertThat(app.deliveries("retry")).isOne();
                assertThat(billing.orders().deadLetters().entries())
                        .singleElement()
                        .satisfies(letter -> {
                            assertThat(letter).containsEntry("error_kind", "timeout");
                            assertThat(letter.get("error_trace")).contains("Socket");
                        });
            }
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void stuckWorkersAreReplacedUpToACapAndWorkResumesWhenTheyEnd(CapturedOutput output) {
        Semaphore stuck = new Semaphore(0);
        Recorder listener = new Recorder(message -> stuck.acquireUninterruptibly());
        try (App app = billing.instance(listener)
                .listenerDefault("concurrency", 8)
                .listenerDefault("handler-timeout", "1s")
                .listenerDefault("retry.max-attempts", 1)
                .start()) {
            try {
                billing.add(Billing.numbered("", 30));
                await("8 workers and 16 replacements time out").until(() -> app.deliveries("dead_letter") >= 24);
                await("no more start")
                        .during(Duration.ofSeconds(2))
                        .until(() -> listener.started().size() == 24);
                assertThat(output.getOut()).contains("A new worker takes its place", "so it is not replaced");
            } finally {
                stuck.release(30);
            }

            billing.awaitDrained();
            assertThat(app.deliveries("success")).as("late returns don't count").isEqualTo(6);
            assertThat(billing.orders().deadLetters().length()).isEqualTo(24);
        }
    }
}
