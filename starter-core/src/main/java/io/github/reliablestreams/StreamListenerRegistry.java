package io.github.reliablestreams;

import java.util.Set;

/** Registers, starts and stops this instance's listeners by {@link StreamListener#id() id}. */
public interface StreamListenerRegistry {

    /**
     * Adds a listener, and returns its id. The listener starts at once, or with the application if that has yet to start,
     * unless its {@code auto-startup} is false.
     *
     * @throws IllegalStateException if the definition can't work, if its id is in use, or if this instance already
     *     listens on its stream in its group. Nothing is registered then.
     */
    String register(ListenerDefinition definition);

    /**
     * {@linkplain #stop Stops} a listener that {@link #register} has added, and frees all that it held in this JVM. Its
     * group and its unfinished messages stay in Redis. When the listener's own handler calls this, it doesn't wait.
     *
     * @return false if no listener has this id
     * @throws IllegalArgumentException if the listener doesn't come from a definition
     */
    boolean unregister(String id);

    /** Returns the ids of all listeners, running or not. */
    Set<String> ids();

    /** Starts a listener, unless it is running. */
    void start(String id);

    /** Stops a listener gracefully, waiting up to its {@code shutdown-timeout} for running handlers. */
    void stop(String id);

    /** Tells whether a listener is started. */
    boolean isRunning(String id);
}
