package io.github.reliablestreams.endpoint;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.fixture.Topology;
import io.lettuce.core.Consumer;
import io.lettuce.core.XAddArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.net.URLEncoder;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** An operator at the dashboard, in Chromium. */
class DashboardTest {

    private static final Topology REDIS = Deployment.STANDALONE.shared();
    private static final TestStream ORDERS = TestStream.on(REDIS);
    private static final AtomicBoolean BROKEN = new AtomicBoolean();
    private static final Recorder BILLING = new Recorder(message -> {
        if (BROKEN.get()) {
            throw new IllegalStateException("The provider is down");
        }
    });

    private static App app;
    private static Browser browser;

    private final TestStream stream = Letters.withGroups(TestStream.on(REDIS), "audit");

    @BeforeAll
    static void start() {
        browser = new Browser();
        app = WebApp.open(Stack.MVC, REDIS.properties())
                .listeningTo(ORDERS, "billing")
                .listenerDefault("retry.max-attempts", 1)
                .with(BILLING)
                .start();
    }

    @AfterEach
    void thePageBrokeNoPolicyAndThrewNothing() {
        assertThat(browser.leave()).isEmpty();
    }

    @AfterAll
    static void stop() {
        browser.close();
        app.close();
    }

    @Test
    void aDeadLetterIsReplayedAndSucceeds() {
        BROKEN.set(true);
        app.streams().send(ORDERS.name(), "teapot");
        browser.open(WebApp.endpoint(app) + "/dashboard");
        browser.sees("#attention", ORDERS.name() + ": 1 dead letter");
        browser.click(".errors summary");
        browser.sees(".trace", "IllegalStateException: The provider is down", "DashboardTest");
        BROKEN.set(false);

        browser.click(".letters .replay");
        browser.sees("dialog", "Replay 1 dead letter?");
        browser.click("dialog .primary");

        browser.sees("#toasts", "Replayed 1 dead letter.");
        await("the replay").until(() -> BILLING.handled().contains("teapot"));
        browser.sees("#attention", "Nothing here needs attention");
        assertThat(browser.visible(".dead")).isEmpty();
    }

    @Test
    void aGroupIsPausedAndResumedFromTheKeyboard() {
        browser.open(WebApp.endpoint(app) + "/dashboard");
        browser.sees(".group", "Keeping up");

        browser.find("#find").sendKeys(Keys.TAB);
        press(Keys.ENTER);
        browser.sees("#toasts", "Paused billing");
        app.streams().send(ORDERS.name(), "kettle");
        browser.sees(".group", "Paused", "Resume");
        browser.sees(".chart", "Lag\n1\n", "peak 1");
        assertThat(BILLING.handled()).doesNotContain("kettle");

        press(Keys.SPACE);
        browser.sees("#toasts", "Resumed billing");
        await("the waiting message").until(() -> BILLING.handled().contains("kettle"));
        browser.sees(".chart", "Lag\n0\n");
    }

    @Test
    void deletingAsksWithTheCountAndSparesWhatWasNotCounted() {
        Letters.add(stream, "audit", "handler", "boom", "payload", "a");
        Letters.add(stream, "audit", "handler", "boom", "payload", "b");
        show(stream);

        browser.click(".dead > header .delete");
        browser.sees("dialog", "Delete 2 dead letters?", "cannot be undone");
        press(Keys.ENTER); // Focus starts on Cancel.
        browser.eventually(() -> assertThat(browser.visible("dialog")).isEmpty());
        assertThat(stream.deadLetters().length()).isEqualTo(2);

        press(Keys.ENTER);
        browser.sees("dialog", "Delete 2 dead letters?");
        Letters.add(stream, "audit", "handler", "boom", "payload", "late");
        browser.click("dialog .danger");

        browser.sees("#toasts", "Deleted 2 dead letters.");
        assertThat(stream.deadLetters().entries())
                .extracting(entry -> entry.get("payload"))
                .containsExactly("late");
    }

    @Test
    void markupStaysTextWhereverItComesFromAndFitsAPhone() {
        String markup = "<img/src=x/onerror=alert(1)></pre><script>alert(2)</script>{a}:/../é&amp;" + "w".repeat(60);
        TestStream odd = Letters.withGroups(new TestStream(REDIS, markup + stream.name()), markup);
        Letters.add(odd, markup, "handler", markup, "payload", markup, "_type", markup, markup, "\0\1");
        Dimension wide = browser.driver().manage().window().getSize();
        browser.driver().manage().window().setSize(new Dimension(400, 1600));
        show(odd);

        browser.click(".errors summary");
        browser.click(".letters summary");

        for (String place : new String[] {"h2", ".group h3", ".reason", ".trace", ".fields dt", ".fields pre"}) {
            browser.sees(place, markup);
        }
        browser.sees(".fields", "00 01", "Binary");
        assertThat(browser.run("const page = document.documentElement; return page.scrollWidth - page.clientWidth"))
                .isEqualTo(0L);
        browser.click(".errors > li > .actions .replay");
        browser.sees("dialog", markup);
        assertThat(browser.run("return document.querySelectorAll('main img, dialog img, body script').length"))
                .isEqualTo(0L);
        browser.click("dialog .primary");
        browser.sees("#toasts", "Replayed 1");
        browser.driver().manage().window().setSize(wide);
    }

    @Test
    @SuppressWarnings("unchecked") // Lettuce takes the offsets as generic varargs.
    void aConsumerIsShownWithWhatItHolds() {
        String id = stream.add("payload", "stuck order");
        stream.redis().xreadgroup(Consumer.from("audit", "worker-7"), StreamOffset.lastConsumed(stream.name()));
        show(stream);

        browser.click(".holdings summary");
        browser.sees(".holdings", "worker-7 1 ", "In flight 1 worker-7", id);
        browser.click(".holdings button");

        browser.sees("dialog", id, "stuck order");
    }

    @Test
    void aRefreshKeepsFocusSelectionAndAnOpenTrace() {
        Letters.add(stream, "audit", "handler", "Order 1 timed out", "payload", "a");
        show(stream);
        browser.click(".errors summary");
        WebElement trace = browser.find(".trace");
        browser.find(".letters summary");
        browser.run("arguments[0].focus(); getSelection().selectAllChildren(arguments[0])", trace);

        Letters.add(stream, "audit", "handler", "Order 2 timed out", "payload", "b");
        for (int i = 0; i < 11; i++) {
            Letters.add(stream, "audit", "handler", "Declined", "payload", "c");
        }
        browser.sees(".errors", "Declined", "Show the latest");

        assertThat(browser.driver().switchTo().activeElement()).isEqualTo(trace);
        assertThat(browser.run("return getSelection().toString()")).asString().contains("Order 1 timed out");

        browser.click(".errors summary");
        browser.click(".errors > li:first-child .letters ~ button");
        browser.eventually(() -> assertThat(browser.visible(".errors > li:first-child .letters > li"))
                .hasSize(11));
    }

    @Test
    void anUnknownFigureIsNeitherWrittenNorDrawnAsZero() {
        show(stream);
        browser.find(".group");

        // Redis leaves a lag unknown only for the moments in which a huge backlog is counted.
        Object shown = browser.run("""
                const { groupView } = await import('./dashboard/group.js');
                const view = groupView('orders', 'billing');
                view.update({ oldestUnfinished: 'PT1H2M3.5S', pending: 0, inFlight: 0, retrying: 0, queued: 0,
                  consumers: [{ name: 'other', inFlight: 0, idle: 'PT0S', partitions: [] }] });
                const texts = [...view.node.querySelectorAll('.pill, .chart > dt + dd, .age dd')].map(n => n.textContent);
                return texts + ' [' + view.node.querySelector('.line').getAttribute('d') + ']';
                """);

        assertThat(shown).isEqualTo("Lag unknown,unknown,unknown,1 h 2 min []");
    }

    @Test
    void aGroupsConditionSaysWhyItIsBehind() {
        show(stream);

        Object labels = browser.run("""
                const { conditionOf } = await import('./dashboard/condition.js');
                const consumer = idle => [{ name: 'rs:host-1:0123456789abcdef:15000ms', idle }];
                const behind = { lag: 500, rate: 10, oldestUnfinished: 'PT2M', inFlight: 1, retrying: 1,
                  consumers: consumer('PT1S') };
                const label = (changes, earlierLag = 500, stillFor = 0) =>
                  conditionOf({ ...behind, ...changes }, earlierLag, stillFor).label;
                return {
                  idle: label({ lag: 0, inFlight: 0, oldestUnfinished: 'PT0S', consumers: consumer('PT9H') }),
                  backingOff: label({ lag: 0, inFlight: 0, consumers: [] }),
                  dead: label({ consumers: consumer('PT16S') }),
                  hung: label({ rate: 0 }, 500, 11),
                  trends: [100, 500, 900].map(earlierLag => label({}, earlierLag)).join() };
                """);

        assertThat(labels)
                .isEqualTo(Map.of(
                        "idle",
                        "Keeping up",
                        "backingOff",
                        "Retrying",
                        "dead",
                        "Nobody reading",
                        "hung",
                        "Stalled",
                        "trends",
                        "Falling behind,Behind,Catching up"));
    }

    @Test
    void aStreamThatTheApplicationDoesNotUseIsFoundByName() {
        stream.redis().xadd(stream.name(), new XAddArgs().id("1-0"), "payload", "ancient");
        browser.open(WebApp.endpoint(app) + "/dashboard");
        browser.find(".group");

        browser.find("#find").sendKeys(stream.name());
        browser.click("#look-up");

        browser.sees(".stream", stream.name(), "audit", "Nobody reading");
        assertThat(browser.driver().getCurrentUrl()).endsWith("?stream=" + stream.name());
    }

    /** Opens the page on one stream alone. */
    private static void show(TestStream stream) {
        browser.open(WebApp.endpoint(app) + "/dashboard?stream=" + URLEncoder.encode(stream.name(), UTF_8));
        browser.find(".stream");
        browser.run(
                "const find = document.getElementById('find'); find.value = arguments[0];"
                        + "find.dispatchEvent(new Event('input'))",
                stream.name());
    }

    private static void press(Keys key) {
        browser.driver().switchTo().activeElement().sendKeys(key);
    }
}
