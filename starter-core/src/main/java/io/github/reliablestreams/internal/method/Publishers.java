package io.github.reliablestreams.internal.method;

import static java.util.Objects.requireNonNull;

import io.micrometer.context.ContextSnapshotFactory;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapter;
import org.springframework.core.ReactiveAdapterRegistry;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** Treats every reactive type that Spring knows as one of Reactor's. Only a reactive handler loads this class. */
final class Publishers {

    /** Whether thread-local values can be put into Reactor's context. Every Micrometer tracer brings that library. */
    static final boolean PROPAGATES = Results.isPresent(() -> ContextSnapshotFactory.class);

    private Publishers() {}

    /** Subscribes with this thread's span in the context. Cancelling the future cancels the subscription. */
    static CompletableFuture<?> subscribe(Object result) {
        return endOf(result).contextCapture().toFuture();
    }

    static Mono<Void> endOf(@Nullable Object result) {
        return result == null ? Mono.empty() : fluxOf(result).then();
    }

    /** Adds operators to a reactive result, and gives the outcome the result's own type. */
    static Object transform(Object result, BiFunction<Flux<Object>, ContextView, Flux<Object>> operators) {
        Flux<Object> transformed = fluxOf(result).transformDeferredContextual(operators);
        ReactiveAdapter adapter = adapterOf(result);
        // Mono.from would cancel at the first value, before the operators have seen the end.
        return adapter.fromPublisher(adapter.isMultiValue() ? transformed : transformed.singleOrEmpty());
    }

    /** Lets the trace follow Reactor from thread to thread, unless the application has made its own choice. */
    static void propagateContext(Placeholders placeholders) {
        if (PROPAGATES
                && placeholders
                        .resolve("${spring.reactor.context-propagation:}")
                        .isEmpty()
                && !Hooks.isAutomaticContextPropagationEnabled()) {
            Hooks.enableAutomaticContextPropagation();
            LogFactory.getLog(Publishers.class)
                    .info("Turned on Reactor's automatic context propagation, so that traces follow reactive listeners"
                            + " to other threads. To prevent that, set spring.reactor.context-propagation=limited.");
        }
    }

    private static Flux<Object> fluxOf(Object result) {
        return Flux.from(adapterOf(result).toPublisher(result));
    }

    private static ReactiveAdapter adapterOf(Object result) {
        return requireNonNull(ReactiveAdapterRegistry.getSharedInstance().getAdapter(result.getClass()));
    }
}
