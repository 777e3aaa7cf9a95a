package io.github.reliablestreams.database;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import io.r2dbc.h2.CloseableConnectionFactory;
import io.r2dbc.h2.H2ConnectionFactory;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;

/** What a {@code @Transactional} listener that returns a {@code Mono} commits. */
class ReactiveTransactionTest {

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());
    private final CloseableConnectionFactory connections =
            H2ConnectionFactory.inMemory(UUID.randomUUID().toString());
    private final DatabaseClient database = DatabaseClient.create(connections);

    @BeforeEach
    void createTable() {
        database.sql("create table ledger (entry varchar(100))").then().block();
    }

    @AfterEach
    void close() {
        Hooks.disableAutomaticContextPropagation();
        connections.close().block();
    }

    @Test
    void aFailedAttemptCommitsNothingAndLeavesNoKey() {
        List.of("checked", "unchecked", "exempt", "checked").forEach(payload -> orders.add("payload", payload));
        try (App app = app(new Single(database)).start()) {
            orders.awaitDrained("billing");

            assertThat(ledger()).containsExactlyInAnyOrder("checked 2", "unchecked 2", "exempt 1", "exempt 2");
            assertThat(app.deliveries("duplicate")).isOne();

            Mono<Long> byTheApplication = app.context().getBean(Single.class).charge("checked", attempt(1));
            assertThatThrownBy(byTheApplication::block).hasCauseInstanceOf(IOException.class);
            assertThat(ledger()).as("as Spring has it").contains("checked 1");
        }
    }

    @Test
    void aTimeoutRollsBack() {
        Single listener = new Single(database);
        try (App app = app(listener)
                .listenerDefault("handler-timeout", "1s")
                .listenerDefault("retry.max-attempts", 1)
                .start()) {
            // On a busy machine an attempt can time out before its insert.
            await("an attempt has inserted its row").until(() -> {
                orders.add("payload", "hangs");
                orders.awaitDrained("billing");
                return listener.hangs.get() > 0;
            });
            await("the transaction has ended")
                    .until(() -> query("select cast(session_id as varchar) from information_schema.sessions"
                                    + " where contains_uncommitted")
                            .isEmpty());

            assertThat(ledger()).isEmpty();
            assertThat(app.deliveries("success")).isZero();
        }
    }

    @Test
    void aBatchThatNamesAFailureCommitsOnlyTheOthers() {
        List.of("a", "refused", "b").forEach(payload -> orders.add("payload", payload));
        try (App app = app(new Batch(database)).start()) {
            orders.awaitDrained("billing");

            assertThat(ledger()).containsExactlyInAnyOrder("a", "b");
            assertThat(orders.deadLetters().length()).isOne();
            assertThat(app.deliveries("retry")).isZero();
        }
    }

    @Test
    void aJdbcTransactionStopsStartUp() {
        App.Builder app = app(new Single(database), new DataSourceTransactionManager(new DriverManagerDataSource()));

        assertThatThrownBy(app::start)
                .hasMessageContainingAll("Single.charge", "DataSourceTransactionManager is not reactive");
    }

    private App.Builder app(Object listener) {
        return app(listener, new R2dbcTransactionManager(connections));
    }

    private App.Builder app(Object listener, TransactionManager manager) {
        return App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .listenerDefault("retry.initial-delay", "20ms")
                .with(Transactions.class, manager, listener);
    }

    private List<String> ledger() {
        return query("select entry from ledger");
    }

    private List<String> query(String sql) {
        return database.sql(sql).mapValue(String.class).all().collectList().block();
    }

    private static StreamMessage<String> attempt(int number) {
        return new StreamMessage<>("", "1-1", "orders", null, null, null, Map.of(), number);
    }

    private static Mono<Long> insert(DatabaseClient database, String entry) {
        return database.sql("insert into ledger values (:entry)")
                .bind("entry", entry)
                .fetch()
                .rowsUpdated()
                .delayElement(Duration.ofMillis(1));
    }

    @EnableTransactionManagement(proxyTargetClass = true)
    static class Transactions {}

    static class Single {

        final AtomicInteger hangs = new AtomicInteger();

        private final DatabaseClient database;

        Single(DatabaseClient database) {
            this.database = database;
        }

        @Transactional(noRollbackFor = FileNotFoundException.class)
        @StreamListener(stream = "${test.stream}", group = "billing", idempotencyKey = "payload")
        Mono<Long> charge(String order, StreamMessage<String> message) {
            return insert(database, order + " " + message.attempt()).flatMap(rows -> switch (message.attempt() == 1
                    ? order
                    : "succeeds") {
                case "checked" -> Mono.error(new IOException());
                case "unchecked" -> Mono.error(new IllegalStateException());
                case "exempt" -> Mono.error(new FileNotFoundException());
                case "hangs" -> Mono.<Long>never().doOnSubscribe(subscription -> hangs.incrementAndGet());
                default -> Mono.just(rows);
            });
        }
    }

    static class Batch {

        private final DatabaseClient database;

        Batch(DatabaseClient database) {
            this.database = database;
        }

        @Transactional
        @StreamListener(stream = "${test.stream}", group = "billing", batch = true)
        Flux<Long> charge(List<String> batch, BatchFailures failures) {
            return Flux.fromIterable(batch)
                    .concatMap(order -> insert(database, order).doOnNext(rows -> {
                        if (order.equals("refused")) {
                            failures.add(order, new NonRetryableException("no"));
                        }
                    }));
        }
    }
}
