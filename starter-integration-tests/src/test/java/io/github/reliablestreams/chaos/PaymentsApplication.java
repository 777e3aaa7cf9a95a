package io.github.reliablestreams.chaos;

import static io.github.reliablestreams.chaos.Application.awaitFile;
import static io.github.reliablestreams.chaos.Application.traceless;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.chaos.Note.Event;
import io.github.reliablestreams.fixture.App;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/**
 * The program of each producer and consumer in the PostgreSQL deployment. It is written as the docs show: nothing in
 * it, or in its tables, guards against a lost or repeated message.
 */
public final class PaymentsApplication {

    static final String ORDERS = "orders";
    static final String PAYMENTS = "payments";

    /** The option that makes an instance a producer, and gives its first order's number. */
    static final String FIRST_ORDER = "first-order";

    static final String LAST_ORDER = "Placed the last order";

    static final String TABLES = """
            CREATE TABLE accounts (id INT PRIMARY KEY, orders INT NOT NULL DEFAULT 0);
            INSERT INTO accounts (id) SELECT generate_series(0, %d - 1);
            CREATE TABLE orders (
                number INT PRIMARY KEY,
                account INT NOT NULL REFERENCES accounts DEFERRABLE INITIALLY DEFERRED,
                position INT NOT NULL);
            CREATE TABLE payment_ledger (line BIGSERIAL, number INT NOT NULL);
            CREATE TABLE audit_ledger (line BIGSERIAL, number INT NOT NULL);
            """.formatted(Customers.ACCOUNTS);

    private static final long SLOW_MILLIS = 200;

    public record Payment(int order, int account) {

        OutgoingMessage message() {
            return OutgoingMessage.of(this).key("account-" + account);
        }
    }

    public enum Fate {
        COMMITS,
        THROWS,
        /** A deferred constraint refuses the commit, when the outbox has already written its rows. */
        FAILS_TO_COMMIT
    }

    private PaymentsApplication() {}

    public static void main(String[] args) throws Exception {
        Map<String, String> properties = Application.properties(args);
        boolean producer = properties.containsKey(FIRST_ORDER);
        Path go = Path.of(properties.get("go"));
        try (Journal journal = new Journal(Path.of(properties.get("journal")));
                App app = App.on(properties)
                        .property("spring.application.name", producer ? "shop" : "bank")
                        .property("reliable-streams.streams." + ORDERS + ".partitions", Workload.PARTITIONS)
                        .property("reliable-streams.streams." + PAYMENTS + ".partitions", Workload.PARTITIONS)
                        .with(App.Jdbc.class, producer ? Shop.class : Bank.class)
                        .with(journal, new Application.Proxies(properties))
                        .start()) {
            System.out.println(Application.READY);
            if (producer) {
                awaitFile(go);
                new Customers(app.context().getBean(Shop.class), journal, Integer.parseInt(properties.get(FIRST_ORDER)))
                        .orderWhile(() -> Files.exists(go));
                System.out.println(LAST_ORDER);
            }
            awaitFile(Path.of(properties.get("stop")));
        }
    }

    public static class Shop {

        private final JdbcTemplate jdbc;
        private final StreamTemplate streams;

        Shop(JdbcTemplate jdbc, StreamTemplate streams) {
            this.jdbc = jdbc;
            this.streams = streams;
        }

        /**
         * The account's row lock puts its orders in one sequence, whichever producer places them. Where another
         * transaction has the lock this returns false, so that a frozen producer doesn't stop the other.
         */
        @Transactional
        public boolean place(int account, List<Integer> numbers, Fate fate) {
            List<Integer> earlier = jdbc.queryForList(
                    "SELECT orders FROM accounts WHERE id = ? FOR UPDATE SKIP LOCKED", Integer.class, account);
            if (earlier.isEmpty()) {
                return false;
            }
            int position = earlier.get(0);
            for (int number : numbers) {
                jdbc.update(
                        "INSERT INTO orders VALUES (?, ?, ?)",
                        number,
                        fate == Fate.FAILS_TO_COMMIT ? -1 : account,
                        ++position);
                var unused = streams.sendAfterCommit(ORDERS, new Payment(number, account).message());
            }
            jdbc.update("UPDATE accounts SET orders = ? WHERE id = ?", position, account);
            if (fate == Fate.THROWS) {
                throw new Declined();
            }
            return true;
        }
    }

    static final class Declined extends RuntimeException {

        private static final long serialVersionUID = 1;
    }

    public static class Bank {

        private final JdbcTemplate jdbc;
        private final StreamTemplate streams;
        private final Journal journal;

        Bank(JdbcTemplate jdbc, StreamTemplate streams, Journal journal) {
            this.jdbc = jdbc;
            this.streams = streams;
            this.journal = journal;
        }

        @Transactional
        @StreamListener(
                stream = ORDERS,
                group = "payment",
                concurrency = Workload.CONCURRENCY,
                ordered = true,
                idempotencyKey = "payload.order")
        public void pay(StreamMessage<Payment> message) throws IOException, InterruptedException {
            Payment payment = message.payload();
            journal.write(new Note(Event.CALLED, payment.order()));
            jdbc.update("INSERT INTO payment_ledger (number) VALUES (?)", payment.order());
            var unused = streams.sendAfterCommit(PAYMENTS, payment.message());
            if (Workload.isSlow(payment.order())) {
                Thread.sleep(SLOW_MILLIS);
            }
            if (failsOnce(message, 50)) {
                throw traceless(new IllegalStateException("Meant to fail"));
            }
            if (failsOnce(message, 150)) {
                throw traceless(new IOException("Meant to fail, with an exception that Spring alone would commit on"));
            }
        }

        @Transactional
        @StreamListener(
                stream = PAYMENTS,
                group = "audit",
                concurrency = Workload.CONCURRENCY,
                ordered = true,
                batch = true,
                idempotencyKey = "payload.order")
        public void audit(List<StreamMessage<Payment>> messages, BatchFailures failures) {
            for (StreamMessage<Payment> message : messages) {
                int order = message.payload().order();
                journal.write(new Note(Event.CALLED, order));
                if (failsOnce(message, 100)) {
                    failures.add(message, traceless(new IllegalStateException("Meant to fail")));
                } else {
                    jdbc.update("INSERT INTO audit_ledger (number) VALUES (?)", order);
                }
                if (Workload.failsItsBatch(order, message.attempt())) {
                    throw traceless(new IllegalStateException("Meant to fail the batch"));
                }
            }
        }

        private static boolean failsOnce(StreamMessage<Payment> message, int remainder) {
            return message.attempt() == 1 && message.payload().order() % 200 == remainder;
        }
    }
}
