package io.github.reliablestreams.internal.consumer;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Origin;
import java.util.List;

/** A listener's supply of entries from one stream key. Each has a reading thread of its own. */
interface Feed extends Origin {

    /** Schedules its periodic tasks. */
    default void start(Upkeep upkeep) {}

    /** Makes sure that entries from now on will reach it. The reader calls this before each fetch. */
    void join();

    /** Waits a second or so for room and for entries, and returns those that may start. */
    List<Delivery> fetch() throws InterruptedException;

    /** Tells it that a fetch failed, after which Redis may have served entries that never arrived. */
    void doubt();

    /** Ends a fetch in progress, from any thread. */
    void interrupt();

    /** Gives up the entries that an interrupted fetch was served. */
    default void handBackUnseen() {}

    /** Leaves its group, once the results are written. */
    default void leave() {}

    /** Frees what it holds in this JVM, once the handlers have ended. */
    default void close() {}
}
