package io.github.reliablestreams.test;

import io.github.reliablestreams.ListenerDefinition;
import io.github.reliablestreams.internal.container.ListenerContainer;
import io.github.reliablestreams.internal.container.Listeners;
import io.github.reliablestreams.internal.database.inbox.DatabaseInbox;
import io.github.reliablestreams.internal.database.outbox.DatabaseOutbox;
import io.github.reliablestreams.internal.send.Sender;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.Lifecycle;
import org.springframework.test.annotation.DirtiesContext.HierarchyMode;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.TestExecutionListener;

/**
 * Keeps the tests that share a context apart. A test's work is ended when the test ends, while its mocks and its data
 * are still in place. The server and the library's tables are emptied when the next begins, which also removes what the application's start-up
 * sent, so the first test starts from the same state as every other.
 */
final class CleanSlate {

    /** How long an interrupted handler gets to end. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final BeanFactory beans;
    private final RedisServer server;
    private final Handlers handlers;

    /** Tests that run in parallel take turns, as each would empty the other's server. */
    private final ReentrantLock turn = new ReentrantLock(true);

    private final Map<String, Boolean> runningAtFirst = new HashMap<>();
    private Map<String, ListenerDefinition> definedBeforeTest = Map.of();

    CleanSlate(BeanFactory beans, RedisServer server, Handlers handlers) {
        this.beans = beans;
        this.server = server;
        this.handlers = handlers;
    }

    private void begin(TestContext test) {
        turn.lock();
        ifPresent(Listeners.class, this::noteWhichRun);
        ifPresent(Listeners.class, listeners -> definedBeforeTest = listeners.definitions());
        stopListeners(test);
        ifPresent(DatabaseOutbox.class, Lifecycle::stop);
        // Stopping the sender writes its queued messages, and starting it again clears what it knew about the server.
        ifPresent(Sender.class, Sender::stop);
        server.empty();
        handlers.forgetFailures();
        ifPresent(Sender.class, Sender::start);
        // A reference to these classes' own methods could load spring-jdbc, which the application may lack.
        ifPresent(DatabaseInbox.class, inbox -> inbox.clear());
        ifPresent(DatabaseOutbox.class, outbox -> outbox.clear());
        ifPresent(DatabaseOutbox.class, Lifecycle::start);
        ifPresent(Listeners.class, this::chooseThoseThatRanAtFirst);
        ifPresent(ListenerContainer.class, ListenerContainer::start);
    }

    private void end(TestContext test) {
        try {
            if (test.hasApplicationContext()) {
                stopListeners(test);
                ifPresent(Listeners.class, this::restoreDefinitions);
                // Another context may use the same database next, and its rows must not go to this one's Redis.
                ifPresent(DatabaseOutbox.class, Lifecycle::stop);
            }
        } finally {
            turn.unlock();
        }
    }

    private void stopListeners(TestContext test) {
        ifPresent(ListenerContainer.class, ListenerContainer::stop);
        if (!Polling.until(handlers::areIdle, PATIENCE)) {
            String stuck = String.join("\n  ", handlers.describeRunning());
            test.markApplicationContextDirty(HierarchyMode.CURRENT_LEVEL);
            throw new AssertionError("A handler ignored the interrupt that ends a test, so the next test gets a new"
                    + " application context. Let it finish within the test.\n  " + stuck);
        }
    }

    private void noteWhichRun(Listeners listeners) {
        listeners.ids().forEach(id -> runningAtFirst.putIfAbsent(id, listeners.isWanted(id)));
    }

    /** Undoes what the test has registered and unregistered. */
    private void restoreDefinitions(Listeners listeners) {
        listeners.definitions().forEach((id, definition) -> {
            if (!definition.equals(definedBeforeTest.get(id))) {
                listeners.unregister(id);
            }
        });
        Set<String> kept = listeners.definitions().keySet();
        definedBeforeTest.forEach((id, definition) -> {
            if (!kept.contains(id)) {
                listeners.register(definition);
            }
        });
    }

    private void chooseThoseThatRanAtFirst(Listeners listeners) {
        for (String id : listeners.ids()) {
            if (runningAtFirst.getOrDefault(id, false)) {
                listeners.start(id);
            } else {
                listeners.stop(id);
            }
        }
    }

    /** Without a database, or with the starter switched off, a test still gets its empty server. */
    private <T> void ifPresent(Class<T> type, Consumer<T> action) {
        beans.getBeanProvider(type).ifAvailable(action);
    }

    /** It has no order, so Spring calls it after the other listeners before a test, and before them after a test. */
    static final class AroundEachTest implements TestExecutionListener {

        private static final String ATTRIBUTE = CleanSlate.class.getName();

        @Override
        public void beforeTestMethod(TestContext test) {
            if (TestContextAnnotationUtils.hasAnnotation(test.getTestClass(), AutoConfigureTestStreams.class)) {
                CleanSlate slate = test.getApplicationContext().getBean(CleanSlate.class);
                test.setAttribute(ATTRIBUTE, slate);
                slate.begin(test);
            }
        }

        @Override
        public void afterTestMethod(TestContext test) {
            if (test.removeAttribute(ATTRIBUTE) instanceof CleanSlate slate) {
                slate.end(test);
            }
        }
    }
}
