package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.boot.test.system.CapturedOutput;

/** What the tests of this package have in common. */
final class Steps {

    static final String GROUP = "billing";

    private Steps() {}

    static App.Builder listening(Map<String, String> connection, TestStream stream, Recorder listener) {
        return App.on(connection).listeningTo(stream, GROUP).with(listener);
    }

    static void awaitHandled(Recorder listener, String... payloads) {
        await("the listener handles the messages")
                .untilAsserted(() -> assertThat(listener.handled()).contains(payloads));
    }

    static List<String> payloads(TestStream stream) {
        return stream.entries().stream().map(entry -> entry.get("payload")).toList();
    }

    /** Asserts something all through a stretch of time, for tests in which the length of that time is the point. */
    static void throughout(Duration time, Runnable assertion) {
        long end = System.nanoTime() + time.toNanos();
        await("the time passes")
                .atMost(time.plusMinutes(1))
                .pollInterval(Duration.ofMillis(200))
                .until(() -> {
                    assertion.run();
                    return System.nanoTime() - end >= 0;
                });
    }

    static List<String> linesWith(CapturedOutput output, String text) {
        return output.getAll().lines().filter(line -> line.contains(text)).toList();
    }

    /** Returns the warnings and errors, but for the one that every test server earns. */
    static List<String> complaints(CapturedOutput output) {
        return output.getAll()
                .lines()
                .filter(line -> line.contains(" WARN ") || line.contains(" ERROR "))
                .filter(line -> !line.contains("persists nothing"))
                .toList();
    }

    /** Makes a failed message come back quickly, and gives each payload one successful run. */
    static App.Builder withRetriesAndKeys(App.Builder app) {
        return app.listenerDefault("retry.initial-delay", "20ms").property("test.key", "payload");
    }

    /** Fails "flaky" once and "bad" for good. */
    static Recorder pickyListener() {
        return new Recorder(message -> {
            if (message.payload().equals("bad")) {
                throw new NonRetryableException("refused");
            }
            if (message.payload().equals("flaky") && message.attempt() == 1) {
                throw new IllegalStateException("not yet");
            }
        });
    }

    /** Takes a {@link #pickyListener} through a retry, both kinds of duplicate and a dead letter. */
    static void exerciseEveryOutcome(App app, TestStream stream, Recorder listener) {
        OutgoingMessage once = OutgoingMessage.of("once").idempotencyKey("1");
        assertThat(app.streams().send(stream.name(), once))
                .isEqualTo(app.streams().send(stream.name(), once));
        app.streams().sendAll(stream.name(), List.of("flaky", "twice", "twice", "bad"));

        awaitHandled(listener, "once", "flaky", "twice");
        await("the duplicate and the dead letter are settled")
                .until(() ->
                        app.deliveries("duplicate") > 0 && stream.deadLetters().length() > 0);
        assertThat(listener.attemptsAt("flaky")).containsExactly(1, 2);
        assertThat(listener.handled()).containsOnlyOnce("once", "twice");
        assertThat(payloads(stream.deadLetters())).containsExactly("bad");
    }
}
