package io.github.reliablestreams.internal.delivery;

import java.util.List;

/** The stream key that a delivery came from, and that its result goes back to. */
public interface Origin {

    String key();

    /** Tells whether a handler may start on its entries now. If not, they are handed back. */
    boolean mayStart();

    void settle(Delivery delivery, Result result, long nanos);

    /** Lets go of deliveries, whether or not they have a result in Redis. */
    void release(List<Delivery> deliveries);
}
