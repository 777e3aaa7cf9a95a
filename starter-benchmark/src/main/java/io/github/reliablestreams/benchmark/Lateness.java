package io.github.reliablestreams.benchmark;

import io.github.reliablestreams.OutgoingMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** How long after its due time a delayed message's handler starts, on a system with nothing else to do. */
final class Lateness {

    private static final int TRIES = 10;

    private final SplittableRandom random = new SplittableRandom(1);
    private final Queue<Instant> handledAt = new ConcurrentLinkedQueue<>();

    private Lateness() {}

    static void measure(Server server, Report report) {
        System.err.println("delay");
        server.prepareQuietStream();
        Lateness lateness = new Lateness();
        try (Starter listener = new Starter(server, Starter.Plain.class);
                Starter sender = new Starter(server, Starter.SenderOnly.class)) {
            Runnable stop = listener.start(order -> lateness.handledAt.add(Instant.now()));
            report.within(
                    "A delayed message is late by, with its sender running",
                    lateness.series(message -> sender.streams().send(Order.STREAM, message)),
                    1);
            report.within(
                    "A delayed message is late by, with only a listener on another instance",
                    lateness.series(message -> sender.sendAndStop(streams -> streams.send(Order.STREAM, message))),
                    1);
            stop.run();
        }
    }

    private Series series(Consumer<OutgoingMessage> send) {
        List<Double> millis = new ArrayList<>();
        Waiting.until(() -> {
            Instant due = Instant.ofEpochMilli(System.currentTimeMillis() + random.nextInt(50, 800));
            send.accept(OutgoingMessage.of(Order.numbered(0)).deliverAt(due));
            // A try doesn't count if it fell due while its sender was still connecting or stopping.
            boolean counts = Instant.now().isBefore(due);
            Waiting.until(() -> !handledAt.isEmpty());
            Duration late = Duration.between(due, handledAt.remove());
            if (counts) {
                millis.add(late.toNanos() / 1e6);
            }
            return millis.size() == TRIES;
        });
        return new Series(millis);
    }
}
