package io.github.reliablestreams.internal.container;

import io.github.reliablestreams.StreamListenerRegistry;
import io.github.reliablestreams.internal.consumer.Engine;
import io.github.reliablestreams.internal.consumer.Listener;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.PartitionRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.Assert;

/** Starts the application's listeners last, and stops them first and all together. */
public final class Listeners implements StreamListenerRegistry, SmartLifecycle {

    /** How long start-up waits for the groups to exist. Listeners go on trying after that. */
    private static final Duration JOIN_TIMEOUT = Duration.ofSeconds(5);

    private static final long LEAST_BYTES_EACH = 4 << 20;

    private final Engine engine;
    private final Map<String, Subscription> subscriptions = new LinkedHashMap<>();
    private final Set<CompletableFuture<Void>> stopping = new HashSet<>();

    /** Health reads this without the lock, which a start holds while it asks Redis. */
    private final Map<String, Listener> started = new ConcurrentHashMap<>();

    /** The listeners that run while the context does. A stop and start of the context doesn't change them. */
    private final Set<String> wanted = new LinkedHashSet<>();

    private boolean running;

    public Listeners(Engine engine) {
        this.engine = engine;
    }

    public synchronized void register(Subscription subscription) {
        subscriptions.put(subscription.id(), subscription);
        if (subscription.settings().autoStartup()) {
            wanted.add(subscription.id());
        }
    }

    @Override
    public synchronized Set<String> ids() {
        return Collections.unmodifiableSet(new LinkedHashSet<>(subscriptions.keySet()));
    }

    public synchronized List<Subscription> subscriptions() {
        return List.copyOf(subscriptions.values());
    }

    /** Returns the groups of all listeners, running or not, by stream. */
    public synchronized Map<String, Set<String>> groupsByStream() {
        Map<String, Set<String>> groups = new HashMap<>();
        for (Subscription subscription : subscriptions.values()) {
            Set<String> ofStream = groups.computeIfAbsent(subscription.stream(), stream -> new HashSet<>());
            if (!subscription.isBroadcast()) {
                ofStream.add(subscription.group());
            }
        }
        return groups;
    }

    @Override
    public void start() {
        List<Listener> fresh;
        synchronized (this) {
            checkPartitions();
            groupsByStream().forEach((stream, groups) -> {
                if (groups.isEmpty()) {
                    engine.sender().trimAsBroadcast(stream);
                }
            });
            running = true;
            fresh = startWanted();
        }
        awaitGroups(fresh);
    }

    @Override
    public void start(String id) {
        List<Listener> fresh;
        synchronized (this) {
            wanted.add(known(id));
            fresh = running ? startWanted() : List.of();
        }
        awaitGroups(fresh);
    }

    @Override
    public void stop() {
        List<CompletableFuture<Void>> all;
        synchronized (this) {
            running = false;
            started.values().forEach(listener -> stopping.add(listener.stop()));
            started.clear();
            all = List.copyOf(stopping);
            stopping.clear();
        }
        all.forEach(CompletableFuture::join);
    }

    @Override
    public void stop(String id) {
        Listener listener;
        CompletableFuture<Void> stopped;
        synchronized (this) {
            wanted.remove(known(id));
            listener = started.remove(id);
            if (listener == null) {
                return;
            }
            stopped = listener.stop();
            stopping.removeIf(CompletableFuture::isDone);
            stopping.add(stopped);
        }
        // A handler that stops its own listener would otherwise wait for itself.
        if (!listener.isRunningCurrentThread()) {
            stopped.join();
        }
    }

    @Override
    public synchronized boolean isRunning() {
        return running;
    }

    @Override
    public synchronized boolean isRunning(String id) {
        return started.containsKey(known(id));
    }

    /** Returns, by id, why each started listener that can't read or make progress is so. */
    public Map<String, String> problems() {
        Map<String, String> problems = new TreeMap<>();
        started.forEach((id, listener) -> listener.problem().ifPresent(problem -> problems.put(id, problem)));
        return problems;
    }

    /** Tells whether a started broadcast listener has entries left to handle, which nothing in Redis shows. */
    public boolean isBehindOnBroadcasts(String id) {
        Listener listener = started.get(id);
        return listener != null && listener.isBehindOnBroadcasts();
    }

    private void checkPartitions() {
        for (Subscription subscription : subscriptions.values()) {
            if (!new PartitionRecord(engine.redis(), subscription.stream(), subscription.partitions()).checkAtStart()) {
                return;
            }
        }
    }

    private List<Listener> startWanted() {
        // Decoded payloads take a multiple of their bytes, so together the listeners hold an eighth of the heap.
        long bytesEach =
                Math.max(Runtime.getRuntime().maxMemory() / 8 / Math.max(subscriptions.size(), 1), LEAST_BYTES_EACH);
        List<Listener> fresh = new ArrayList<>();
        for (Subscription subscription : subscriptions.values()) {
            if (wanted.contains(subscription.id()) && !started.containsKey(subscription.id())) {
                Listener listener = engine.start(subscription, bytesEach);
                started.put(subscription.id(), listener);
                fresh.add(listener);
            }
        }
        return fresh;
    }

    private static void awaitGroups(List<Listener> listeners) {
        long deadline = System.nanoTime() + JOIN_TIMEOUT.toNanos();
        try {
            for (Listener listener : listeners) {
                listener.awaitFirstAttempt(deadline);
            }
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    private String known(String id) {
        Assert.isTrue(
                subscriptions.containsKey(id),
                () -> "There is no listener " + Text.quote(id) + "; the known ids are " + subscriptions.keySet());
        return id;
    }
}
