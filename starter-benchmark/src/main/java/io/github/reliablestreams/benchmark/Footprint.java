package io.github.reliablestreams.benchmark;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** What the starter costs Redis: memory, and commands while there is nothing to do. */
final class Footprint {

    private static final int MESSAGES = Server.FULL_LENGTH;
    private static final int IDLE_SECONDS = 10;

    private final Server server;
    private final Report report;

    Footprint(Server server, Report report) {
        this.server = server;
        this.report = report;
    }

    void measure() {
        System.err.println("footprint");
        try (Starter starter = new Starter(server, Starter.Idempotent.class)) {
            measureIdleCommands(starter);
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

    /** Counts the commands inside scripts too, and those of the application as a whole. */
    private void measureIdleCommands(Starter starter) {
        server.prepareQuietStream();
        Runnable stop = starter.start(order -> {});
        long before = commands();
        Waiting.sleepUntil(System.nanoTime() + SECONDS.toNanos(IDLE_SECONDS));
        double perSecond = (commands() - before - 1) / (double) IDLE_SECONDS;
        stop.run();
        report.figure(
                "Commands a second from an idle listener (10 at most)", String.format(Locale.ROOT, "%.1f", perSecond));
    }

    private long commands() {
        return Long.parseLong(server.info("total_commands_processed"));
    }
}
