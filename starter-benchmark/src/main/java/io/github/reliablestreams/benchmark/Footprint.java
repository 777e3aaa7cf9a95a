package io.github.reliablestreams.benchmark;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** How much of Redis's memory a message and an idempotency key take. */
final class Footprint {

    private static final int MESSAGES = Server.FULL_LENGTH;

    private final Server server;
    private final Report report;

    Footprint(Server server, Report report) {
        this.server = server;
        this.report = report;
    }

    void measure() {
        System.err.println("footprint");
        try (Starter starter = new Starter(server, Starter.Idempotent.class)) {
            server.clear();
            long empty = server.usedMemory();
            starter.streams()
                    .sendAll(
                            Order.STREAM,
                            IntStream.range(0, MESSAGES)
                                    .mapToObj(Order::numbered)
                                    .toList());
            long withMessages = server.usedMemory();
            AtomicInteger handled = new AtomicInteger();
            Runnable stop = starter.start(order -> handled.incrementAndGet());
            Waiting.until(() -> handled.get() == MESSAGES);
            stop.run();
            report.figure("Redis memory per message", Report.bytes((withMessages - empty) / (double) MESSAGES));
            report.figure(
                    "Redis memory per idempotency key",
                    Report.bytes((server.usedMemory() - withMessages) / (double) MESSAGES));
        }
    }
}
