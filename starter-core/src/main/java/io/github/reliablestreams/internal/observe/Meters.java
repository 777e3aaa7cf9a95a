package io.github.reliablestreams.internal.observe;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/** Declares every meter's name and tags. */
public final class Meters {

    /** Streams, and other programs' groups, are named at run time, so any beyond this many share one tag value. */
    private static final int MOST_TAG_VALUES = 200;

    private static final String OTHER = "other";

    private final SingletonSupplier<MeterRegistry> registry;
    private final Shared shared;
    private final Set<Meter> usedMeters = new HashSet<>();
    private final Set<String> usedStreams = new HashSet<>();

    /** Asks for the registry at first use, since beans that configure it may depend on the template. */
    public Meters(Supplier<MeterRegistry> registry) {
        this(SingletonSupplier.of(registry), new Shared(new HashMap<>(), new HashMap<>(), new HashSet<>()));
    }

    private Meters(SingletonSupplier<MeterRegistry> registry, Shared shared) {
        this.registry = registry;
        this.shared = shared;
    }

    /** Returns meters for a user, such as a listener, that will {@link #release} them when it is removed. */
    public Meters forOneUser() {
        return new Meters(registry, shared);
    }

    /** Removes this user's timers, counters and stream tags, except those that another user has too. */
    public void release() {
        synchronized (shared) {
            for (Meter meter : usedMeters) {
                if (dropUser(shared.usersOfMeters(), meter)) {
                    remove(meter);
                }
            }
            usedStreams.forEach(stream -> dropUser(shared.usersOfStreams(), stream));
            usedMeters.clear();
            usedStreams.clear();
        }
    }

    public <O extends Enum<O>> Timers<O> sends(String stream, Class<O> outcomes) {
        return timers(
                "reliable.streams.send",
                "Sends, from the call until the result",
                Tags.of("stream", boundedTag(stream)),
                outcomes);
    }

    public <O extends Enum<O>> Timers<O> deliveries(String stream, String group, Class<O> outcomes) {
        return timers(
                "reliable.streams.delivery",
                "Deliveries to a listener, from decoding until the handler's result",
                Tags.of("stream", stream, "group", group),
                outcomes);
    }

    public Counter lost(String stream, String group) {
        return counter("lost", "Pending or delayed messages that were deleted before they were handled", stream, group);
    }

    /** Such a message is lost to every group, so its group is empty. */
    public Counter lostWhileDelayed(String stream) {
        return lost(boundedTag(stream), "");
    }

    public Counter reclaimed(String stream, String group) {
        return counter("reclaimed", "Entries taken from a consumer whose lease had passed", stream, group);
    }

    public Counter duplicates(String stream, String group) {
        return counter("duplicate", "Messages skipped because their idempotency key was done", stream, group);
    }

    public Counter dropped(String stream, String group) {
        return counter(
                "dropped",
                "An estimate of the entries that drop-oldest removed before the group read them",
                boundedTag(stream),
                boundedGroup(group));
    }

    /** Takes the tags' values: none, a stream, or a stream and a group. */
    public Meter gauge(GaugeKind level, List<String> tags, Supplier<Number> value) {
        Gauge.Builder<Supplier<Number>> gauge = Gauge.builder(level.meterName(), value)
                .description(level.description)
                .baseUnit(level.unit);
        for (int i = 0; i < tags.size(); i++) {
            gauge.tag(i == 0 ? "stream" : "group", tags.get(i));
        }
        return gauge.register(registry.obtain());
    }

    public void remove(Meter meter) {
        registry.obtain().remove(meter);
    }

    /** Returns the streams in use that have a tag value of their own. */
    public Set<String> taggedStreams() {
        synchronized (shared) {
            return Set.copyOf(shared.usersOfStreams().keySet());
        }
    }

    private String boundedTag(String stream) {
        synchronized (shared) {
            if (!hasRoom(shared.usersOfStreams().keySet(), stream)) {
                return OTHER;
            }
            if (usedStreams.add(stream)) {
                shared.usersOfStreams().merge(stream, 1, Integer::sum);
            }
            return stream;
        }
    }

    private String boundedGroup(String group) {
        synchronized (shared) {
            if (!hasRoom(shared.taggedGroups(), group)) {
                return OTHER;
            }
            shared.taggedGroups().add(group);
            return group;
        }
    }

    private static boolean hasRoom(Set<String> tagged, String name) {
        return tagged.size() < MOST_TAG_VALUES || tagged.contains(name);
    }

    private Counter counter(String name, String description, String stream, String group) {
        return use(Counter.builder("reliable.streams." + name)
                .description(description)
                .tags("stream", stream, "group", group)::register);
    }

    private <O extends Enum<O>> Timers<O> timers(String name, String description, Tags tags, Class<O> outcomes) {
        Map<O, Timer> timers = new EnumMap<>(outcomes);
        for (O outcome : outcomes.getEnumConstants()) {
            timers.put(
                    outcome,
                    use(Timer.builder(name)
                            .description(description)
                            .tags(tags.and("outcome", outcome.name().toLowerCase(Locale.ROOT)))::register));
        }
        return (outcome, nanos) -> requireNonNull(timers.get(outcome)).record(nanos, NANOSECONDS);
    }

    private <M extends Meter> M use(Function<MeterRegistry, M> register) {
        // Obtaining the registry may create beans, which must not happen under the lock.
        MeterRegistry target = registry.obtain();
        synchronized (shared) {
            M meter = register.apply(target);
            if (usedMeters.add(meter)) {
                shared.usersOfMeters().merge(meter, 1, Integer::sum);
            }
            return meter;
        }
    }

    /** Tells whether that was the last user. */
    private static <T> boolean dropUser(Map<T, Integer> users, T used) {
        return users.computeIfPresent(used, (same, count) -> count == 1 ? null : count - 1) == null;
    }

    /** What all users have in common. It is also the lock for what each one uses. */
    private record Shared(
            Map<Meter, Integer> usersOfMeters, Map<String, Integer> usersOfStreams, Set<String> taggedGroups) {}

    /** One timer for each outcome. */
    public interface Timers<O> {
        void record(O outcome, long nanos);
    }
}
