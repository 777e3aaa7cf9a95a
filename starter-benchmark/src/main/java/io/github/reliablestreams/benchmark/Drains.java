package io.github.reliablestreams.benchmark;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** How fast a backlog is worked off. */
final class Drains {

    private static final String CONTAINER = "Spring Data's container, pooled, 8 consumers, batch 100, an XACK each";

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
            report.rates(work, ours, "A Redisson loop, 500 a read, grouped acks", loop, 1);
            report.rates(work, ours, "A raw pipelined Lettuce loop, 500 a read", limit, 0.75);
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
        Duration handler = Duration.ofMillis(10);
        Sample ideal = new Sample(Starter.Concurrent.WORKERS * 1e9 / handler.toNanos(), 0);
        try (Starter starter = new Starter(server, Starter.Concurrent.class)) {
            Rounds<Sample> rounds = Rounds.ofRates("slow");
            List<Sample> ours = rounds.add(
                    "ours",
                    () -> starter.drain(
                            server, 60_000, () -> Waiting.sleepUntil(System.nanoTime() + handler.toNanos())));
            rounds.run(1, 5);

            report.rates(
                    "Drain, 10 ms handler, concurrency 200",
                    ours,
                    "The ideal",
                    Collections.nCopies(ours.size(), ideal),
                    0.9);
        }
    }
}
