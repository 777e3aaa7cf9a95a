package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.SendException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Sends numbered messages from a few threads, through whatever the test breaks meanwhile. */
final class Load implements AutoCloseable {

    private static final int SENDERS = 3;

    private final AtomicInteger numbers = new AtomicInteger();
    private final Queue<String> confirmed = new ConcurrentLinkedQueue<>();
    private final Queue<SendException> failures = new ConcurrentLinkedQueue<>();
    private final ExecutorService threads = Executors.newFixedThreadPool(SENDERS);
    private final List<CompletableFuture<Void>> senders;
    private volatile boolean stopped;

    /** Returns once messages flow. */
    Load(App app, TestStream stream) {
        senders = Stream.generate(() -> CompletableFuture.runAsync(() -> send(app, stream.name()), threads))
                .limit(SENDERS)
                .toList();
        awaitProgress();
    }

    /** Waits until many more sends have returned than can have been under way. */
    void awaitProgress() {
        int target = confirmed.size() + 50;
        await("sends return").until(() -> confirmed.size() >= target);
    }

    List<SendException> failures() {
        return List.copyOf(failures);
    }

    /** Sees sends work, ends them, and waits until each one that returned has been handled. */
    void finishAndAwaitHandling(Recorder listener) {
        awaitProgress();
        close();
        await("every send that returned is handled").untilAsserted(() -> {
            Set<String> missing = new HashSet<>(confirmed);
            listener.handled().forEach(missing::remove);
            assertThat(missing).isEmpty();
        });
    }

    List<String> confirmed() {
        return List.copyOf(confirmed);
    }

    @Override
    public void close() {
        stopped = true;
        threads.shutdown();
        senders.forEach(CompletableFuture::join);
    }

    private void send(App app, String stream) {
        while (!stopped) {
            String payload = "m" + numbers.incrementAndGet();
            try {
                app.streams().send(stream, payload);
                confirmed.add(payload);
            } catch (SendException failure) {
                failures.add(failure);
            }
            LockSupport.parkNanos(MILLISECONDS.toNanos(10));
        }
    }
}
