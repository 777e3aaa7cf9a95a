package io.github.reliablestreams.internal.observe;

import io.micrometer.common.KeyValue;
import io.micrometer.core.instrument.Clock;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Declares every observation's name and keys. It observes nothing until it is given a registry, as an observation costs
 * more than all the rest of a message, and without a tracer would only repeat the timers.
 */
public final class Tracing {

    /** Starts each observation's name, and no meter's. */
    public static final String PREFIX = "reliable.streams.span.";

    // Low cardinality
    private static final KeyValue SYSTEM = KeyValue.of("messaging.system", "redis");
    private static final String OPERATION = "messaging.operation.type";
    private static final String GROUP = "messaging.consumer.group.name";

    // High cardinality, the stream too, as a sender names it at run time
    private static final String STREAM = "messaging.destination.name";
    static final String ID = "messaging.message.id";
    static final String OUTCOME = "reliable.streams.outcome";
    private static final String COUNT = "messaging.batch.message_count";
    private static final String STREAM_KEY = "reliable.streams.stream_key";
    private static final String ATTEMPT = "reliable.streams.attempt";

    private static final Log log = LogFactory.getLog(Tracing.class);

    private final LogBudget failureLog;

    private volatile ObservationRegistry registry = ObservationRegistry.NOOP;
    private volatile boolean on;

    public Tracing(Clock clock) {
        this.failureLog = new LogBudget(clock, log, "failures of tracing");
    }

    public void observeWith(ObservationRegistry observations) {
        registry = observations;
        on = true;
    }

    public boolean isOn() {
        return on;
    }

    /** Starts the span of one call to the template, whose {@linkplain ActiveObservation#fields fields} its entries should carry. */
    public ActiveObservation send(String stream, int messages) {
        if (!on) {
            return ActiveObservation.NONE;
        }
        Map<String, String> fields = new LinkedHashMap<>();
        SenderContext<Map<String, String>> context =
                new SenderContext<>((carrier, name, value) -> fields.put(name, value));
        context.setCarrier(fields);
        describe(context, "send", stream);
        if (messages != 1) {
            context.addHighCardinalityKeyValue(KeyValue.of(COUNT, Integer.toString(messages)));
        }
        return ActiveObservation.start(PREFIX + "send", context, registry, fields, this::report);
    }

    /** Starts the span of one attempt at an entry, in the trace that the entry's fields name or else in a new one. */
    public ActiveObservation delivery(String stream, String group, Received entry) {
        ReceiverContext<Received> context =
                new ReceiverContext<>((carrier, name) -> carrier.fields().apply(name));
        context.setCarrier(entry);
        describe(context, "process", stream);
        context.addLowCardinalityKeyValue(KeyValue.of(GROUP, group));
        context.addHighCardinalityKeyValue(KeyValue.of(STREAM_KEY, entry.streamKey()));
        context.addHighCardinalityKeyValue(KeyValue.of(ID, entry.id()));
        context.addHighCardinalityKeyValue(KeyValue.of(ATTEMPT, Integer.toString(entry.attempt())));
        return ActiveObservation.start(PREFIX + "delivery", context, registry, Map.of(), this::report);
    }

    /** Starts the span of a handler call with several messages, which can't be in all their traces. */
    public ActiveObservation batch(String stream, String group, List<ActiveObservation> deliveries) {
        BatchContext context = new BatchContext(
                deliveries.stream().map(ActiveObservation::context).toList());
        describe(context, "process", stream);
        context.setContextualName("process " + stream + " batch");
        context.addLowCardinalityKeyValue(KeyValue.of(GROUP, group));
        context.addHighCardinalityKeyValue(KeyValue.of(COUNT, Integer.toString(deliveries.size())));
        return ActiveObservation.start(PREFIX + "batch", context, registry, Map.of(), this::report);
    }

    private void report(Throwable failure) {
        if (failureLog.allows()) {
            ExceptionSnapshot.of(failure)
                    .warn(log, "Tracing failed, so a span may be missing. The message is not affected.");
        }
    }

    private static void describe(Observation.Context context, String operation, String stream) {
        context.setContextualName(operation + " " + stream);
        context.addLowCardinalityKeyValue(SYSTEM);
        context.addLowCardinalityKeyValue(KeyValue.of(OPERATION, operation));
        context.addHighCardinalityKeyValue(KeyValue.of(STREAM, stream));
    }

    /** What a delivery's span needs of its entry. */
    public record Received(String streamKey, String id, int attempt, Function<String, @Nullable String> fields) {}

    /** Lets a tracer link a batch to its messages. */
    public static final class BatchContext extends Observation.Context {

        private final List<Observation.ContextView> deliveries;

        private BatchContext(List<Observation.ContextView> deliveries) {
            this.deliveries = deliveries;
        }

        public List<Observation.ContextView> deliveries() {
            return deliveries;
        }
    }
}
