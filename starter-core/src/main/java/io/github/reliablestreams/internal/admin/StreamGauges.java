package io.github.reliablestreams.internal.admin;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.Partitions;
import io.github.reliablestreams.internal.observe.GaugeKind;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.runtime.Scheduler;
import io.github.reliablestreams.internal.store.KeyState;
import io.github.reliablestreams.internal.store.Layout;
import io.github.reliablestreams.internal.store.Redis;
import io.github.reliablestreams.internal.task.Loop;
import io.github.reliablestreams.internal.task.Tasks;
import io.micrometer.core.instrument.Meter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;

/**
 * Shows the known streams' statistics as gauges. Reading one never waits for Redis: it gives the last sample, and keeps
 * the sampling going for some minutes. While nobody reads the gauges, Redis is left alone.
 */
public final class StreamGauges implements SmartLifecycle {

    public static final Duration INTERVAL = Duration.ofSeconds(10);

    private static final Log log = LogFactory.getLog(StreamGauges.class);

    private static final int INTERVALS_UNTIL_STALE = 3;
    private static final int INTERVALS_AFTER_A_READ = 30;

    /** An update goes through all streams, so many changes share one. */
    private static final Duration UPDATE_DELAY = Duration.ofMillis(100);

    /** Other programs may make up group names at run time. */
    private static final int MOST_OTHER_GROUPS = 50;

    private static final Map<GaugeKind, ToDoubleFunction<Sample>> OF_A_STREAM = Map.of(
            GaugeKind.LENGTH, sample -> sample.stats().length(),
            GaugeKind.DELAYED, sample -> sample.stats().delayed(),
            GaugeKind.DEAD_LETTERS, sample -> sample.stats().deadLetters(),
            GaugeKind.BACKLOG_USAGE, Sample::backlogUsage);

    private static final Map<GaugeKind, ToDoubleFunction<StreamStats.Group>> OF_A_GROUP = Map.of(
            GaugeKind.BACKLOG,
            group -> group.lag() == null ? Double.NaN : group.lag() + group.pending(),
            GaugeKind.LAG,
            group -> group.lag() == null ? Double.NaN : group.lag(),
            GaugeKind.OLDEST_UNFINISHED,
            group -> group.oldestUnfinished().toMillis() / 1000.0,
            GaugeKind.PENDING,
            StreamStats.Group::pending,
            GaugeKind.IN_FLIGHT,
            StreamStats.Group::inFlight,
            GaugeKind.RETRYING,
            StreamStats.Group::retrying,
            GaugeKind.QUEUED,
            StreamStats.Group::queued,
            GaugeKind.PAUSED,
            group -> group.paused() ? 1 : 0,
            GaugeKind.OUTAGE,
            group -> group.outageSince().isPresent() ? 1 : 0);

    private final Redis redis;
    private final KnownStreams known;
    private final Statistics statistics;
    private final long interval;
    private final Scheduler scheduler;
    private final TaskMonitor monitor;
    private final Loop updater;

    private final Map<String, Sample> samples = new ConcurrentHashMap<>();
    private final AtomicBoolean sampling = new AtomicBoolean();

    /** By their tags' values: none, a stream, or a stream and a group. */
    private final Map<List<String>, List<Meter>> gauges = new HashMap<>();

    private volatile @Nullable Loop sampler;
    private volatile long readAt;
    private volatile Set<String> streams = Set.of();

    public StreamGauges(Redis redis, KnownStreams known, Statistics statistics, Duration interval) {
        this.redis = redis;
        this.known = known;
        this.statistics = statistics;
        this.interval = interval.toNanos();
        this.scheduler = redis.scheduler();
        this.monitor = new TaskMonitor(scheduler, log, "Sampling the streams' gauges");
        this.updater = new Tasks(scheduler).loop("Adding and removing the streams' gauges", () -> {
            register();
            return Loop.IDLE;
        });
    }

    /** Has the gauges follow the listeners, whether or not anybody reads them. */
    public void noteChangedListeners() {
        if (isRunning()) {
            updater.wakeWithin(UPDATE_DELAY.toNanos());
        }
    }

    @Override
    public void start() {
        sampler = new Loop(scheduler, monitor, this::sampleWhileWanted);
        sampling.set(false);
        register();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A sample in progress ends by itself.
    public synchronized void stop() {
        Loop running = sampler;
        sampler = null;
        if (running != null) {
            running.stop();
        }
        retain(Set.of());
    }

    @Override
    public boolean isRunning() {
        return sampler != null;
    }

    private Optional<Sample> read(String stream) {
        wake();
        return Optional.ofNullable(samples.get(stream))
                .filter(sample -> scheduler.monotonicTime() - sample.takenAt() < INTERVALS_UNTIL_STALE * interval);
    }

    private void wake() {
        readAt = scheduler.monotonicTime();
        Loop running = sampler;
        if (running != null && sampling.compareAndSet(false, true)) {
            running.wake();
        }
    }

    private long sampleWhileWanted() {
        if (scheduler.monotonicTime() - readAt >= INTERVALS_AFTER_A_READ * interval) {
            sampling.set(false);
            return Loop.IDLE;
        }
        sampleAll();
        return interval;
    }

    private void sampleAll() {
        long startedAt = scheduler.monotonicTime();
        RedisFailure lasting = null;
        for (String stream : known.groupsByStream().keySet()) {
            if (!isRunning()) {
                return;
            }
            try {
                samples.put(stream, sample(stream));
            } catch (RedisFailure failure) {
                // Its groups keep their gauges, which show that nothing is known.
                samples.computeIfPresent(
                        stream, (same, sample) -> sample.takenAt(startedAt - INTERVALS_UNTIL_STALE * interval));
                lasting = failure.isPassing() ? lasting : failure;
            }
        }
        register();
        if (lasting == null) {
            monitor.succeeded();
        } else {
            monitor.failed(lasting, startedAt);
        }
    }

    private Sample sample(String stream) {
        Layout layout = Layout.read(redis, stream);
        List<KeyState> states = layout.describe();
        long takenAt = scheduler.monotonicTime();
        StreamSettings limits = known.settings().stream(stream);
        long fullest = states.stream()
                .mapToLong(state -> state.length() + state.delayed())
                .max()
                .orElse(0);
        double usage = limits.retention() == StreamSettings.Retention.DROP_OLDEST
                ? 0
                : (double) Math.max(fullest - limits.maxLength(), 0) / Math.max(limits.maxBacklog(), 1);
        return new Sample(statistics.of(layout, states, false), usage, takenAt);
    }

    private synchronized void register() {
        if (sampler == null) {
            return;
        }
        Map<String, Set<String>> own = known.groupsByStream();
        streams = own.keySet();
        samples.keySet().retainAll(streams);
        Set<List<String>> wanted = new HashSet<>(Set.of(List.of()));
        own.forEach((stream, groups) -> {
            wanted.add(List.of(stream));
            Stream<String> others = Optional.ofNullable(samples.get(stream)).stream()
                    .flatMap(sample -> sample.stats().groups().stream())
                    .map(StreamStats.Group::name)
                    .filter(group -> !groups.contains(group))
                    .limit(MOST_OTHER_GROUPS);
            Stream.concat(groups.stream(), others)
                    .filter(group -> !group.isEmpty())
                    .forEach(group -> wanted.add(List.of(stream, group)));
        });
        retain(wanted);
        wanted.forEach(tags -> gauges.computeIfAbsent(tags, this::gaugesFor));
    }

    private void retain(Set<List<String>> wanted) {
        for (List<String> tags : List.copyOf(gauges.keySet())) {
            if (!wanted.contains(tags)) {
                requireNonNull(gauges.remove(tags)).forEach(known.meters()::remove);
                forgetStatistics(tags);
            }
        }
    }

    private void forgetStatistics(List<String> tags) {
        if (tags.size() == 1) {
            String stream = tags.get(0);
            new Partitions(stream, known.settings().stream(stream).partitions())
                    .keys()
                    .forEach(statistics.backlogs()::forget);
        } else if (tags.size() == 2) {
            statistics.forgetRate(tags.get(0), tags.get(1));
        }
    }

    private List<Meter> gaugesFor(List<String> tags) {
        return switch (tags.size()) {
            case 0 -> List.of(known.meters().gauge(GaugeKind.UNSAMPLED, tags, this::unsampled));
            case 1 -> gaugesFor(tags, OF_A_STREAM, () -> read(tags.get(0)));
            default ->
                gaugesFor(
                        tags,
                        OF_A_GROUP,
                        () -> read(tags.get(0)).flatMap(sample -> sample.stats().group(tags.get(1))));
        };
    }

    private <T> List<Meter> gaugesFor(
            List<String> tags, Map<GaugeKind, ToDoubleFunction<T>> figures, Supplier<Optional<T>> source) {
        List<Meter> made = new ArrayList<>();
        figures.forEach((level, figure) -> made.add(known.meters()
                .gauge(
                        level,
                        tags,
                        () -> source.get().map(figure::applyAsDouble).orElse(Double.NaN))));
        return made;
    }

    /** This gauge exists even before any stream is known, so a scrape always starts the sampling. */
    private long unsampled() {
        wake();
        return streams.stream().filter(stream -> read(stream).isEmpty()).count();
    }

    private record Sample(StreamStats stats, double backlogUsage, long takenAt) {

        Sample takenAt(long time) {
            return new Sample(stats, backlogUsage, time);
        }
    }
}
