package io.github.reliablestreams.observing;

import static io.github.reliablestreams.fixture.Conditions.await;

import io.github.reliablestreams.autoconfigure.StreamTracingAutoConfiguration;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.trace.ReadWriteSpan;
import io.opentelemetry.sdk.trace.ReadableSpan;
import io.opentelemetry.sdk.trace.SpanProcessor;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration;
import org.springframework.boot.micrometer.tracing.autoconfigure.MicrometerTracingAutoConfiguration;
import org.springframework.boot.micrometer.tracing.opentelemetry.autoconfigure.OpenTelemetryTracingAutoConfiguration;
import org.springframework.boot.opentelemetry.autoconfigure.OpenTelemetrySdkAutoConfiguration;

/** Keeps in memory each span that OpenTelemetry starts, so that one that never ends shows too. */
final class Spans implements SpanProcessor {

    private final Queue<ReadableSpan> started = new ConcurrentLinkedQueue<>();

    static String tag(SpanData span, String key) {
        return span.getAttributes().get(AttributeKey.stringKey(key));
    }

    static String outcome(SpanData span) {
        return tag(span, "reliable.streams.outcome");
    }

    /** Waits until so many spans have this name and have ended, and returns them in the order of their starts. */
    List<SpanData> awaitEnded(String name, int count) {
        return await(count + " spans '" + name + "' end")
                .until(
                        () -> all().stream()
                                .filter(span -> span.getName().equals(name))
                                .toList(),
                        named -> named.size() == count && named.stream().allMatch(SpanData::hasEnded));
    }

    List<SpanData> all() {
        return started.stream().map(ReadableSpan::toSpanData).toList();
    }

    @Override
    public void onStart(Context parent, ReadWriteSpan span) {
        started.add(span);
    }

    @Override
    public boolean isStartRequired() {
        return true;
    }

    @Override
    public void onEnd(ReadableSpan span) {}

    @Override
    public boolean isEndRequired() {
        return false;
    }

    /** Boot's own wiring of the OpenTelemetry bridge, without any exporter. */
    @ImportAutoConfiguration({
        MetricsAutoConfiguration.class,
        ObservationAutoConfiguration.class,
        OpenTelemetrySdkAutoConfiguration.class,
        OpenTelemetryTracingAutoConfiguration.class,
        MicrometerTracingAutoConfiguration.class,
        StreamTracingAutoConfiguration.class
    })
    static class Tracer {}
}
