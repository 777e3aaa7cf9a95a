package io.github.reliablestreams.listening;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import java.util.List;

/** Runs listener beans on {@code ${test.stream}}, in the group that the application's name gives them. */
abstract class ListenerTestBase {

    static final String STREAM = "${test.stream}";
    static final String GROUP = "billing";

    final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());

    App.Builder app(Object... beans) {
        return App.on(orders.topology().properties())
                .listeningTo(orders, GROUP)
                .property("spring.application.name", GROUP)
                .listenerDefault("retry.initial-delay", "20ms")
                .listenerDefault("retry.max-attempts", 2)
                .with(beans);
    }

    /** Runs an application until each of its listeners has finished the entries that are in the stream. */
    void drain(App.Builder builder) {
        try (App app = builder.start()) {
            awaitDrained(app);
        }
    }

    void awaitDrained(App app) {
        assertThat(app.listeners().ids()).isNotEmpty();
        app.listeners()
                .ids()
                .forEach(id -> orders.awaitDrained(id.substring(orders.name().length() + 1)));
    }

    List<String> deadLetters(String field) {
        return orders.deadLetters().entries().stream()
                .map(letter -> letter.get(field))
                .toList();
    }
}
