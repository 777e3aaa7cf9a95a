package io.github.reliablestreams.endpoint;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.endpoint.Browser.Screen;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Database;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TestDatabase;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The runbook's jobs, done on the page. */
class DashboardIncidentTest extends OnThePage {

    private static final TestStream FULL = TestStream.on(REDIS);

    @AutoClose
    private final TestDatabase database = Database.H2.create();

    @Override
    App.Builder configure(App.Builder application) {
        return application
                .listenerDefault("retry.max-attempts", 1000)
                .listenerDefault("retry.initial-delay", "200ms")
                .listenerDefault("retry.max-delay", "200ms")
                .listenerDefault("retry.outage-after", "1s")
                .property("reliable-streams.streams." + FULL.name() + ".max-length", 1)
                .property("reliable-streams.streams." + FULL.name() + ".max-backlog", 1)
                .with(new DataSourceTransactionManager(database.jdbc().getDataSource()));
    }

    @Test
    void aFailureIsShownFromTheFirstAndAnOutageUntilItEnds() {
        broken.set(true);
        app.streams().send(orders.name(), "first");
        await("the failure").until(() -> !group(orders, "billing").failures().isEmpty());
        show(orders, Screen.DESKTOP);
        browser.sees(".failures", "IllegalStateException: The provider is down", "Latest failure");
        browser.sees("#attention", "billing: retrying");

        app.streams().sendAll(orders.name(), List.of("a", "b", "c", "d", "e"));
        browser.sees("#attention", "billing: in an outage");
        browser.use(Screen.PHONE);
        browser.sees(".failures", "without a success since", "No attempts are being used up", "resume by themselves");
        browser.click(".open-retries");
        browser.sees(".retries", "Runs when the outage ends", "The provider is down");
        browser.fits();

        // The list empties once the provider is back. Until then its rows come and go, so the click takes one step.
        browser.eventually(() -> browser.run("arguments[0].click()", browser.find(".retries .retry")));
        browser.sees("#toasts", "The message is");

        broken.set(false);
        browser.seesNo(".failures .outage");
        assertThat(billing.handled()).isNotEmpty();
    }

    @Test
    void aGroupIsShownAsLosingWhatAnotherApplicationDrops() {
        try (App sender = App.on(REDIS.properties())
                .streamDefault("retention", "drop-oldest")
                .streamDefault("max-size", "100KB")
                .start()) {
            await("a drop").until(() -> {
                sender.streams().sendAll(stream.name(), Collections.nCopies(100, "x".repeat(2000)));
                return stream.redis().exists(new Seed(stream).helper("dropped:audit")) == 1;
            });
        }
        read("audit", "worker-1");

        show(stream, Screen.DESKTOP);

        browser.sees("#attention", "audit: losing messages");
    }

    @OnEveryScreen
    void everyRetryIsReachedByDueTimeAndCanBeRunNow(Screen screen) {
        List<String> ids = Retries.add(stream, "audit", 27, "HTTP 503");
        show(stream, screen);

        browser.click(".open-holdings");
        browser.sees(".holdings", "The oldest 20 of 27 unfinished messages", "Retrying in 1 h");
        browser.fits();
        browser.click(".open-retries");
        browser.sees(".retries .row:first-child", "order-27", "HTTP 503", "Due at");
        browser.click(".retries .next");
        browser.sees(".retries", "11–20 of 27");
        browser.click(".retries .next");
        browser.sees(".retries", "21–27 of 27, by due time");

        browser.click(".retries .retry");
        browser.sees("#toasts", "now due");
        assertThat(Retries.due(stream, "audit")).containsExactly(ids.get(6));

        browser.click(".retry-all");
        browser.sees("dialog", "Retry 27 messages now?", "waiting for a retry by audit", "uses up an attempt");
        browser.click("dialog .primary");
        browser.sees("#toasts", "27 messages of audit are now due.");
        assertThat(Retries.due(stream, "audit")).hasSize(27);
    }

    @OnEveryScreen
    void aGroupIsMovedAfterACountOfWhatItRepeatsOrSkips(Screen screen) {
        List<String> ids = add(3);
        read("audit", "worker-1");
        stream.redis().xack(stream.name(), "audit", ids.toArray(String[]::new));
        add(2);
        show(stream, screen);

        browser.click(".move");
        setTime("dialog [type=datetime-local]", "2001-01-01T00:00");
        browser.sees("dialog", "Move and repeat 3");
        browser.type("dialog .code", ids.get(1));
        browser.sees("dialog", "2 messages will be delivered again", "Move and repeat 2");
        browser.type("dialog :checked", Keys.ARROW_DOWN);
        browser.sees("dialog", "2 unread messages will be skipped", "Move and skip 2");
        browser.fits();
        add(1);
        browser.click("dialog .danger");

        browser.sees("#toasts", "Moved audit to the end.", "It is running again.");
        assertThat(group(stream, "audit").paused()).isFalse();
        assertThat(group(stream, "audit").lag()).as("what came after the count").isOne();
    }

    @Test
    void aMoveAsksAgainIfItsCountHasChanged() {
        List<String> ids = add(2);
        stream.redis().set("{" + stream.name() + "}:paused:audit", "1");
        show(stream, Screen.DESKTOP);
        browser.click(".move");
        browser.click("dialog [value=end]");
        browser.sees("dialog", "Move and skip 2");

        stream.redis().xgroupSetid(StreamOffset.from(stream.name(), ids.get(0)), "audit");
        browser.click("dialog .danger");
        browser.sees("dialog", "with the new count?", "Move and skip 1");
        browser.press(Keys.ESCAPE);

        browser.sees("#toasts", "audit was not moved. It is still paused.");
        assertThat(group(stream, "audit").lag()).isOne();
    }

    @Test
    void aMoveToAFutureTimeSkipsOnlyWhatWasCountedInEachPartitionAndKeepsANewPause() {
        TestStream split = TestStream.on(REDIS);
        List<Seed> partitions = new Seed(split).partitions(2);
        partitions.forEach(partition -> partition.entries(1, 2).group("audit", "0"));
        show(split, Screen.DESKTOP);
        browser.click(".move");
        setTime("dialog [type=datetime-local]", "2099-01-01T00:00");
        browser.sees("dialog", "Move and skip 4");

        partitions.get(1).stream().add("payload", "late kettle");
        partitions.forEach(partition -> split.redis().set(partition.helper("paused:audit"), "1"));
        browser.click("dialog .danger");

        browser.sees("#toasts", "Moved audit to the end.", "It is still paused.");
        assertThat(group(split, "audit")).extracting("lag", "paused").containsExactly(1L, true);
        search("late kettle");
        browser.sees(".search", "1 match.", "partition 1", "Unread");
    }

    @Test
    void aMoveToTheEndIsNeverCountedAsGoingBack() {
        add(1);
        show(stream, Screen.DESKTOP);
        // The page learns of an end that the group has passed by the time of the count.
        browser.run("""
                const fetchNow = fetch;
                window.fetch = async (address, options) =>
                  address.includes('/entries?') ? Response.json({ items: [{ id: '1-0' }] }) : fetchNow(address, options);
                """);
        new Seed(stream).finish("audit", 1);
        add(2);

        browser.click(".move");
        browser.click("dialog [value=end]");

        browser.sees("dialog", "Move and skip 2");
    }

    @OnEveryScreen
    void onlyAnAbandonedGroupIsRemoved(Screen screen) {
        Letters.withGroups(stream, "mail");
        add(3);
        read("mail", "worker-1");
        show(stream, screen);

        browser.click("[aria-label='Remove mail']");
        browser.sees("dialog", "mail is still in use", "worker-1");
        browser.press(Keys.ESCAPE);
        browser.click(".remove");
        browser.sees("dialog", "Remove audit", "3 unread messages and 0 unfinished messages");
        browser.click("dialog .danger");

        browser.sees("#toasts", "Removed audit");
        assertThat(app.admin().stats(stream.name()).groups())
                .extracting(StreamStats.Group::name)
                .containsExactly("mail");
    }

    @Test
    void theOutboxShowsItsDepthAndOldestRowAndIsSearched() {
        Letters.withGroups(FULL, "audit").add("payload", "fills max-length");
        FULL.add("payload", "fills max-backlog");
        new TransactionTemplate(app.context().getBean(PlatformTransactionManager.class))
                .execute(status -> Stream.of("held teapot", "held kettle")
                        .map(payload -> app.streams().sendAfterCommit(FULL.name(), payload))
                        .toList());
        database.jdbc().update("update reliable_streams_outbox set created_at = created_at - 3600000");

        for (Screen screen : List.of(Screen.DESKTOP_BY_KEYBOARD, Screen.PHONE)) {
            show(stream, screen);
            browser.sees("#attention", "outbox: 2 rows waiting");
            browser.sees(".outbox", "Behind", "Rows waiting\n2", "Oldest row\n1 h");
            search("held teapot");
            browser.sees(".search", "1 match.", "In the outbox, and not yet in Redis");
            browser.click(".open-backlogs");
            browser.sees(".backlogs", FULL.name(), "old, id");
            browser.fits();
        }
        database.jdbc().update("delete from reliable_streams_outbox");
    }

    private StreamStats.Group group(TestStream of, String name) {
        return app.admin().stats(of.name()).group(name).orElseThrow();
    }
}
