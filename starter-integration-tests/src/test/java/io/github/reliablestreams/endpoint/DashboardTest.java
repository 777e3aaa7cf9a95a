package io.github.reliablestreams.endpoint;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.endpoint.Browser.Screen;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.XAddArgs;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** An operator at the dashboard, in Chromium. */
class DashboardTest extends OnThePage {

    @Override
    App.Builder configure(App.Builder application) {
        return application.listenerDefault("retry.max-attempts", 1);
    }

    @Test
    void aDeadLetterIsReplayedAndSucceeds() {
        broken.set(true);
        app.streams().send(orders.name(), "teapot");
        browser.open(WebApp.endpoint(app) + "/dashboard");
        browser.sees("#attention", orders.name() + ": 1 dead letter");
        browser.click(".errors summary");
        browser.sees(".trace", "IllegalStateException: The provider is down", "OnThePage");
        broken.set(false);

        browser.click(".letters .replay");
        browser.sees("dialog", "Replay 1 dead letter?");
        browser.click("dialog .primary");

        browser.sees("#toasts", "Replayed 1 dead letter.");
        await("the replay").until(() -> billing.handled().contains("teapot"));
        browser.sees("#attention", "Nothing here needs attention");
        assertThat(browser.visible(".dead")).isEmpty();
    }

    @Test
    void aGroupIsPausedAndResumedFromTheKeyboard() {
        browser.open(WebApp.endpoint(app) + "/dashboard");
        browser.sees(".group", "Keeping up");

        browser.use(Screen.DESKTOP_BY_KEYBOARD);
        browser.click(".toggle");
        browser.sees("#toasts", "Paused billing");
        app.streams().send(orders.name(), "kettle");
        browser.sees(".group", "Paused", "Resume");
        browser.sees(".chart", "Lag\n1\n", "peak 1");
        assertThat(billing.handled()).doesNotContain("kettle");

        browser.press(Keys.SPACE);
        browser.sees("#toasts", "Resumed billing");
        await("the waiting message").until(() -> billing.handled().contains("kettle"));
        browser.sees(".chart", "Lag\n0\n");
    }

    @Test
    void deletingAsksWithTheCountAndSparesWhatWasNotCounted() {
        Letters.add(stream, "audit", "handler", "boom", "payload", "a");
        Letters.add(stream, "audit", "handler", "boom", "payload", "b");
        show(stream);

        browser.click(".dead > header .delete");
        browser.sees("dialog", "Delete 2 dead letters?", "cannot be undone");
        browser.press(Keys.ENTER); // Focus starts on Cancel.
        browser.eventually(() -> assertThat(browser.visible("dialog")).isEmpty());
        browser.seesNo(".dead > header .delete[aria-busy=true]");
        assertThat(stream.deadLetters().length()).isEqualTo(2);

        browser.press(Keys.ENTER);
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
        browser.use(Screen.PHONE);
        show(odd);

        browser.click(".errors summary");
        browser.click(".letters summary");

        for (String place : new String[] {"h2", ".group h3", ".reason", ".trace", ".fields dt", ".fields pre"}) {
            browser.sees(place, markup);
        }
        browser.sees(".fields", "00 01", "Binary");
        browser.type("#find", "<script>", Keys.ENTER);
        browser.sees(".search", "“<script>”", "1 match.", markup);
        browser.fits();
        browser.click(".errors > li > .actions .replay");
        browser.sees("dialog", markup);
        assertThat(browser.run("return document.querySelectorAll('main img, dialog img, body script').length"))
                .isEqualTo(0L);
        browser.click("dialog .primary");
        browser.sees("#toasts", "Replayed 1");
    }

    @Test
    void aConsumerIsShownWithWhatItHolds() {
        String id = stream.add("payload", "stuck order");
        read("audit", "worker-7");
        show(stream);

        browser.click(".open-holdings");
        browser.sees(".holdings", "worker-7 1 ", "Running 1 worker-7", id);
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
        Letters.addTogether(11, stream, "audit", "handler", "Declined", "payload", "c");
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
                  recentDeadLetters: 0, consumers: consumer('PT1S') };
                const label = (changes, earlierLag = 500, stillFor = 0) =>
                  conditionOf({ ...behind, ...changes }, earlierLag, stillFor).label;
                return {
                  idle: label({ lag: 0, inFlight: 0, oldestUnfinished: 'PT0S', consumers: consumer('PT9H') }),
                  backingOff: label({ lag: 0, inFlight: 0, consumers: [] }),
                  uncounted: label({ oldestUnfinished: 'PT0S', recentDeadLetters: undefined }),
                  losing: label({ oldestUnfinished: 'PT2S', losingUnread: true, paused: true }),
                  blocked: label({ lag: 0, givenUp: 1 }),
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
                        "uncounted",
                        "Dead letters unknown",
                        "losing",
                        "Losing messages",
                        "blocked",
                        "Dead letters blocked",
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

        browser.find("#find").sendKeys(stream.name(), Keys.ENTER);
        browser.click(".names button");

        browser.sees(".stream", stream.name(), "audit", "Nobody reading");
        assertThat(browser.driver().getCurrentUrl()).endsWith("?stream=" + stream.name());

        browser.click(".stream .close");
        assertThat(browser.text("#streams")).doesNotContain(stream.name());
        assertThat(browser.driver().getCurrentUrl()).endsWith("/dashboard");
    }

    @Test
    void aConditionHoldsWhileItsFiguresWaver() {
        show(stream);

        Object labels = browser.run("""
                const { conditionOf, steadier } = await import('./dashboard/condition.js');
                const retrying = { lag: 0, rate: 25, oldestUnfinished: 'PT2M', inFlight: 0, retrying: 27,
                  recentDeadLetters: 0, failures: [{}], consumers: [{ name: 'other', idle: 'PT0S' }] };
                const healed = { retrying: 0, oldestUnfinished: 'PT0S' };
                const steady = steadier();
                return [{}, { lag: 9 }, { inFlight: 3 }, { lag: 2, rate: 0 }, healed, {}, { recentDeadLetters: 1 },
                  {}, healed, healed, healed, healed, healed]
                  .map((changes, i) => steady(conditionOf({ ...retrying, ...changes }, 4, 0), 2000 * i).label)
                  .filter((label, i, all) => label !== all[i - 1]).join();
                """);

        assertThat(labels).isEqualTo("Retrying,Dead-lettering,Retrying,Keeping up");
    }

    @OnEveryScreen
    void nothingIsGreenWhileAGroupGivesMessagesUpWhateverIsTyped(Screen screen) {
        Letters.add(stream, "audit", "handler", "boom", "payload", "a");
        show(stream, screen);
        browser.sees(FIRST + ".group > header", "Dead-lettering", "It gave up 1 message in the last minute");

        browser.type("#find", "no such thing", Keys.ENTER);
        browser.sees(".search", "Not found.");

        browser.sees("#attention", "audit: dead-lettering", "1 dead letter");
        assertThat(browser.visible(":is(.top, #attention) [data-tone=good], " + FIRST + "[data-tone=good]"))
                .isEmpty();
    }

    @OnEveryScreen
    void aBulkActionListsTheErrorsThatItCovers(Screen screen) {
        Letters.add(stream, "audit", "handler", "HTTP 400", "payload", "bad");
        for (int order = 10001; order <= 10005; order++) {
            Letters.add(stream, "audit", "handler", "HTTP 503 for order " + order, "payload", "good");
        }
        show(stream, screen);

        browser.click(".dead > header .replay");
        browser.sees("dialog", "Replay 6 dead letters?", "5\nHTTP 503 for order …\naudit", "1\nHTTP 400\naudit");
        browser.fits();
        browser.press(Keys.ESCAPE);
        browser.click(".errors > :last-child > .actions .delete");
        browser.sees("dialog", "Delete 1 dead letter?", "HTTP 400");
        assertThat(browser.text("dialog")).doesNotContain("HTTP 503");
        browser.click("dialog .danger");

        browser.sees("#toasts", "Deleted 1 dead letter.");
        assertThat(stream.deadLetters().entries()).hasSize(5).allMatch(entry -> entry.containsValue("good"));
    }

    @OnEveryScreen
    void aSearchInventsNoStream(Screen screen) {
        String hash = stream.name() + "-hash";
        stream.redis().hset(hash, "a", "b");
        show(stream, screen);

        for (String text : List.of("A-1001", "1798726112803-0", hash)) {
            browser.type("#find", text, Keys.ENTER);
            browser.sees(".search", text, "Not found.", "Searched all of " + stream.name());
            assertThat(browser.visible(".names button, #outage")).isEmpty();
            browser.press(Keys.ESCAPE);
            browser.seesNo(".search");
        }
        browser.type("#find", "audit", Keys.ENTER);
        browser.click(".names button");

        browser.sees(".group:focus", "audit");
        assertThat(browser.visible(".stream")).hasSize(2);
    }

    @OnEveryScreen
    void aDeadLetterIsToldApartAndLeavesTheListWhenItGoesElsewhere(Screen screen) {
        List<String> ids = Stream.of("cup", "kettle", "teapot")
                .map(item -> Letters.add(stream, "audit", "handler", "Declined", "payload", item, "_key", item + "-7"))
                .toList();
        show(stream, screen);
        browser.click(".errors summary");
        browser.sees(".letters > :first-child", "teapot", "key teapot-7", "Declined", "by audit");

        browser.click(".letters .delete");
        browser.sees("dialog", "Delete 1 dead letter?", "teapot", "key teapot-7", "Declined", "by audit");
        browser.fits();
        stream.redis().xdel(stream.deadLetters().name(), ids.get(1), ids.get(2));
        browser.eventually(() -> assertThat(browser.visible(".letters > li")).hasSize(1));
        browser.click("dialog .danger");

        browser.sees("#toasts", "nothing left to delete: it was replayed or deleted elsewhere");
        browser.sees(".letters", "cup");
    }

    @ParameterizedTest
    @EnumSource(names = {"DESKTOP", "DESKTOP_BY_KEYBOARD", "PHONE"})
    void errorsAreSortedAgainAndTheFocusStays(Screen screen) {
        Letters.add(stream, "audit", "handler", "Rare", "payload", "a");
        List<String> passing = Stream.generate(() -> Letters.add(stream, "audit", "handler", "Passing", "payload", "b"))
                .limit(3)
                .toList();
        Letters.add(stream, "audit", "handler", "Rare", "payload", "a");
        show(stream, screen);
        browser.sees(".errors > :first-child", "Passing");
        browser.click(".errors .delete");
        browser.click("dialog [autofocus]");
        browser.pointAt("h1");
        // A list holds still while someone moves through it by keyboard.
        boolean byKeyboard = screen == Screen.DESKTOP_BY_KEYBOARD;
        if (byKeyboard) {
            browser.type("#find", Keys.END);
        }

        stream.redis().xdel(stream.deadLetters().name(), passing.get(0), passing.get(1));

        browser.sees(".errors > :first-child", "Rare");
        browser.sees(byKeyboard ? ".errors > :last-child" : ".errors > :has(:focus)", "Passing");
    }

    @OnEveryScreen
    void aNoteHidesNoButtonAndGoesWithTheNextChange(Screen screen) {
        Letters.add(stream, "gone", "handler", "boom", "payload", "a");
        show(stream, screen);

        browser.click(".errors .replay");
        browser.sees("#toasts", "There is nothing to replay.");
        assertThat(browser.run("""
                scrollTo(0, document.body.scrollHeight);
                const box = selector => document.querySelector(selector).getBoundingClientRect();
                return box('main').bottom <= box('#toasts').top + 1;
                """)).isEqualTo(true);

        browser.click(".errors .delete");
        browser.find("dialog");
        browser.seesNo(".toast");
    }
}
