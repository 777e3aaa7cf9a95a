package io.github.reliablestreams.internal.container;

import io.github.reliablestreams.ListenerDefinition;
import io.github.reliablestreams.StreamListenerRegistry;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.listener.Engine;
import io.github.reliablestreams.internal.listener.Listener;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.PartitionRecord;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The listeners of the {@link ListenerContainer} that the engine runs, and which of them are started. Several may share
 * an id, and then start and stop together: one handler's on several streams, or hand-written consumers of one group.
 */
public final class Listeners implements StreamListenerRegistry {

    /** How long a start waits for the groups to exist. Listeners go on trying after that. */
    private static final Duration JOIN_TIMEOUT = Duration.ofSeconds(5);

    private static final long LEAST_BYTES_EACH = 4 << 20;

    private final Engine engine;
    private final Function<ListenerDefinition, List<Subscription>> subscriptionsOf;
    private final RunningListeners runs = new RunningListeners();

    /** Health reads this without the lock, which is held while a start asks Redis. */
    private final List<Registration> registrations = new CopyOnWriteArrayList<>();

    private volatile boolean running;
    private volatile Runnable onChange = () -> {};

    /** Takes the function that checks a definition, and describes its listener on each of its streams. */
    public Listeners(Engine engine, Function<ListenerDefinition, List<Subscription>> subscriptionsOf) {
        this.engine = engine;
        this.subscriptionsOf = subscriptionsOf;
    }

    /** Sets the task to run when a listener has been added or removed. It must not block. */
    public void onChange(Runnable task) {
        onChange = task;
    }

    /** Adds the annotated methods' listeners, which start with the application context. */
    public synchronized void registerAnnotated(List<Subscription> subscriptions) {
        Clashes.refuse(subscriptionsWhere(each -> each.definition() != null), subscriptions);
        // Decoded payloads take a multiple of their bytes, so together these listeners hold an eighth of the heap.
        long share = Runtime.getRuntime().maxMemory() / 8 / Math.max(subscriptions.size(), 1);
        // A bean may have started the container already, and the context doesn't start one that says it is running.
        running = false;
        add(subscriptions, Math.max(share, LEAST_BYTES_EACH), null);
    }

    @Override
    public String register(ListenerDefinition definition) {
        Assert.notNull(definition, "The definition must not be null");
        List<Subscription> defined = subscriptionsOf.apply(definition);
        // Checking the partitions may write their number to Redis, which a refused definition must not.
        Clashes.refuse(defined, subscriptions());
        checkPartitionsIfRunning(defined);
        List<Registration> added;
        synchronized (this) {
            Clashes.refuse(defined, subscriptions());
            added = add(defined, LEAST_BYTES_EACH, definition);
        }
        startInTurn(added);
        return defined.get(0).id();
    }

    /** Adds a hand-written listener, and starts it if the container is running. */
    Registration register(Subscription subscription) {
        checkPartitionsIfRunning(List.of(subscription));
        List<Registration> added = add(List.of(subscription), LEAST_BYTES_EACH, null);
        startInTurn(added);
        return added.get(0);
    }

    @Override
    public boolean unregister(String id) {
        Ending ending;
        synchronized (this) {
            List<Registration> named = select(each -> each.id().equals(id));
            if (named.isEmpty()) {
                return false;
            }
            List<Registration> defined =
                    named.stream().filter(each -> each.definition() != null).toList();
            Assert.notEmpty(
                    defined,
                    () -> "The listener " + Text.quote(id) + " doesn't come from a ListenerDefinition, so it can't be"
                            + " unregistered. Stop it instead.");
            ending = remove(defined);
        }
        ending.await();
        return true;
    }

    synchronized void remove(org.springframework.data.redis.stream.Subscription subscription) {
        remove(select(subscription::equals));
    }

    void start() {
        synchronized (this) {
            if (running) {
                return;
            }
            checkPartitions(subscriptions());
            running = true;
            noteChange(registrations);
        }
        startInTurn(registrations);
    }

    @Override
    public void start(String id) {
        List<Registration> named = withId(id);
        synchronized (this) {
            named.forEach(Registration::want);
        }
        startInTurn(named);
    }

    void stop() {
        List<Ending> all;
        synchronized (this) {
            boolean wasRunning = running;
            running = false;
            registrations.forEach(Registration::stopWithContainer);
            // Two handlers that both stop the container must not wait for each other, so the second waits for nothing.
            all = wasRunning ? runs.endings() : List.of(Ending.ofAll(runs.endings()));
        }
        all.forEach(Ending::await);
    }

    @Override
    public void stop(String id) {
        List<Ending> named;
        synchronized (this) {
            named = withId(id).stream().map(Registration::stopUntilWanted).toList();
        }
        named.forEach(Ending::await);
    }

    boolean isRunning() {
        return running;
    }

    @Override
    public boolean isRunning(String id) {
        return withId(id).stream().anyMatch(Registration::isActive);
    }

    /** Tells whether a listener runs while the container does. */
    public synchronized boolean isWanted(String id) {
        return withId(id).stream().anyMatch(Registration::isWanted);
    }

    @Override
    public Set<String> ids() {
        return Collections.unmodifiableSet(new LinkedHashSet<>(
                subscriptions().stream().map(Subscription::id).toList()));
    }

    public List<Subscription> subscriptions() {
        return subscriptionsWhere(each -> true);
    }

    public List<Subscription> startedSubscriptions() {
        return subscriptionsWhere(Registration::isActive);
    }

    /** Returns the definitions that are registered, by id. */
    public Map<String, ListenerDefinition> definitions() {
        Map<String, ListenerDefinition> definitions = new HashMap<>();
        for (Registration registration : registrations) {
            Optional.ofNullable(registration.definition()).ifPresent(each -> definitions.put(registration.id(), each));
        }
        return definitions;
    }

    /** Returns the groups of all listeners, running or not, by stream. */
    public Map<String, Set<String>> groupsByStream() {
        Map<String, Set<String>> groups = new HashMap<>();
        for (Subscription subscription : subscriptions()) {
            Set<String> ofStream = groups.computeIfAbsent(subscription.stream(), stream -> new HashSet<>());
            if (!subscription.isBroadcast()) {
                ofStream.add(subscription.group());
            }
        }
        return groups;
    }

    /** Returns, by id, the problem of each started listener that can't read or make progress. */
    public Map<String, String> problems() {
        Map<String, String> problems = new TreeMap<>();
        for (Registration registration : registrations) {
            registration
                    .listener()
                    .flatMap(Listener::problem)
                    .ifPresent(
                            problem -> problems.merge(registration.id(), problem, (one, other) -> one + ". " + other));
        }
        return problems;
    }

    /** Tells whether a started broadcast listener has entries left to handle, which nothing in Redis shows. */
    public boolean isBehindOnBroadcasts(String id) {
        return select(each -> each.id().equals(id)).stream()
                .flatMap(registration -> registration.listener().stream())
                .anyMatch(Listener::isBehindOnBroadcasts);
    }

    Clock clock() {
        return engine.redis().scheduler();
    }

    private synchronized List<Registration> add(
            List<Subscription> subscriptions, long mostBytes, @Nullable ListenerDefinition definition) {
        List<Registration> added = subscriptions.stream()
                .map(each -> new Registration(this, runs, engine, each, mostBytes, definition))
                .toList();
        registrations.addAll(added);
        noteChange(added);
        return added;
    }

    private Ending remove(List<Registration> removed) {
        registrations.removeAll(removed);
        noteChange(removed);
        return Ending.ofAll(removed.stream().map(Registration::remove).toList());
    }

    /** Tells the sender which of these listeners' streams now have only broadcast listeners. */
    private void noteChange(List<Registration> changed) {
        for (Registration registration : changed) {
            String stream = registration.subscription().stream();
            List<Subscription> readers =
                    subscriptionsWhere(each -> each.subscription().stream().equals(stream));
            engine.sender()
                    .trimAsBroadcast(
                            stream,
                            running && !readers.isEmpty() && readers.stream().allMatch(Subscription::isBroadcast));
        }
        onChange.run();
    }

    private void checkPartitionsIfRunning(List<Subscription> subscriptions) {
        if (running) {
            checkPartitions(subscriptions);
        }
    }

    /** Throws if a stream's partition count is wrong. It gives up as soon as Redis can't be reached. */
    private void checkPartitions(List<Subscription> subscriptions) {
        for (Subscription subscription : subscriptions) {
            if (!new PartitionRecord(engine.redis(), subscription.stream(), subscription.partitions()).checkAtStart()) {
                return;
            }
        }
    }

    /** Lets each listener join its group before the next starts, so that many don't all need a thread at once. */
    private void startInTurn(List<Registration> candidates) {
        long deadline = clock().monotonicTime() + JOIN_TIMEOUT.toNanos();
        candidates.forEach(registration -> registration.startIfWanted(deadline));
    }

    private List<Registration> withId(String id) {
        List<Registration> named = select(each -> each.id().equals(id));
        Assert.notEmpty(named, () -> "There is no listener " + Text.quote(id) + "; the known ids are " + ids());
        return named;
    }

    private List<Subscription> subscriptionsWhere(Predicate<Registration> test) {
        return registrations.stream()
                .filter(test)
                .map(Registration::subscription)
                .toList();
    }

    private List<Registration> select(Predicate<Registration> test) {
        return registrations.stream().filter(test).toList();
    }
}
