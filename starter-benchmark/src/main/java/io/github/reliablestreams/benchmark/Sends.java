package io.github.reliablestreams.benchmark;

import io.github.reliablestreams.StreamTemplate;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How fast messages are appended to a stream that is at full length, so that every contender has to trim. */
final class Sends {

    private static final int THREADS = 16;
    private static final int BULK = 400_000;
    private static final int COLLECTION = 10_000;

    private final Server server;
    private final Report report;

    Sends(Server server, Report report) {
        this.server = server;
        this.report = report;
    }

    void oneByOne() {
        try (Starter starter = new Starter(server, Starter.Plain.class);
                SpringDataPeer springData = new SpringDataPeer(server)) {
            StreamTemplate streams = starter.streams();
            compare("send, 1 thread", 1, 15_000, order -> streams.send(Order.STREAM, order), springData, 0.85);
            fromManyThreads(80_000, streams, springData);
        }
    }

    void fromManyThreads(int messages, StreamTemplate streams, SpringDataPeer peer) {
        compare("send, 16 threads", THREADS, messages, order -> streams.send(Order.STREAM, order), peer, 1);
    }

    void inBulk() {
        try (Starter starter = new Starter(server, Starter.Plain.class);
                LettucePeer lettuce = new LettucePeer(server)) {
            StreamTemplate streams = starter.streams();
            Traffic traffic = Traffic.of(BULK);
            Rounds<Sample> rounds = Rounds.ofRates("bulk");
            List<Sample> async = rounds.add("sendAsync", () -> turn(BULK, () -> sendAsync(streams, traffic)));
            List<Sample> callbacks = rounds.add("callbacks", () -> turn(BULK, () -> sendAsyncWithCallbacks(streams)));
            List<Sample> all = rounds.add("sendAll", () -> turn(BULK, () -> sendAll(streams, traffic, order -> order)));
            List<Sample> limit = rounds.add("Lettuce", () -> turn(BULK, () -> lettuce.send(traffic, false)));
            rounds.run(2, 7);

            String peer = "Raw pipelined XADD MAXLEN ~";
            report.rates("sendAsync", async, peer, limit, 0.7);
            report.rates("sendAsync, a callback on each", callbacks, peer, limit, 0.7);
            report.rates("sendAll", all, peer, limit, 0.7);
            report.allocation("sent with sendAsync", async, "raw Lettuce", limit);
        }
    }

    private void compare(
            String work, int threads, int messages, Consumer<Order> ours, SpringDataPeer peer, double target) {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            Rounds<Sample> rounds = Rounds.ofRates("send x" + threads);
            List<Sample> ourTurns = rounds.add("ours", () -> turn(messages, () -> send(pool, threads, messages, ours)));
            List<Sample> peerTurns =
                    rounds.add("template", () -> turn(messages, () -> send(pool, threads, messages, peer::send)));
            rounds.run(3, 7);
            report.rates(work, ourTurns, "opsForStream().add with MAXLEN ~", peerTurns, target);
        } finally {
            pool.shutdown();
        }
    }

    private Sample turn(int messages, Runnable sending) {
        server.prepareFullStream();
        Sample sample = Sample.of(messages, sending);
        server.checkTrimmed();
        return sample;
    }

    private static void send(Executor pool, int threads, int messages, Consumer<Order> send) {
        Runnable share = () -> IntStream.range(0, messages / threads).forEach(i -> send.accept(Order.numbered(i)));
        Stream.generate(() -> CompletableFuture.runAsync(share, pool))
                .limit(threads)
                .toList()
                .forEach(Waiting::on);
    }

    static void sendAsync(StreamTemplate streams, Traffic traffic) {
        Deque<CompletableFuture<String>> unconfirmed = new ArrayDeque<>();
        for (int i = 0; i < traffic.count(); i++) {
            unconfirmed.add(streams.sendAsync(Order.STREAM, traffic.order(i)));
            while (!unconfirmed.isEmpty() && unconfirmed.element().isDone()) {
                unconfirmed.remove().join();
            }
        }
        unconfirmed.forEach(CompletableFuture::join);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure shows in the count.
    private static void sendAsyncWithCallbacks(StreamTemplate streams) {
        AtomicInteger stored = new AtomicInteger();
        for (int i = 0; i < BULK; i++) {
            streams.sendAsync(Order.STREAM, Order.numbered(i)).thenRun(stored::incrementAndGet);
        }
        Waiting.until(() -> stored.get() == BULK);
    }

    static void sendAll(StreamTemplate streams, Traffic traffic, Function<Order, ?> message) {
        for (int from = 0; from < traffic.count(); from += COLLECTION) {
            streams.sendAll(
                    Order.STREAM,
                    IntStream.range(from, Math.min(from + COLLECTION, traffic.count()))
                            .mapToObj(traffic::order)
                            .map(message)
                            .toList());
        }
    }
}
