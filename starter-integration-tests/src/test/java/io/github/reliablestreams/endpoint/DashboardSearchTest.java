package io.github.reliablestreams.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.endpoint.Browser.Screen;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.ScriptOutputType;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Finding and browsing messages on the page. */
class DashboardSearchTest extends OnThePage {

    @Test
    void withAKeyPrefixThePageShowsOnlyThatEnvironmentAndUsesBareNames() {
        TestStream staged = Letters.withGroups(new TestStream(REDIS, "staging:" + stream.name()), "mail");
        staged.add("payload", "kettle");
        stream.add("payload", "another kettle");
        try (App staging = WebApp.open(Stack.MVC, REDIS.properties())
                .property("reliable-streams.key-prefix", "staging:")
                .start()) {
            browser.use(Screen.DESKTOP);
            browser.open(WebApp.dashboard(staging, stream));
            browser.sees(".stream:first-child .group", "mail");

            search("kettle");

            browser.sees(".search", "1 match.");
            assertThat(browser.find("body").getText()).doesNotContain("staging:", "audit", "another");
            assertThat(browser.leave()).isEmpty();
        }
    }

    @OnEveryScreen
    void aMessageIsFoundInEveryWayWithWhatEachGroupMadeOfIt(Screen screen) {
        Letters.withGroups(stream, "billing", "mail", "stock", "tax");
        String id = Retries.add(stream, "billing", 1, "HTTP 503").get(0);
        read("mail", "worker-1");
        read("stock", "worker-2");
        stream.redis().xack(stream.name(), "stock", id);
        new Seed(stream).park("tax", 1, 0);
        show(stream, screen);

        for (String text : List.of(id, "customer-1", "request-1", "ORDER-1")) {
            search(text);
            browser.sees(".search", text, "1 match.", "order-1");
        }
        browser.sees(".fates > :nth-child(1)", "audit", "Unread");
        browser.sees(".fates > :nth-child(2)", "billing", "Retrying", "HTTP 503", "Due at", "1 attempt used");
        browser.sees(".fates > :nth-child(3)", "mail", "Running", "worker-1");
        browser.sees(".fates > :nth-child(4)", "stock", "Finished");
        browser.sees(".fates > :nth-child(5)", "tax", "Behind its key");
        browser.fits();

        browser.click(".fates .retry");
        browser.sees(".fates", "Due now");

        browser.type(".way select", "M");
        browser.sees(".search", "Not found.");

        stream.redis().set("{" + stream.name() + "}:handled:stock::" + stream.name() + "-paid", "1");
        search(stream.name() + "-paid");
        browser.sees(".search", "Handled", "stock on " + stream.name());
    }

    @OnEveryScreen
    void aDeadMessageIsFoundWithItsErrorAndReplayed(Screen screen) {
        Letters.add(stream, "audit", "handler", "The card was declined", "payload", "teapot");
        show(stream, screen);

        search("teapot");
        browser.sees(".fates", "audit", "Dead letter", "The card was declined", "3 attempts used");
        browser.click(".fates .replay");
        browser.click("dialog .primary");

        browser.sees(".search", "This dead letter has been replayed or deleted.");
        browser.click(".search .control");
        browser.sees(".search", "replayed for audit", "Unread");
    }

    @Test
    void eachDeadLetterOfATrimmedMessageKeepsItsOwnRow() {
        Letters.add(stream, "audit", "handler", "The card was declined", "payload", "kettle");
        Letters.add(stream, "mail", "handler", "No such address", "payload", "kettle");
        show(stream, Screen.DESKTOP);

        search("kettle");
        browser.sees(".search", "2 matches.");
        browser.click(".search .row:last-child summary");
        browser.click(".search .row:last-child .delete");
        browser.sees("dialog", "The card was declined");
        browser.click("dialog .danger");

        browser.sees(".search .row:last-child", "This dead letter has been replayed or deleted.");
        assertThat(stream.deadLetters().entries()).singleElement().matches(letter -> letter.containsValue("mail"));
    }

    @OnEveryScreen
    void aLongSearchSaysNotFoundOnlyAtItsEnd(Screen screen) {
        stream.redis()
                .eval(
                        "for i = 1, 120000 do redis.call('XADD', KEYS[1], '*', 'payload', i) end",
                        ScriptOutputType.STATUS,
                        stream.name());
        show(stream, screen);
        // The steps after the first wait for the test, and then the first of them is lost.
        browser.run("""
                const fetchNow = fetch;
                window.laterSteps = () => new Promise(() => {});
                window.fetch = async (address, options) => {
                  if (address.includes('&from=')) await laterSteps();
                  return fetchNow(address, options);
                };
                """);

        search("no such order");
        browser.sees(".matches", "Searching…", "of about 120,0");
        browser.click(".search .control");
        browser.sees(".matches", "Stopped before the end, so the message may still be there.");

        browser.run("laterSteps = () => Promise.reject(new TypeError('offline'))");
        browser.click(".search .control");
        browser.sees(".matches", "Some parts could not be read", stream.name() + ": The application did not answer");

        browser.run("laterSteps = () => {}");
        browser.click(".search .control");
        browser.sees(".matches", "Not found.", "Searched all of", stream.name() + " goes back to");
        stream.redis().unlink(stream.name());
    }

    @OnEveryScreen
    void messagesAreBrowsedFromTheNewest(Screen screen) {
        add(12);
        show(stream, screen);

        browser.click(".open-browse");
        browser.sees(".browse", "1–10 of 12, newest first");
        browser.sees(".browse .row:first-child", "order-12");
        browser.click(".browse .next");
        browser.sees(".browse", "11–12 of 12");
        browser.click(".browse .row:last-child summary");

        browser.sees(".browse .row:last-child", "order-1\n", "audit", "Unread");

        setTime(".browse input", "2001-01-01T00:00");
        browser.sees(".browse", "no messages to show");
        browser.click(".newest");
        browser.sees(".browse", "1–10 of 12");
    }

    @OnEveryScreen
    void delayedMessagesAreListedByDueTimeAndFound(Screen screen) {
        for (int i = 1; i <= 11; i++) {
            String payload = stream.name() + "-reminder-" + (char) ('a' + i);
            app.streams().send(stream.name(), OutgoingMessage.of(payload).delay(Duration.ofHours(12 - i)));
        }
        show(stream, screen);

        browser.click(".open-delayed");
        browser.sees(".delayed .row:first-child", "reminder-l", "Delayed until");
        browser.click(".delayed .next");
        browser.sees(".delayed", "11–11 of 11", "reminder-b");

        search(stream.name() + "-reminder-c");
        browser.sees(".search", "1 match.", "Delayed until");
    }

    @OnEveryScreen
    void aDelayedMessageShowsItsScheduleIdAndIsCancelled(Screen screen) {
        OutgoingMessage reminder = OutgoingMessage.of("reminder").delay(Duration.ofHours(1));
        app.streams().send(stream.name(), reminder.scheduleId("<b>remind-7</b>"));
        app.streams().send(stream.name(), reminder.delay(Duration.ofHours(2)));
        show(stream, screen);

        browser.click(".open-delayed");
        browser.sees(".delayed .row:first-child", "schedule id <b>remind-7</b>");
        browser.click(".delayed .row:first-child .cancel");
        browser.sees("dialog", "reminder", "No group will get it.");
        browser.fits();
        browser.click("dialog .danger");

        browser.sees("#toasts", "The delayed message is cancelled.");
        browser.sees(".delayed", "1–1 of 1");
        assertThat(app.streams().cancel(stream.name(), "<b>remind-7</b>")).isFalse();
    }
}
