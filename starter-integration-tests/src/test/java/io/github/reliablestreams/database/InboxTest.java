package io.github.reliablestreams.database;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Database;
import io.github.reliablestreams.fixture.OnEveryDatabase;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** A transactional listener with an idempotency key takes effect once, on each database. */
@OnEveryDatabase
class InboxTest {

    @AutoClose
    private final Site site;

    private final TestStream orders;

    InboxTest(Database database) {
        site = new Site(database);
        orders = site.orders;
    }

    @ParameterizedTest
    @ValueSource(classes = {Single.class, Ordered.class, OwnTransaction.class, Batch.class})
    void aRepeatIsADuplicateEvenIfRedisNeverHeardOfTheFirstRun(Class<?> listener) {
        try (App app = site.app().with(listener).start()) {
            send(app, "a", "b");
            forgetKeysInRedis();
            send(app, "b", "c", "a");

            assertThat(site.ledger()).containsExactlyInAnyOrder("a", "b", "c");
            assertThat(app.deliveries("duplicate")).isEqualTo(2);
            site.awaitEmptyOutbox();
            assertThat(Site.payloadsOf(published())).containsExactlyInAnyOrder("a", "b", "c");
        }
    }

    @Test
    void anOperatorFindsAndForgetsAKeyInTheInboxToo() {
        try (App app = site.app().with(Single.class).start()) {
            send(app, "a", "b");
            assertThat(app.admin().forgetHandled(orders.name(), "billing", null, "a"))
                    .isTrue();
            assertThat(app.admin().hasHandled(orders.name(), "billing", null, "a"))
                    .isFalse();
            forgetKeysInRedis();
            assertThat(app.admin().hasHandled(orders.name(), "billing", null, "b"))
                    .isTrue();
            assertThat(app.admin().forgetHandled(orders.name(), "billing", null, "b"))
                    .isTrue();

            assertThat(site.rowsIn("reliable_streams_inbox")).isZero();
        }
    }

    @Test
    void aFailedAttemptCommitsNothingUnlessTheMethodSaysSoAndThenLeavesNoKey() {
        try (App app = site.app()
                .listenerDefault("retry.max-attempts", 3)
                .with(Single.class)
                .start()) {
            send(app, "checked", "error", "exempt");

            assertThat(orders.deadLetters().length()).isEqualTo(3);
            assertThat(site.ledger()).containsExactly("exempt", "exempt", "exempt");
            assertThat(site.rowsIn("reliable_streams_inbox")).isZero();
            site.awaitEmptyOutbox();
            assertThat(Site.payloadsOf(published())).containsOnly("exempt");
        }
    }

    @Test
    void aMessageThatABatchNamesAsFailedLeavesNoKeyAndNoWork() {
        orders.add("payload", "a");
        orders.add("payload", "fails once");
        orders.add("payload", "b");
        try (App app = site.app().with(Batch.class).start()) {
            orders.awaitDrained("billing");

            assertThat(site.ledger()).containsExactlyInAnyOrder("a", "fails once", "b");
            assertThat(app.deliveries("retry")).isOne();
            assertThat(app.deliveries("duplicate")).isZero();
            site.awaitEmptyOutbox();
            assertThat(Site.payloadsOf(published())).containsExactlyInAnyOrder("a", "fails once", "b");
        }
    }

    /** After a failed statement, PostgreSQL refuses the later ones, and its commit is a rollback in silence. */
    @ParameterizedTest
    @ValueSource(classes = {Batch.class, BatchWithoutKeys.class})
    void aStatementThatFailsInABatchLosesNoOtherMessage(Class<?> listener) {
        orders.add("payload", "a");
        orders.add("payload", "b");
        orders.add("payload", "too long".repeat(20));
        try (App app = site.app()
                .listenerDefault("retry.max-attempts", 1)
                .with(listener)
                .start()) {
            orders.awaitDrained("billing");

            assertThat(site.ledger()).containsExactlyInAnyOrder("a", "b");
            assertThat(app.deliveries("retry")).isZero();
            assertThat(orders.deadLetters().entries())
                    .singleElement()
                    .asString()
                    .contains("into ledger");
        }
    }

    @Test
    void aBatchCommitsWhatNoRollbackForExemptsButNotItsKey() {
        orders.add("payload", "a");
        orders.add("payload", "exempt");
        try (App app = site.app()
                .listenerDefault("retry.max-attempts", 2)
                .with(Batch.class)
                .start()) {
            orders.awaitDrained("billing");

            assertThat(site.ledger()).containsExactlyInAnyOrder("a", "exempt", "exempt");
            assertThat(site.rowsIn("reliable_streams_inbox")).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRepeatWaitsForAFirstRunThatIsFrozenAndRunsOnlyIfThatRollsBack(boolean commits) {
        Breakpoint firstRun = Breakpoint.after("into ledger");
        try (RedisNode otherRedis = RedisNode.start();
                App frozen = site.appOn(otherRedis.properties())
                        .listenerDefault("retry.max-attempts", 1)
                        .with(Single.class, firstRun)
                        .start();
                App app = site.app()
                        .listenerDefault("retry.max-attempts", 1)
                        .with(Single.class)
                        .start()) {
            // On a Redis of its own, the first run holds no reservation that the repeat could see.
            frozen.streams().send(orders.name(), "a");
            firstRun.awaitReached();
            app.streams().send(orders.name(), "a");
            try {
                await("the repeat is put off").until(() -> app.deliveries("waiting") > 0);
            } finally {
                if (commits) {
                    firstRun.thaw();
                } else {
                    firstRun.fail();
                }
            }

            orders.awaitDrained("billing");
            assertThat(site.ledger()).containsExactly("a");
            assertThat(app.deliveries(commits ? "duplicate" : "success")).isOne();
        }
    }

    @Test
    void anExpiredKeyNoLongerCountsAndIsPurged() {
        String[] many = IntStream.range(0, 1200).mapToObj(String::valueOf).toArray(String[]::new);
        try (App app = site.app()
                .listenerDefault("max-batch-size", 1000)
                .with(Batch.class)
                .start()) {
            send(app, many);
            site.database.jdbc().update("update reliable_streams_inbox set expires_at = expires_at - 86400001");
            forgetKeysInRedis();

            send(app, "7");
            assertThat(site.ledger()).hasSize(1201);
        }
        try (App restarted = site.app().with(Batch.class).start()) {
            await("only the new key is left").until(() -> site.rowsIn("reliable_streams_inbox") == 1);
        }
    }

    @Test
    void aKeyThatOnlyRedisHoldsStillCounts() {
        try (App without = site.app()
                .property("reliable-streams.database.inbox", false)
                .with(Single.class)
                .start()) {
            send(without, "a");
            assertThat(site.has("reliable_streams_inbox")).isFalse();
        }
        try (App app = site.app().with(Single.class).start()) {
            send(app, "a");

            assertThat(site.ledger()).containsExactly("a");
        }
    }

    private void send(App app, String... payloads) {
        app.streams().sendAll(orders.name(), List.of(payloads));
        orders.awaitDrained("billing");
    }

    /** Leaves Redis as a crash between the commit and the acknowledgement does. */
    private void forgetKeysInRedis() {
        orders.redis()
                .del(orders.redis().keys("{" + orders.name() + "}:handled:*").toArray(String[]::new));
    }

    private TestStream published() {
        return new TestStream(orders.topology(), orders.name() + "-charged");
    }

    abstract static class Billing {

        @Autowired
        JdbcTemplate jdbc;

        @Autowired
        StreamTemplate streams;

        @Value("${test.stream}-charged")
        String charged;

        void book(String order) {
            jdbc.update("insert into ledger values (?)", order);
            assertThat(streams.sendAfterCommit(charged, order)).isNotDone();
        }
    }

    static class Single extends Billing {

        @Transactional(noRollbackFor = TimeoutException.class)
        @StreamListener(stream = "${test.stream}", group = "billing", idempotencyKey = "payload")
        void charge(String order) throws Exception {
            book(order);
            switch (order) {
                case "checked" -> throw new IOException("The provider is down");
                case "error" -> throw new AssertionError("A bug");
                case "exempt" -> throw new TimeoutException("The provider is slow");
                default -> {}
            }
        }
    }

    @Transactional
    static class Ordered extends Billing {

        @StreamListener(stream = "${test.stream}", group = "billing", idempotencyKey = "payload", ordered = true)
        void charge(String order) {
            book(order);
        }
    }

    static class OwnTransaction extends Billing {

        @jakarta.transaction.Transactional(jakarta.transaction.Transactional.TxType.REQUIRES_NEW)
        @StreamListener(stream = "${test.stream}", group = "billing", idempotencyKey = "payload")
        void charge(String order) {
            book(order);
        }
    }

    abstract static class BatchBilling extends Billing {

        void bookEach(List<StreamMessage<String>> orders, BatchFailures failures) {
            for (StreamMessage<String> order : orders) {
                try {
                    book(order.payload());
                    if (order.payload().equals("fails once") && order.attempt() == 1) {
                        throw new IOException("The provider is down");
                    }
                    if (order.payload().equals("exempt")) {
                        throw new TimeoutException("The provider is slow");
                    }
                } catch (IOException | TimeoutException | DataAccessException failure) {
                    failures.add(order, failure);
                }
            }
        }
    }

    static class Batch extends BatchBilling {

        @Transactional(noRollbackFor = TimeoutException.class)
        @StreamListener(stream = "${test.stream}", group = "billing", idempotencyKey = "payload", batch = true)
        void charge(List<StreamMessage<String>> orders, BatchFailures failures) {
            bookEach(orders, failures);
        }
    }

    static class BatchWithoutKeys extends BatchBilling {

        @Transactional
        @StreamListener(stream = "${test.stream}", group = "billing", batch = true)
        void charge(List<StreamMessage<String>> orders, BatchFailures failures) {
            bookEach(orders, failures);
        }
    }
}
