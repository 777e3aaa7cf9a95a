package io.github.reliablestreams.publishing;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.RetryAfterException;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Database;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestDatabase;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import io.micrometer.context.ContextRegistry;
import io.micrometer.core.instrument.Gauge;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.dao.DataAccessException;
import org.springframework.test.util.ReflectionTestUtils;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;

/** Runs the code of docs/recipes.md. */
@ExtendWith(OutputCaptureExtension.class)
class RecipesTest {

    private static Page page;

    @AutoClose
    private static Recipe recipes;

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    private final TestStream orders = new TestStream(redis, "orders");
    private final App.Builder app = App.on(redis.properties());

    @BeforeAll
    static void compile(@TempDir Path folder) throws IOException {
        page = Page.at("docs/recipes.md");
        recipes = Recipe.compile(
                folder,
                Stream.of("class Checkout", "class Carts", "class Tenants", "class ReactiveTenants", "class Archive")
                        .map(name -> page.block("java", name))
                        .toArray(String[]::new));
    }

    @Test
    void anOrderReachesTheLedgerOnceAndOnlyIfItIsSaved() {
        try (TestDatabase database = databaseWith("table ledger");
                App shop = recipes.start(app.database(database), "Checkout", "Billing")) {
            recipes.call(shop, "Checkout", "place", "A-1", 2490);
            assertThatThrownBy(() -> recipes.call(shop, "Checkout", "place", "A-1", 1))
                    .isInstanceOf(DataAccessException.class);
            await("it is charged").until(() -> shop.deliveries("success") == 1);
            orders.awaitDrained("billing");

            // This is what a crash between the commit and the acknowledgement leaves: a key in the database alone.
            redis.redis().flushall();
            orders.add("payload", "{\"orderId\":\"A-1\",\"cents\":2490}", "_type", "OrderPlaced");

            await("the repeat is skipped").until(() -> shop.deliveries("duplicate") == 1);
            assertThat(database.jdbc().queryForList("select * from ledger"))
                    .containsExactly(Map.of("order_id", "A-1", "cents", 2490));
        }
    }

    @Test
    void aCartGetsOneReminderUnlessItIsCheckedOut(CapturedOutput output) {
        try (App shop = recipes.start(app, "Carts")) {
            Stream.of("left", "left", "bought").forEach(cart -> recipes.call(shop, "Carts", "changed", cart));
            assertThat(shop.admin().stats("reminders").delayed()).isEqualTo(2);
            recipes.call(shop, "Carts", "checkedOut", "bought");

            Object carts = shop.context().getBean(recipes.type("Carts"));
            ReflectionTestUtils.setField(carts, "remindAfter", Duration.ofMillis(50));
            recipes.call(shop, "Carts", "changed", "left");

            await("the reminder comes").until(() -> shop.deliveries("success") == 1);
            assertThat(shop.admin().stats("reminders").delayed()).isZero();
            assertThat(output.getOut()).containsOnlyOnce("Still in your cart").contains("Still in your cart: left");
        }
    }

    @Test
    @SuppressWarnings("unused") // The starter calls the anonymous listeners.
    void theTenantFollowsAMessageAndThoseThatItCauses() {
        @SuppressWarnings("unchecked")
        ThreadLocal<String> tenant =
                (ThreadLocal<String>) ReflectionTestUtils.getField(recipes.type("Tenants"), "CURRENT");
        Queue<String> seen = new ConcurrentLinkedQueue<>();
        Object listeners = new Object() {
            @Autowired
            StreamTemplate streams;

            @StreamListener(stream = "orders", group = "billing")
            void bill(String order) {
                streams.send("charges", order);
            }

            @StreamListener(stream = "charges", group = "invoicing")
            Mono<String> invoice(String order) {
                return Mono.delay(Duration.ofMillis(1))
                        .then(Mono.fromFuture(() -> streams.sendAsync("invoices", order)));
            }

            @StreamListener(stream = "invoices", group = "mail")
            void mail(String order) {
                seen.add(order + " of " + tenant.get());
            }
        };

        try (App shop = recipes.start(app.with(listeners), "Tenants", "ReactiveTenants")) {
            tenant.set("acme");
            shop.streams().send("orders", "first");
            tenant.remove();
            shop.streams().send("orders", "second");

            await("both are mailed").until(() -> seen.size() == 2);
            assertThat(seen).containsExactly("first of acme", "second of null");
        } finally {
            ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
            Hooks.disableAutomaticContextPropagation();
        }
    }

    @Test
    void nothingIsTrimmedBeforeItIsArchived() {
        app.property("reliable-streams.streams.orders.max-length", 100)
                .listeningTo(orders, "billing")
                .with(new Recorder());
        try (TestDatabase database = databaseWith("table archive");
                App shop = recipes.start(app.database(database), "Archive", "Tenants")) {
            send(shop, 0, 1000);
            orders.awaitDrained("archive");
            shop.listeners().stop("orders-archive");
            send(shop, 1000, 2000);
            orders.awaitDrained("billing");
            await("what is archived is trimmed").until(() -> orders.length() < 1200);
            assertThat(orders.length()).isGreaterThanOrEqualTo(1000);

            // Some rows are there already, as after a crash before the acknowledgement.
            String stored = orders.redis()
                    .xrevrange("orders", Range.unbounded(), Limit.from(1))
                    .get(0)
                    .getId();
            database.jdbc().update("insert into archive values ('orders', ?, 'Type1', 'order 1999')", stored);
            shop.listeners().start("orders-archive");
            orders.awaitDrained("archive");

            assertThat(shop.deliveries("retry")).isZero();
            assertThat(database.jdbc().queryForList("select payload from archive", String.class))
                    .hasSize(2000)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void theScalersQueryCountsUnreadMessagesAndWaitingRetries() {
        Matcher query = Pattern.compile("query: max\\((\\w+)\\{stream=\"(\\w+)\",group=\"(\\w+)\"} >= 0\\)")
                .matcher(page.block("yaml", "ScaledObject"));
        assertThat(query.find()).isTrue();
        Recorder failing = new Recorder(message -> {
            throw new RetryAfterException(Duration.ofHours(1));
        });

        try (App shop = app.listeningTo(orders, "billing").with(failing).start()) {
            shop.streams().sendAll("orders", List.of("a", "b", "c"));
            await("three wait for a retry").until(() -> shop.deliveries("retry") == 3);
            shop.listeners().stop("orders-billing");
            shop.streams().sendAll("orders", List.of("d", "e"));

            Gauge backlog = shop.meters()
                    .get(query.group(1).replace('_', '.'))
                    .tags("stream", query.group(2), "group", query.group(3))
                    .gauge();
            await("all five are counted").until(() -> backlog.value() == 5);
        }
    }

    private static void send(App shop, int from, int to) {
        List<OutgoingMessage> messages = IntStream.range(from, to)
                .mapToObj(number -> OutgoingMessage.of("order " + number).type("Type" + number % 3))
                .toList();
        shop.streams().sendAll("orders", messages);
    }

    private static TestDatabase databaseWith(String table) {
        TestDatabase database = Database.POSTGRESQL.create();
        database.jdbc().execute(page.block("sql", table));
        return database;
    }
}
