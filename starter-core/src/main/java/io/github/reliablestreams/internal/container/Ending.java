package io.github.reliablestreams.internal.container;

import io.github.reliablestreams.internal.listener.Listener;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The stop of some listeners, which may still be finishing their running handlers. */
record Ending(List<Listener> listeners, CompletableFuture<?> done) {

    static Ending ofAll(List<Ending> endings) {
        return new Ending(
                endings.stream().flatMap(each -> each.listeners().stream()).toList(),
                CompletableFuture.allOf(endings.stream().map(Ending::done).toArray(CompletableFuture<?>[]::new)));
    }

    /** Returns an ending that also includes a task, which runs once the listeners have stopped. */
    Ending andThen(Runnable task) {
        return new Ending(listeners, done.whenComplete((result, failure) -> task.run()));
    }

    void await() {
        // A handler that stops its own listener would otherwise wait for itself.
        if (listeners.stream().noneMatch(Listener::isRunningCurrentThread)) {
            done.join();
        }
    }
}
