package io.github.reliablestreams.database;

import static io.github.reliablestreams.fixture.Conditions.await;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Database;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestDatabase;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.fixture.Topology;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** One test's database with a table {@code ledger}, its stream, and applications that use both. */
final class Site implements AutoCloseable {

    final TestDatabase database;
    final TestStream orders;

    Site(Database kind) {
        this(kind.create(), Deployment.STANDALONE.shared());
    }

    Site(TestDatabase database, Topology redis) {
        this.database = database;
        this.orders = TestStream.on(redis);
        database.jdbc().execute("create table ledger (entry varchar(100))");
    }

    App.Builder app() {
        return appOn(orders.topology().properties());
    }

    App.Builder appOn(Map<String, String> redis) {
        return App.on(redis)
                .listeningTo(orders, "billing")
                .listenerDefault("retry.initial-delay", "20ms")
                .database(database);
    }

    TcpProxy proxyToRedis() {
        return TcpProxy.to(Integer.parseInt(orders.topology().properties().get("spring.data.redis.port")));
    }

    TcpProxy unreachableRedis() {
        TcpProxy proxy = proxyToRedis();
        proxy.refuse();
        return proxy;
    }

    static TransactionTemplate transactions(App app) {
        return new TransactionTemplate(app.context().getBean(PlatformTransactionManager.class));
    }

    static JdbcTemplate jdbc(App app) {
        return app.context().getBean(JdbcTemplate.class);
    }

    /** Sends messages to {@code orders} in one transaction. */
    List<CompletableFuture<String>> commit(App app, Object... messages) {
        return commitTo(orders, app, messages);
    }

    static List<CompletableFuture<String>> commitTo(TestStream stream, App app, Object... messages) {
        return transactions(app)
                .execute(status -> Arrays.stream(messages)
                        .map(message -> app.streams().sendAfterCommit(stream.name(), message))
                        .toList());
    }

    List<String> payloads() {
        return payloadsOf(orders);
    }

    static List<String> payloadsOf(TestStream stream) {
        return stream.entries().stream().map(entry -> entry.get("payload")).toList();
    }

    List<String> ledger() {
        return database.jdbc().queryForList("select entry from ledger", String.class);
    }

    long rowsIn(String table) {
        return database.jdbc().queryForObject("select count(*) from " + table, Long.class);
    }

    long outboxRows() {
        return rowsIn("reliable_streams_outbox");
    }

    boolean has(String table) {
        try {
            return rowsIn(table) >= 0;
        } catch (BadSqlGrammarException missing) {
            return false;
        }
    }

    void awaitEmptyOutbox() {
        await("the outbox is empty").until(() -> outboxRows() == 0);
    }

    @Override
    public void close() {
        database.close();
    }
}
