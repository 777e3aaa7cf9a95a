package io.github.reliablestreams.database;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Database;
import io.github.reliablestreams.fixture.RedisNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** None of this depends on the kind of database, so it runs on PostgreSQL alone. */
class ScheduleIdOutboxTest {

    @AutoClose
    private final Site site = new Site(Database.POSTGRESQL);

    private final String orders = site.orders.name();

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void cancellationsKeepTheirOrderAmongMessagesAndFollowTheirTransaction(int partitions) {
        try (App app = site.app().streamDefault("partitions", partitions).start()) {
            Site.transactions(app).executeWithoutResult(status -> {
                send(app, later("cancelled", "a").key("1").deliverAt(Instant.EPOCH));
                cancel(app, "a");
                cancel(app, "b");
                send(app, later("replaced", "b").key("2"));
                send(app, later("kept", "b").key("3"));
                send(app, later("cancelled later", "c"));
            });
            CompletableFuture<Void> rolledBack = Site.transactions(app).execute(status -> {
                status.setRollbackOnly();
                return app.streams().cancelAfterCommit(orders, "b");
            });
            Site.transactions(app)
                    .execute(status -> app.streams().cancelAfterCommit(orders, "c"))
                    .join();
            site.awaitEmptyOutbox();

            assertThat(rolledBack).isCompletedExceptionally();
            assertThat(waiting(app)).containsExactly("kept");
            assertThat(app.admin().stats(orders).length()).isZero();
        }
    }

    @Test
    void rowsThatARelayHasCarriedOutAreNotCarriedOutAgain() {
        Breakpoint beforeTheDelete = Breakpoint.before("delete ");
        try (App app = site.app().with(beforeTheDelete).start()) {
            Site.transactions(app).executeWithoutResult(status -> {
                cancel(app, "a");
                send(app, later("cancelled meanwhile", "b"));
            });
            beforeTheDelete.awaitReached();
            app.streams().send(orders, later("sent meanwhile", "a"));
            assertThat(app.streams().cancel(orders, "b")).isTrue();

            beforeTheDelete.fail();
            site.awaitEmptyOutbox();
            assertThat(waiting(app)).containsExactly("sent meanwhile");
        }
    }

    @Test
    void aCancellationWaitsForItsMessageThatAFullStreamHasRefused() {
        try (App app = site.app().streamDefault("max-backlog", 1).start()) {
            Site.transactions(app).executeWithoutResult(status -> {
                send(app, later("fills the stream", "a"));
                send(app, later("refused at first", "b"));
                cancel(app, "b");
                cancel(app, "a");
            });

            site.awaitEmptyOutbox();
            assertThat(waiting(app)).isEmpty();
        }
    }

    @Test
    void aCancellationReachesAFullServer() {
        try (RedisNode redis = RedisNode.start();
                App app = site.appOn(redis.properties()).start()) {
            app.streams().send(orders, later("cancelled", "a"));
            redis.redis().configSet("maxmemory", "1");

            Site.transactions(app).executeWithoutResult(status -> cancel(app, "a"));

            site.awaitEmptyOutbox();
            assertThat(waiting(app)).isEmpty();
        }
    }

    @Test
    void aMessageThatFollowsACancellationInOneBatchGetsATicketOfItsOwn() {
        try (App app = site.app().start()) {
            List<CompletableFuture<String>> tickets = new ArrayList<>();
            Site.transactions(app).executeWithoutResult(status -> {
                for (int i = 0; i < 20; i++) {
                    tickets.add(app.streams().sendAfterCommit(orders, later("cancelled", "a")));
                    cancel(app, "a");
                }
            });

            assertThat(tickets).map(CompletableFuture::join).doesNotHaveDuplicates();
            assertThat(site.orders.redis().keys("{" + orders + "}:delayed*")).isEmpty();
        }
    }

    private void send(App app, OutgoingMessage message) {
        var unused = app.streams().sendAfterCommit(orders, message);
    }

    private void cancel(App app, String scheduleId) {
        var unused = app.streams().cancelAfterCommit(orders, scheduleId);
    }

    private List<String> waiting(App app) {
        return app.admin().delayed(orders, null, 10).items().stream()
                .map(found -> found.message().payload())
                .toList();
    }

    private static OutgoingMessage later(String payload, String scheduleId) {
        return OutgoingMessage.of(payload).delay(Duration.ofHours(1)).scheduleId(scheduleId);
    }
}
