package io.github.reliablestreams.benchmark;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

/** Commits transactions that each insert one order and publish events through a contender's {@link Outbox}. */
final class Shop implements AutoCloseable {

    static final int THREADS = 8;

    private static final long AT_200_A_SECOND = MILLISECONDS.toNanos(5);

    private final Server server;
    private final Database database;
    private final ConfigurableApplicationContext context;
    private final Outbox outbox;
    private final JdbcTemplate jdbc;
    private final TransactionTemplate transactions;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);

    private int eventBytes = Order.BYTES;

    Shop(Server server, Database database, SpringApplicationBuilder application) {
        this(server, server.port(), database, application);
    }

    private Shop(Server server, int port, Database database, SpringApplicationBuilder application) {
        this.server = server;
        this.database = database;
        this.context = application
                .properties(
                        database.urlProperty(),
                        "spring.data.redis.host=" + server.host(),
                        "spring.data.redis.port=" + port)
                .initializers(starting -> starting.getBeanFactory().registerSingleton("server", server))
                .run();
        this.outbox = context.getBean(Outbox.class);
        this.jdbc = context.getBean(JdbcTemplate.class);
        this.transactions = context.getBean(TransactionTemplate.class);
        outbox.setPolling(false);
    }

    static Shop ours(Server server, Database database) {
        return ours(server, server.port(), database);
    }

    static Shop ours(Server server, int port, Database database) {
        return new Shop(server, port, database, Library.application(Outbox.Ours.class, Library.JDBC, Library.OURS));
    }

    static Shop insertOnly(Server server, Database database) {
        return new Shop(server, database, Library.application(Outbox.InsertOnly.class, Library.JDBC));
    }

    /** Rids the outbox's table of the dead rows of earlier turns. */
    Shop fresh() {
        database.truncate(outbox.table());
        return this;
    }

    Sample rate(Traffic traffic) {
        eventBytes = traffic.bytes();
        return rate(traffic.count(), 1);
    }

    /** Measures events a second, from the first transaction until the last event is in the stream. */
    Sample rate(int orders, int eventsEach) {
        int events = orders * eventsEach;
        beginTurn();
        Sample sample = Sample.of(events, () -> {
            commitAll(orders, eventsEach);
            if (outbox.relays()) {
                server.awaitLength(events);
            }
        });
        endTurn(orders, events);
        return sample;
    }

    /** Measures from each commit until a blocked reader has its event, at 200 transactions a second. */
    Percentiles latency(int orders) {
        beginTurn();
        long[] committedAt = new long[orders];
        long[] readAt = new long[orders];
        AtomicInteger read = new AtomicInteger();
        Runnable stop = server.follow(event -> {
            readAt[event.index()] = System.nanoTime();
            read.incrementAndGet();
        });
        long start = System.nanoTime() + MILLISECONDS.toNanos(100);
        for (int i = 0; i < orders; i++) {
            int index = i;
            Waiting.sleepUntil(start + i * AT_200_A_SECOND);
            transactions.executeWithoutResult(status -> {
                firstAfterCommit(() -> committedAt[index] = System.nanoTime());
                place(index, 1);
            });
        }
        Waiting.until(() -> read.get() >= orders);
        stop.run();
        endTurn(orders, orders);
        return Percentiles.between(committedAt, readAt);
    }

    void beginTurn() {
        server.clear();
        database.truncate("orders");
        outbox.setPolling(true);
    }

    void commitAll(int orders, int eventsEach) {
        AtomicInteger next = new AtomicInteger();
        Runnable share = () -> IntStream.generate(next::getAndIncrement)
                .takeWhile(order -> order < orders)
                .forEach(order -> transactions.executeWithoutResult(status -> place(order * eventsEach, eventsEach)));
        Stream.generate(() -> CompletableFuture.runAsync(share, threads))
                .limit(THREADS)
                .toList()
                .forEach(Waiting::on);
    }

    /** Waits for the contender to delete its rows, after which an event that it appended twice would show. */
    void endTurn(int orders, int events) {
        if (outbox.relays()) {
            Waiting.patientlyUntil(() -> database.count(outbox.table()) == 0);
            long length = server.length();
            Assert.state(length == events, () -> "The stream has " + length + " events instead of " + events);
        } else {
            database.checkCount(outbox.table(), events);
        }
        database.checkCount("orders", orders);
        outbox.setPolling(false);
    }

    @Override
    public void close() {
        threads.shutdown();
        context.close();
    }

    static void insert(JdbcTemplate jdbc, Order order) {
        jdbc.update("insert into orders values (?, ?, ?)", order.orderId(), order.customer(), order.cents());
    }

    private void place(int firstEvent, int events) {
        insert(jdbc, Order.numbered(firstEvent));
        for (int i = 0; i < events; i++) {
            outbox.publish(Order.numbered(firstEvent + i).paddedTo(eventBytes));
        }
    }

    /** Runs the action as soon as the database has confirmed the commit, before any callback of the contender. */
    private static void firstAfterCommit(Runnable action) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public int getOrder() {
                return Ordered.HIGHEST_PRECEDENCE;
            }

            @Override
            public void afterCommit() {
                action.run();
            }
        });
    }
}
