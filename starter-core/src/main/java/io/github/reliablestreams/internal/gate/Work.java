package io.github.reliablestreams.internal.gate;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Outcome;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What the gate lets run. */
public interface Work {

    /** Runs on a worker, and completes with the outcome of the permit's deliveries that have none of their own. */
    CompletableFuture<Outcome> attempt(Permit permit);

    /** Returns the outcome of deliveries whose attempt has failed as a whole, as by its timeout. */
    Outcome failed(List<Delivery> deliveries, Throwable cause);

    /** Called at a pause in decoding, when the attempts that wait for company should go on. It must not block. */
    void decodingHasPaused();
}
