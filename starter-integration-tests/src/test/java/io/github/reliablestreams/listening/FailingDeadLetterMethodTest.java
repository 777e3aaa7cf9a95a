package io.github.reliablestreams.listening;

import static io.github.reliablestreams.DeadLetterFilter.ofIds;
import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterListener;
import io.github.reliablestreams.StreamAdmin.Unfinished;
import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Database;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TestDatabase;
import io.github.reliablestreams.fixture.TestStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;

/** A letter whose {@link DeadLetterListener} method fails waits in plain sight, until it succeeds or the letter goes. */
class FailingDeadLetterMethodTest extends ListenerTestBase {

    private static final String LETTERS = "billing-dead-letters";

    private final Seed seed = new Seed(orders).group(GROUP, "0");
    private final TestStream letters = orders.deadLetters();
    private final Support support = new Support();

    record Placed(int orderId) {}

    static class Support {

        final List<Integer> calls = new CopyOnWriteArrayList<>();

        @DeadLetterListener(STREAM)
        void failed(Placed order) {
            calls.add(order.orderId());
            if (order.orderId() < 0) {
                throw new IllegalStateException("No such order");
            }
        }
    }

    @EnableTransactionManagement
    static class Transactions {}

    static class Books {

        private final JdbcTemplate jdbc;
        private final AtomicBoolean broken;

        Books(JdbcTemplate jdbc, AtomicBoolean broken) {
            this.jdbc = jdbc;
            this.broken = broken;
        }

        @Transactional
        @DeadLetterListener(STREAM)
        void failed(Placed order, DeadLetter letter) throws IOException {
            jdbc.update("insert into failed_orders values (?)", order.orderId() + " " + letter.errorReason());
            if (broken.get()) {
                throw new IOException("The mail server is down");
            }
        }
    }

    @Test
    void itCommitsNothingAndWaitsPastItsLastAttemptUntilItWorks() {
        letter(1);
        AtomicBoolean broken = new AtomicBoolean(true);
        try (TestDatabase database = Database.H2.create()) {
            JdbcTemplate jdbc = database.jdbc();
            jdbc.execute("create table failed_orders (note varchar(99))");
            var manager = new DataSourceTransactionManager(jdbc.getDataSource());
            try (App app =
                    app(Transactions.class, manager, new Books(jdbc, broken)).start()) {
                awaitWaiting(app, "2 handler");
                await("the error is shown").until(() -> !group(app).failures().isEmpty());
                assertThat(group(app).failures().get(0).reason()).contains("The mail server is down");
                assertThat(group(app).retrying()).isOne();
                assertThat(app.admin().stats(letters.name()).deadLetters()).isZero();

                broken.set(false);
                app.admin().retryNow(letters.name(), LETTERS, false);
                letters.awaitDrained(LETTERS);
            }
            assertThat(jdbc.queryForList("select note from failed_orders", String.class))
                    .containsExactly("1 Declined");
        }
        assertThat(letters.length()).isOne();
    }

    @Test
    void aLetterThatIsReplayedOrDeletedIsNotLostWhetherItWasPendingOrUnread() {
        String failing = letter(-1);
        String undecodable = seed.deadLetter("*", GROUP, "Declined", "_type", "Placed", "payload", "{broken");
        letter(1);
        try (App app = app(support).start()) {
            awaitWaiting(app, "2 handler", "1 decoding");
            await("the next letter goes on").until(() -> support.calls.contains(1));
            String id = app.listeners().ids().iterator().next();
            app.listeners().stop(id);
            List<String> unread = List.of(letter(2), letter(3), letter(4));
            letter(5);

            app.admin().replay(orders.name(), ofIds(failing, unread.get(0)));
            app.admin().delete(orders.name(), ofIds(undecodable, unread.get(1)));
            letters.redis().xtrim(letters.name(), 1);
            assertThat(group(app).losingUnread()).isFalse();

            app.admin().retryNow(letters.name(), LETTERS, false);
            app.listeners().start(id);
            letters.awaitDrained(LETTERS);
            assertThat(support.calls).containsExactlyInAnyOrder(-1, -1, 1, 5);
            assertThat(app.lost()).isZero();
        }
    }

    @Test
    void aLetterThatHasKilledItsConsumersRunsAgainOnlyWhenAnOperatorAsks() {
        String id = letter(1);
        Seed state = new Seed(letters).group(LETTERS, "0").park(LETTERS, 1, 1);
        letters.redis().hset(state.helper("crashes:" + LETTERS), id, "condemned");
        try (App app = app(support).start()) {
            awaitWaiting(app, "2 crash");
            letters.redis().zadd(state.helper("due:" + LETTERS), 1, id);
            awaitWaiting(app, "3 crash");
            assertThat(support.calls).isEmpty();

            app.admin().retryNow(letters.name(), LETTERS, false);

            letters.awaitDrained(LETTERS);
            assertThat(support.calls).containsExactly(1);
        }
    }

    private String letter(int orderId) {
        return seed.deadLetter("*", GROUP, "Declined", "_type", "Placed", "payload", "{\"orderId\": " + orderId + "}");
    }

    private StreamStats.Group group(App app) {
        return app.admin().stats(letters.name()).group(LETTERS).orElseThrow();
    }

    /** Takes the attempts that each letter has used, and its last error's kind. */
    private void awaitWaiting(App app, String... expected) {
        await("the listener's group")
                .until(() -> app.admin().stats(letters.name()).group(LETTERS).isPresent());
        await("the letters wait")
                .untilAsserted(() -> assertThat(app.admin().unfinished(letters.name(), LETTERS, 9))
                        .filteredOn(letter -> letter.state() == Unfinished.State.RETRYING && letter.lastError() != null)
                        .map(letter ->
                                letter.attempts() + " " + letter.lastError().kind())
                        .containsExactly(expected));
    }
}
