package io.github.reliablestreams.benchmark;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** How soon an ordered listener's partitions follow its instances as they come and go, under traffic. */
final class Rebalance {

    private static final int INSTANCES = 4;
    private static final int PARTITIONS = 8;
    private static final long INTERVAL = SECONDS.toNanos(1) / 800;

    private final List<Starter> instances;
    private final Readers readers = new Readers(PARTITIONS);
    private final AtomicInteger sent = new AtomicInteger();
    private final AtomicInteger repeats = new AtomicInteger();
    private final Set<Integer> handled = ConcurrentHashMap.newKeySet();

    private Rebalance(List<Starter> instances) {
        this.instances = instances;
    }

    static void measure(Server server, Report report) {
        server.clear();
        List<Starter> instances = new ArrayList<>();
        try {
            while (instances.size() < INSTANCES) {
                instances.add(new Starter(
                        server,
                        Starter.Ordered.class,
                        Starter.concurrency(16),
                        "reliable-streams.defaults.stream.partitions=" + PARTITIONS));
            }
            new Rebalance(instances).run(report);
        } finally {
            instances.forEach(Starter::close);
        }
    }

    private void run(Report report) {
        Runnable stopFirst = listen(0);
        Runnable stopSending = send(instances.get(0).streams());
        Rounds<Times> rounds = new Rounds<>("rebalance", Times::toString);
        List<Times> times = rounds.add("out / in", this::turn);
        rounds.run(1, 5);
        stopSending.run();
        Waiting.until(() -> handled.size() == sent.get());
        stopFirst.run();

        report.within("8 partitions, from one instance until four read two each", Series.of(times, Times::out), 5);
        report.within("8 partitions, hand-over after a graceful stop", Series.of(times, Times::in), 2);
        report.figure(
                "Repeats in those rebalances (goal: none)",
                String.format(Locale.ROOT, "%,d in %,d messages", repeats.get(), sent.get()));
    }

    private Times turn() {
        readers.awaitEvenShares(1);
        long joining = System.nanoTime();
        List<Runnable> stops =
                IntStream.range(1, INSTANCES).mapToObj(this::listen).toList();
        long spread = readers.awaitEvenShares(INSTANCES);

        long leaving = System.nanoTime();
        stops.get(INSTANCES - 2).run();
        long handedOver = readers.awaitEvenShares(INSTANCES - 1);

        stops.subList(0, INSTANCES - 2).forEach(Runnable::run);
        return new Times((spread - joining) / 1e6, (handedOver - leaving) / 1e6);
    }

    private Runnable listen(int instance) {
        return instances.get(instance).start(order -> {
            readers.started(instance, order.key());
            if (!handled.add(order.index())) {
                repeats.incrementAndGet();
            }
            Drains.takeTenMillis();
        });
    }

    private Runnable send(StreamTemplate streams) {
        long start = System.nanoTime();
        return Loop.start(() -> {
            Order order = Order.numbered(sent.getAndIncrement());
            Waiting.sleepUntil(start + order.index() * INTERVAL);
            Loop.inBackground(
                    streams.sendAsync(Order.STREAM, OutgoingMessage.of(order).key(order.key())));
        });
    }

    private record Times(double out, double in) {

        @Override
        public String toString() {
            return Report.millis(out) + " / " + Report.millis(in);
        }
    }
}
