package io.github.reliablestreams.benchmark;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** How fast a backlog is worked off. */
final class Drains {

    private static final String CONTAINER = "Spring Data's container, pooled, 8 consumers, batch 100, an XACK each";
    private static final Duration SLOW_HANDLER = Duration.ofMillis(10);

    private final Server server;
    private final Report report;

    Drains(Server server, Report report) {
        this.server = server;
        this.report = report;
    }

    void plain() {
        int messages = 500_000;
        try (Starter starter = new Starter(server, Starter.Plain.class);
                Starter batching = new Starter(server, Starter.Batch.class);
                SpringDataPeer springData = new SpringDataPeer(server);
                RedissonPeer redisson = new RedissonPeer(server);
                LettucePeer lettuce = new LettucePeer(server)) {
            Rounds<Sample> rounds = Rounds.ofRates("drain");
            List<Sample> ours = rounds.add("ours", () -> starter.drain(server, messages));
            List<Sample> batches = rounds.add("batches", () -> batching.drain(server, messages));
            List<Sample> container =
                    rounds.add("container", () -> springData.container(8).drain(server, 80_000));
            List<Sample> loop = rounds.add("Redisson", () -> redisson.drain(server, messages));
            List<Sample> limit = rounds.add("Lettuce", () -> lettuce.drain(server, messages));
            rounds.run(2, 7);

            String work = "Drain, concurrency 1";
            report.rates(work, ours, CONTAINER, container, 5);
            report.rates(work, ours, "A Redisson loop, 500 a read, grouped acks", loop, 2);
            report.rates(work, ours, "A raw pipelined Lettuce loop, 500 a read", limit, 1);
            report.rates("Drain, batches of 100", batches, "A raw pipelined Lettuce loop, 500 a read", limit, 0.75);
            report.allocation("drained", ours, "the raw Lettuce loop", limit);
        }
    }

    void idempotent() {
        try (Starter starter = new Starter(server, Starter.Idempotent.class);
                SpringDataPeer springData = new SpringDataPeer(server)) {
            Rounds<Sample> rounds = Rounds.ofRates("idempotent");
            List<Sample> ours = rounds.add("ours", () -> starter.drain(server, 200_000));
            List<Sample> container = rounds.add(
                    "container", () -> springData.idempotentContainer(8).drain(server, 30_000));
            rounds.run(3, 7);

            report.rates(
                    "Drain with idempotency keys", ours, "That container with SET NX, SET and XACK each", container, 7);
        }
    }

    void slowHandler() {
        try (Starter starter = new Starter(server, Starter.Concurrent.class)) {
            Rounds<Sample> rounds = Rounds.ofRates("slow");
            List<Sample> ours = rounds.add("ours", () -> starter.drain(server, 60_000, Drains::takeTenMillis));
            rounds.run(1, 3);

            againstIdeal("Drain, 10 ms handler, concurrency 200", ours, Starter.Concurrent.WORKERS, 0.9);
        }
    }

    void ordered() {
        int messages = 300_000;
        try (Starter ordered = new Starter(server, Starter.Ordered.class);
                Starter unordered = new Starter(server, Starter.Plain.class)) {
            Rounds<Sample> rounds = Rounds.ofRates("ordered");
            List<Sample> ours = rounds.add("ordered", () -> ordered.drainKeyed(server, messages, () -> {}));
            List<Sample> free = rounds.add("unordered", () -> unordered.drainKeyed(server, messages, () -> {}));
            rounds.run(2, 5);

            report.rates(
                    "Ordered drain, 1,000 keys, concurrency 1",
                    ours,
                    "Our own unordered drain of the same entries",
                    free,
                    0.6);
        }
    }

    void orderedWithSlowHandler() {
        int workers = 100;
        try (Starter starter = new Starter(server, Starter.Ordered.class, Starter.concurrency(workers))) {
            Rounds<Sample> rounds = Rounds.ofRates("ordered-slow");
            List<Sample> ours = rounds.add("ours", () -> starter.drainKeyed(server, 30_000, Drains::takeTenMillis));
            rounds.run(1, 3);

            againstIdeal("Ordered drain, 1,000 keys, 10 ms handler, concurrency 100", ours, workers, 0.8);
        }
    }

    static void takeTenMillis() {
        Waiting.sleepUntil(System.nanoTime() + SLOW_HANDLER.toNanos());
    }

    private void againstIdeal(String work, List<Sample> ours, int workers, double atLeast) {
        Sample ideal = new Sample(workers * 1e9 / SLOW_HANDLER.toNanos(), 0);
        report.rates(work, ours, "The ideal", Collections.nCopies(ours.size(), ideal), atLeast);
    }
}
