package io.github.reliablestreams.internal.send;

import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.Partitions;
import io.github.reliablestreams.internal.format.Formats;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.store.PartitionRecord;
import io.github.reliablestreams.internal.store.Redis;
import io.github.reliablestreams.internal.store.StreamStore;
import io.github.reliablestreams.internal.store.TrimStore;
import io.github.reliablestreams.internal.task.Tasks;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.context.SmartLifecycle;
import org.springframework.util.Assert;

/** Keeps what each stream's sends need, trims those streams periodically, and flushes when the application stops. */
public final class Sender implements SmartLifecycle, AutoCloseable {

    private final Redis redis;
    private final Settings settings;
    private final Formats formats;
    private final Meters meters;
    private final FullServer fullServer;
    private final Set<String> broadcastOnly = ConcurrentHashMap.newKeySet();

    /** Guards the forgetting of a destination, since sends through two for one stream could overtake each other. */
    private final Object unusedDestinations = new Object();

    private volatile Run run;
    private boolean running;
    private boolean stopped;

    /** Sends work from here on, so that beans can send while the context is still starting. */
    public Sender(Redis redis, Settings settings, Formats formats, Meters meters) {
        this.redis = redis;
        this.settings = settings;
        this.formats = formats;
        this.meters = meters;
        this.run = newRun();
        this.fullServer = new FullServer(redis, () -> run.destinations().values());
    }

    @Override
    public synchronized void start() {
        if (stopped) {
            run = newRun();
            stopped = false;
        }
        if (!running) {
            for (String stream : settings.namedStreams()) {
                if (!destination(stream).checkAtStart()) {
                    break;
                }
            }
            new Tasks(run.resources().background())
                    .loop("Sweeping the streams", this::sweep)
                    .wakeWithin(Sweeper.FIRST_ROUND);
            running = true;
        }
    }

    @Override
    public synchronized void stop() {
        running = false;
        if (!stopped) {
            stopped = true;
            run.resources().close();
        }
    }

    @Override
    public void close() {
        stop();
    }

    @Override
    public synchronized boolean isRunning() {
        return running;
    }

    /** Stops after everything that may send, and just before the connections. */
    @Override
    public int getPhase() {
        return redis.getPhase() + 1;
    }

    /** Tells whether every message that was queued has its result. */
    public boolean isIdle() {
        return run.resources().isIdle();
    }

    /**
     * Says whether the application has only broadcast listeners on a stream. Such a stream is trimmed for as long as it has
     * no group. Afterwards the stream is forgotten, unless the application sends to it.
     */
    public void trimAsBroadcast(String stream, boolean onlyBroadcast) {
        synchronized (unusedDestinations) {
            if (onlyBroadcast) {
                broadcastOnly.add(stream);
            } else if (broadcastOnly.remove(stream)) {
                run.destinations()
                        .computeIfPresent(
                                stream, (same, destination) -> destination.releaseIfUnused() ? null : destination);
            }
        }
    }

    /** Removes finished entries from the server of a key that Redis had no memory for. Tells whether there were any. */
    public boolean makeRoomFor(String key) {
        return fullServer.makeRoomFor(key);
    }

    /** Returns an outbox relay's turn at a stream, which has yet to begin. The token must never have been used. */
    public RelayTurn turnAt(String stream, String token) {
        return new RelayTurn(destination(stream), token, redis.scheduler());
    }

    /** Completes outbox messages' futures, on threads where the application's callbacks may wait. */
    public void answer(List<Answer> answers) {
        run.resources().callbacks().complete(answers);
    }

    Clock clock() {
        return redis.scheduler();
    }

    Destination destination(String stream) {
        Destination destination = lookUp(stream);
        if (destination.isUsed()) {
            destination.touch();
            return destination;
        }
        synchronized (unusedDestinations) {
            Destination current = lookUp(stream);
            current.touch();
            return current;
        }
    }

    private Destination lookUp(String stream) {
        Run current = run;
        Destination destination = current.destinations().get(stream);
        if (destination == null) {
            Assert.hasText(stream, "A stream's name must not be blank");
            Destination created = newDestination(stream, current.resources());
            destination = Objects.requireNonNullElse(current.destinations().putIfAbsent(stream, created), created);
        }
        return destination;
    }

    private Run newRun() {
        return new Run(new SendResources(settings.send().timeout(), redis.scheduler()), new ConcurrentHashMap<>());
    }

    private Destination newDestination(String stream, SendResources resources) {
        StreamSettings limits = settings.stream(stream);
        Duration timeout = settings.send().timeout();
        String producer = HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
        Partitions partitions = new Partitions(stream, limits.partitions());
        PartitionRecord record = new PartitionRecord(redis, stream, limits.partitions());
        Meters own = meters.forOneUser();
        Meters.Timers<SendOutcome> timers = own.sends(stream, SendOutcome.class);
        List<PartitionSender> senders = new ArrayList<>();
        for (String key : partitions.keys()) {
            StreamStore store = new StreamStore(redis, key, limits, record, producer, timeout);
            TrimStore trims = new TrimStore(redis, redis.keysOf(key), limits, () -> broadcastOnly.contains(stream));
            Tasks tasks = new Tasks(resources.background());
            Drops drops = new Drops(key, trims, limits.maxLength(), group -> own.dropped(stream, group), tasks);
            Trimmer trimmer = new Trimmer(key, trims, limits, drops, clock());
            DelayTimer delays =
                    new DelayTimer(key, store.delayed(), tasks, own.lostWhileDelayed(stream), trimmer::noteWrite);
            senders.add(new PartitionSender(key, timeout, store, trimmer, fullServer, delays, resources, timers));
        }
        return new Destination(
                stream, formats.writer(stream, limits), partitions, record, senders, own, timers, clock());
    }

    private long sweep() {
        settings.namedStreams().forEach(this::destination);
        synchronized (unusedDestinations) {
            broadcastOnly.forEach(this::lookUp);
        }
        Set<String> watched = new HashSet<>(settings.namedStreams());
        watched.addAll(broadcastOnly);
        new Sweeper(clock(), run.destinations()).round(watched);
        fullServer.relieveIfFull();
        return Sweeper.BETWEEN_ROUNDS;
    }

    private record Run(SendResources resources, Map<String, Destination> destinations) {}
}
