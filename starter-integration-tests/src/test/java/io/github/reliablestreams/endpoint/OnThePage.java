package io.github.reliablestreams.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.endpoint.Browser.Screen;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.fixture.Topology;
import io.lettuce.core.Consumer;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.openqa.selenium.Keys;

/** A browser and an application for all tests of a class. The application's group billing listens on {@link #orders}. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnThePage {

    static final Topology REDIS = Deployment.STANDALONE.shared();

    /** The stream that the address names, which comes before the application's own. */
    static final String FIRST = ".stream:first-child ";

    final TestStream orders = TestStream.on(REDIS);
    final AtomicBoolean broken = new AtomicBoolean();
    final Recorder billing = new Recorder(message -> {
        if (broken.get()) {
            throw new IllegalStateException("The provider is down");
        }
    });

    App app;
    Browser browser;

    /** A new stream for each test, with the group audit, which nothing reads. */
    TestStream stream;

    App.Builder configure(App.Builder application) {
        return application;
    }

    @BeforeAll
    void start() {
        browser = new Browser();
        app = configure(WebApp.open(Stack.MVC, REDIS.properties()))
                .listeningTo(orders, "billing")
                .with(billing)
                .start();
    }

    @BeforeEach
    void createStream() {
        stream = Letters.withGroups(TestStream.on(REDIS), "audit");
    }

    @AfterEach
    void thePageFittedBrokeNoPolicyAndThrewNothing() {
        browser.fits();
        browser.use(Screen.DESKTOP);
        assertThat(browser.leave()).isEmpty();
    }

    @AfterAll
    void stop() {
        browser.close();
        app.close();
    }

    List<String> add(int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(i -> stream.add("payload", "order-" + i))
                .toList();
    }

    @SuppressWarnings("unchecked") // Lettuce takes the offsets as generic varargs.
    void read(String group, String consumer) {
        stream.redis().xreadgroup(Consumer.from(group, consumer), StreamOffset.lastConsumed(stream.name()));
    }

    /** The keys that a date field takes depend on the browser's language. */
    void setTime(String selector, String time) {
        browser.run("""
                arguments[0].value = arguments[1];
                for (const type of ['input', 'change']) arguments[0].dispatchEvent(new Event(type, { bubbles: true }));
                """, browser.find(selector), time);
    }

    void search(String text) {
        browser.find("#find").clear();
        browser.type("#find", text, Keys.ENTER);
    }

    void show(TestStream shown) {
        browser.open(WebApp.dashboard(app, shown));
        browser.find(FIRST + ".group");
    }

    void show(TestStream shown, Screen screen) {
        browser.use(screen);
        show(shown);
    }
}
