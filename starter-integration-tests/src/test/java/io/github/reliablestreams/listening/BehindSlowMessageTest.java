package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A listener whose handler has been quick reads ahead, and so may hold many messages when one turns out slow. */
class BehindSlowMessageTest {

    private final Billing billing = Billing.onSharedServer();
    private final List<String> quick = Billing.numbered("quick ", 200);
    private final CompletableFuture<Long> pendingWhenSlowStarts = new CompletableFuture<>();

    @Test
    void anIdleInstanceHandlesThemWhileTheSlowOneStillRuns() {
        CountDownLatch endOfSlow = new CountDownLatch(1);
        Recorder first = recorder(message -> endOfSlow.await());
        Recorder second = recorder(message -> endOfSlow.await());
        try (App one = start(first);
                App other = start(second)) {
            // Either instance may get the next read, so both have to know that the handler is quick.
            await("both instances warm up").until(() -> {
                billing.add(Billing.numbered(ChildInstance.WARM_UP, 1000));
                billing.awaitDrained();
                return first.handled().size() >= 1000 && second.handled().size() >= 1000;
            });

            billing.add(Stream.concat(Stream.of("slow"), quick.stream()).toList());

            await("only the slow message is left")
                    .until(() -> pendingWhenSlowStarts.isDone() && billing.pending() == 1);
            assertThat(pendingWhenSlowStarts.join()).as("read together").isGreaterThan(1);
            Recorder idle = first.attemptsAt("slow").isEmpty() ? first : second;
            await("the idle instance handles the rest")
                    .until(() -> idle.handled().containsAll(quick));
            endOfSlow.countDown();
            billing.awaitDrained();
            assertThat(Stream.concat(runs(first), runs(second)))
                    .hasSize(quick.size() + 1)
                    .allMatch(message -> message.attempt() == 1);
            assertThat(one.lost() + other.lost()).isZero();
        }
    }

    @Test
    void withNoOtherInstanceTheyRunInOrderAndBeforeNewerMessages() {
        List<String> newer = Billing.numbered("newer ", 20);
        Recorder only = recorder(message -> {
            billing.add(newer);
            // Long enough for the listener to offer the waiting messages to other instances.
            Thread.sleep(3000);
        });
        try (App app = start(only)) {
            billing.addToOneRead("slow", quick);

            await("the newer messages are handled").until(() -> only.handled().containsAll(newer));
            billing.awaitDrained();
            assertThat(pendingWhenSlowStarts.join()).as("read together").isGreaterThan(1);
            assertThat(runs(only))
                    .allMatch(message -> message.attempt() == 1)
                    .extracting(StreamMessage::payload)
                    .containsExactlyElementsOf(Stream.of(List.of("slow"), quick, newer)
                            .flatMap(List::stream)
                            .toList());
            assertThat(app.lost()).isZero();
        }
    }

    private Recorder recorder(Recorder.Handler slow) {
        return new Recorder(message -> {
            if (message.payload().equals("slow")) {
                pendingWhenSlowStarts.complete(billing.pending());
                slow.handle(message);
            }
        });
    }

    /** The lease is far longer than a test waits, so its end can't be what frees the messages. */
    private App start(Recorder recorder) {
        return billing.instance(recorder)
                .listenerDefault("lease", "1h")
                .listenerDefault("shutdown-timeout", "100ms")
                .start();
    }

    private static Stream<StreamMessage<String>> runs(Recorder recorder) {
        return recorder.started().stream().filter(message -> !message.payload().startsWith(ChildInstance.WARM_UP));
    }
}
