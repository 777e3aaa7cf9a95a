package io.github.reliablestreams;

import java.util.Set;

/** Starts and stops this instance's listeners by {@link StreamListener#id() id}. */
public interface StreamListenerRegistry {

    /** Returns the ids of all listeners, running or not. */
    Set<String> ids();

    /** Starts a listener, unless it is running. */
    void start(String id);

    /** Stops a listener gracefully, waiting up to its {@code shutdown-timeout} for running handlers. */
    void stop(String id);

    /** Tells whether a listener is started. */
    boolean isRunning(String id);
}
