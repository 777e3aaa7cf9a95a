package io.github.reliablestreams.benchmark;

import io.github.reliablestreams.StreamTemplate;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.springframework.util.Assert;

/** Whether messages cost more when many others wait to retry, and trimming has to work around those. */
final class WaitingRetries {

    private static final int COLLECTION = 1000;
    private static final int MEASURED = 200_000;

    /** Enough to fill the stream to where finished entries are deleted one by one, however few wait. */
    private static final int UNTIL_STEADY = 2 * Server.FULL_LENGTH;

    private WaitingRetries() {}

    static void measure(Server server, Report report) {
        try (Starter starter = new Starter(
                server,
                Starter.Plain.class,
                "reliable-streams.defaults.listener.retry.initial-delay=1h",
                "reliable-streams.defaults.listener.retry.max-delay=1h",
                "logging.level.io.github.reliablestreams.internal.delivery=error")) {
            Rounds<Sample> rounds = Rounds.ofRates("retries");
            List<Sample> many = rounds.add("100,000", () -> turn(server, starter, 100_000));
            List<Sample> few = rounds.add("10,000", () -> turn(server, starter, 10_000));
            rounds.run(1, 5);
            report.rates("Send and handle past 100,000 waiting retries", many, "Our own past 10,000", few, 0.8);
        }
    }

    private static Sample turn(Server server, Starter starter, int waiting) {
        server.prepareQuietStream();
        AtomicInteger seen = new AtomicInteger();
        Runnable stop = starter.start(order -> Assert.state(seen.incrementAndGet() > waiting, "Not yet"));
        flow(starter.streams(), seen, waiting + UNTIL_STEADY);
        Sample sample = Sample.of(MEASURED, () -> flow(starter.streams(), seen, MEASURED));
        stop.run();
        return sample;
    }

    private static void flow(StreamTemplate streams, AtomicInteger seen, int messages) {
        int target = seen.get() + messages;
        List<Order> orders =
                IntStream.range(0, COLLECTION).mapToObj(Order::numbered).toList();
        for (int sent = seen.get(); sent < target; sent += COLLECTION) {
            int before = sent;
            streams.sendAll(Order.STREAM, orders);
            Waiting.until(() -> seen.get() >= before);
        }
        Waiting.until(() -> seen.get() == target);
    }
}
