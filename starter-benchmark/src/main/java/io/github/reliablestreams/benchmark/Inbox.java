package io.github.reliablestreams.benchmark;

import io.github.reliablestreams.StreamListener;
import java.util.List;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** What the inbox costs a listener that inserts one row, beside one that keeps out repeats with its own table. */
final class Inbox implements AutoCloseable {

    private final Server server;
    private final Database database;
    private final Starter withInbox;
    private final Starter byHand;

    /** Takes the server's own port, or that of a {@link Link} to it. */
    Inbox(Server server, int port, Database database) {
        this.server = server;
        this.database = database;
        // With a name of their own, they leave the outbox rows of other contenders alone.
        String[] properties = {Starter.concurrency(Shop.THREADS), "spring.application.name=inbox"};
        this.withInbox = new Starter(server.host(), port, database, WithInbox.class, properties);
        this.byHand = new Starter(server.host(), port, database, ByHand.class, properties);
    }

    static void measure(Server server, Report report) {
        try (Database database = new Database();
                Inbox inbox = new Inbox(server, server.port(), database)) {
            Traffic traffic = Traffic.of(10_000);
            Rounds<Sample> rounds = Rounds.ofRates("inbox");
            List<Sample> ours = rounds.add("inbox", () -> inbox.ours(traffic));
            List<Sample> theirs = rounds.add("by hand", () -> inbox.byHand(traffic));
            rounds.run(3, 7);

            report.rates(
                    "Transactional listener with the inbox, concurrency 8",
                    ours,
                    "Our listener with a unique insert by hand",
                    theirs,
                    0.9);
        }
    }

    Sample ours(Traffic traffic) {
        return turn(withInbox, traffic, "reliable_streams_inbox");
    }

    Sample byHand(Traffic traffic) {
        return turn(byHand, traffic, "handled_orders");
    }

    @Override
    public void close() {
        byHand.close();
        withInbox.close();
    }

    private Sample turn(Starter starter, Traffic traffic, String keyTable) {
        database.truncate("orders", keyTable);
        Sample sample = starter.drain(server, traffic, () -> {});
        database.checkCount("orders", traffic.count());
        database.checkCount(keyTable, traffic.count());
        return sample;
    }

    @Import(InboxListener.class)
    static class WithInbox extends Starter.Application {}

    @Import(ByHandListener.class)
    static class ByHand extends Starter.Application {}

    abstract static class Listener {
        @Autowired
        JdbcTemplate jdbc;

        @Autowired
        Starter.Application application;

        void handle(Order order) {
            Shop.insert(jdbc, order);
            application.handler.accept(order);
        }
    }

    static class InboxListener extends Listener {
        @Transactional
        @StreamListener(stream = Order.STREAM, group = Order.GROUP, idempotencyKey = "payload.orderId")
        void on(Order order) {
            handle(order);
        }
    }

    static class ByHandListener extends Listener {
        @Transactional
        @StreamListener(stream = Order.STREAM, group = Order.GROUP)
        void on(Order order) {
            if (jdbc.update("insert into handled_orders (id) values (?) on conflict do nothing", order.orderId())
                    == 1) {
                handle(order);
            }
        }
    }
}
