package io.github.reliablestreams.benchmark;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.OutgoingMessage;
import io.lettuce.core.TransactionResult;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.springframework.data.redis.connection.convert.Converters;

/** How much of Redis's memory a message and an idempotency key take. */
final class Footprint {

    private static final int MESSAGES = Server.FULL_LENGTH;
    private static final int TTL_SECONDS = 10;
    private static final int PER_SECOND = 5000;
    private static final int IN_A_SEND = 50;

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
                    "Redis memory per idempotency key, after a burst of 100,000",
                    Report.bytes((server.usedMemory() - withMessages) / (double) MESSAGES));
        }
        keysInSteadyState();
    }

    /** Sends and handles messages at an even rate for three times their keys' time to live. */
    private void keysInSteadyState() {
        try (Starter starter = new Starter(
                server,
                Starter.Idempotent.class,
                "reliable-streams.defaults.listener.idempotency-ttl=" + TTL_SECONDS + "s",
                "reliable-streams.defaults.stream.dedup-window=" + TTL_SECONDS + "s")) {
            server.clear();
            AtomicInteger handled = new AtomicInteger();
            Runnable stop = starter.start(order -> handled.incrementAndGet());
            int all = 3 * TTL_SECONDS * PER_SECOND;
            long start = System.nanoTime();
            List<Long> sentAt = new ArrayList<>();
            for (int sent = 0; sent < all; sent += IN_A_SEND) {
                LockSupport.parkNanos(start + SECONDS.toNanos(sent) / PER_SECOND - System.nanoTime());
                starter.streams()
                        .sendAll(
                                Order.STREAM,
                                IntStream.range(sent, sent + IN_A_SEND)
                                        .mapToObj(Order::numbered)
                                        .map(order -> OutgoingMessage.of(order).idempotencyKey(order.orderId()))
                                        .toList());
                sentAt.add(System.nanoTime());
            }
            Waiting.until(() -> handled.get() == all);
            long since = System.nanoTime() - SECONDS.toNanos(TTL_SECONDS);
            long live =
                    IN_A_SEND * sentAt.stream().filter(time -> time - since > 0).count();
            reportKeys(live);
            stop.run();
        }
    }

    /** Deletes the keys in one step. Between two, Redis would trim the stream and shrink its own table of keys. */
    private void reportKeys(long live) {
        String[] listeners = server.keys("*}:handled:*").toArray(String[]::new);
        String[] senders = server.keys("*}:sent*").toArray(String[]::new);
        try (var connection = server.connect()) {
            var redis = connection.sync();
            redis.multi();
            redis.info("memory");
            redis.del(listeners);
            redis.info("memory");
            redis.del(senders);
            redis.info("memory");
            TransactionResult replies = redis.exec();
            reportKey("listener's", (usedMemory(replies.get(0)) - usedMemory(replies.get(2))) / (double) live);
            reportKey("sender's", (usedMemory(replies.get(2)) - usedMemory(replies.get(4))) / (double) live);
        }
    }

    private void reportKey(String whose, double bytes) {
        report.atMost(
                "Redis memory per " + whose + " idempotency key within its time, in steady state",
                "%.0f bytes",
                bytes,
                50);
    }

    private static long usedMemory(String info) {
        return Long.parseLong(Converters.toProperties(info).getProperty("used_memory"));
    }
}
