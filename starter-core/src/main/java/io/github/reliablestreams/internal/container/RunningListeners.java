package io.github.reliablestreams.internal.container;

import io.github.reliablestreams.internal.listener.Listener;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Follows each listener from its start until its stop has ended, which may be after its registration is gone. */
final class RunningListeners {

    private final KeepAlive keepAlive = new KeepAlive();
    private final Map<Ending, Registration> unfinished = new ConcurrentHashMap<>();

    void start(Listener listener) {
        listener.start();
        keepAlive.listenerStarted();
    }

    Ending stop(Listener listener, Registration registration) {
        Ending ending = new Ending(List.of(listener), listener.stop()).andThen(keepAlive::listenerStopped);
        unfinished.put(ending, registration);
        return ending.andThen(() -> unfinished.remove(ending));
    }

    /** Returns the stops that have yet to end. */
    List<Ending> endings() {
        return List.copyOf(unfinished.keySet());
    }

    List<Ending> endingsOf(Registration registration) {
        return endings().stream()
                .filter(ending -> registration.equals(unfinished.get(ending)))
                .toList();
    }
}
