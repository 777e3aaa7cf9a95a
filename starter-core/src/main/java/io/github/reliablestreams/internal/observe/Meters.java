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
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/** Declares every meter's name and tags. */
public final class Meters {

    /** Streams are named at run time, so sends to any beyond this many share one tag value. */
    private static final int MOST_TAGGED_STREAMS = 200;

    private final SingletonSupplier<MeterRegistry> registry;
    private final Set<String> taggedStreams = new HashSet<>();

    /** Asks for the registry at first use, since beans that configure it may depend on the template. */
    public Meters(Supplier<MeterRegistry> registry) {
        this.registry = SingletonSupplier.of(registry);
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
        return Counter.builder("reliable.streams.lost")
                .description("Pending entries that were deleted or trimmed before they were handled")
                .tags("stream", stream, "group", group)
                .register(registry.obtain());
    }

    /** Takes the tags' values: none, a stream, or a stream and a group. */
    public Meter gauge(Level level, List<String> tags, Supplier<Number> value) {
        Gauge.Builder<Supplier<Number>> gauge = Gauge.builder(level.meterName(), value)
                .description(level.description())
                .baseUnit(level.unit());
        for (int i = 0; i < tags.size(); i++) {
            gauge.tag(i == 0 ? "stream" : "group", tags.get(i));
        }
        return gauge.register(registry.obtain());
    }

    public void remove(Meter meter) {
        registry.obtain().remove(meter);
    }

    /** Returns the streams whose sends have a tag value of their own. */
    public synchronized Set<String> streamsSentTo() {
        return Set.copyOf(taggedStreams);
    }

    private synchronized String boundedTag(String stream) {
        if (taggedStreams.size() < MOST_TAGGED_STREAMS) {
            taggedStreams.add(stream);
        }
        return taggedStreams.contains(stream) ? stream : "other";
    }

    private <O extends Enum<O>> Timers<O> timers(String name, String description, Tags tags, Class<O> outcomes) {
        Map<O, Timer> timers = new EnumMap<>(outcomes);
        for (O outcome : outcomes.getEnumConstants()) {
            timers.put(
                    outcome,
                    Timer.builder(name)
                            .description(description)
                            .tags(tags.and("outcome", outcome.name().toLowerCase(Locale.ROOT)))
                            .register(registry.obtain()));
        }
        return (outcome, nanos) -> requireNonNull(timers.get(outcome)).record(nanos, NANOSECONDS);
    }

    /** One timer for each outcome. */
    public interface Timers<O> {
        void record(O outcome, long nanos);
    }
}
