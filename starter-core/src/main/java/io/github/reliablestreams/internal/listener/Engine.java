package io.github.reliablestreams.internal.listener;

import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.send.Sender;
import io.github.reliablestreams.internal.store.Redis;

/**
 * What all of an application's listeners share.
 *
 * @param virtualThreads whether handlers run on virtual threads
 */
public record Engine(Redis redis, Sender sender, Meters meters, boolean virtualThreads) {

    /** Returns the engine for a listener that will release its meters when it is removed. */
    public Engine withOwnMeters() {
        return new Engine(redis, sender, meters.forOneUser(), virtualThreads);
    }
}
