package io.github.reliablestreams.internal.observe;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An observation in progress, which any thread may end. Observing runs the application's code, and an exception from
 * that must not change what becomes of a message.
 */
public final class ActiveObservation {

    public static final ActiveObservation NONE = new ActiveObservation(null, Map.of(), failure -> {});

    private final @Nullable Observation observation;
    private final Map<String, String> fields;
    private final Consumer<Throwable> report;
    private final AtomicBoolean ended = new AtomicBoolean();

    private volatile @Nullable ActiveObservation dependent;

    private ActiveObservation(
            @Nullable Observation observation, Map<String, String> fields, Consumer<Throwable> report) {
        this.report = report;
        this.observation = observation;
        this.fields = fields;
    }

    static ActiveObservation start(
            String name,
            Observation.Context context,
            ObservationRegistry registry,
            Map<String, String> fields,
            Consumer<Throwable> report) {
        try {
            Observation started = Observation.start(name, () -> context, registry);
            return started.isNoop() ? NONE : new ActiveObservation(started, fields, report);
        } catch (RuntimeException | Error failure) {
            report.accept(failure);
            return NONE;
        }
    }

    public boolean isObserved() {
        return observation != null;
    }

    /** Returns the fields that carry a send's trace to its deliveries. */
    public Map<String, String> fields() {
        return fields;
    }

    /** Runs a send, and ends with it. A result that is text is the entry's id. */
    public <T> T endAfter(Supplier<T> send) {
        T result = endIfThrown(send);
        end(Tracing.ID, result instanceof String id ? id : null, null);
        return result;
    }

    /** Starts a send, and ends with its future. */
    @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the send's own future.
    public CompletableFuture<String> endWith(Supplier<CompletableFuture<String>> send) {
        CompletableFuture<String> future = endIfThrown(send);
        if (observation != null) {
            future.whenComplete((id, failure) -> end(Tracing.ID, id, failure));
        }
        return future;
    }

    /** Makes this the thread's current span, until the result is closed. */
    public Scope open() {
        try {
            if (observation != null) {
                Observation.Scope scope = observation.openScope();
                return () -> guarded(scope::close);
            }
        } catch (RuntimeException | Error failure) {
            report.accept(failure);
        }
        return () -> {};
    }

    /** Has another span end with this one at the latest. */
    public void alsoEnd(ActiveObservation other) {
        dependent = other;
        if (ended.get()) {
            other.end(null, null);
        }
    }

    /** Only the first call counts. */
    public void end(@Nullable String outcome, @Nullable Throwable error) {
        end(Tracing.OUTCOME, outcome, error);
    }

    private void end(String key, @Nullable String value, @Nullable Throwable error) {
        Observation current = observation;
        if (current == null || ended.getAndSet(true)) {
            return;
        }
        ActiveObservation other = dependent;
        if (other != null) {
            other.end(null, error);
        }
        if (value != null) {
            current.highCardinalityKeyValue(key, value);
        }
        if (error != null) {
            guarded(() -> current.error(ExceptionSnapshot.of(error).printable()));
        }
        guarded(current::stop);
    }

    Observation.ContextView context() {
        return Objects.requireNonNullElse(observation, Observation.NOOP).getContextView();
    }

    private <T> T endIfThrown(Supplier<T> send) {
        try {
            return send.get();
        } catch (RuntimeException | Error failure) {
            end(null, failure);
            throw failure;
        }
    }

    private void guarded(Runnable step) {
        try {
            step.run();
        } catch (Throwable failure) {
            report.accept(failure);
        }
    }

    public interface Scope extends AutoCloseable {
        @Override
        void close();
    }
}
