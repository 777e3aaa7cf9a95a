package io.github.reliablestreams.internal.delivery;

import java.util.List;

/** The feed that a delivery came from, and that its outcome goes back to. */
public interface Origin {

    /** Returns the Redis key that the feed reads. */
    String key();

    /** Tells whether handlers may start: not while the group is paused, or another instance has the partition. */
    boolean mayStart();

    /** Tells whether another instance would take an entry that this one hands back. */
    boolean isShared();

    /** Reports a delivery's outcome and writes it to Redis. It takes the time that the attempt spent on the message. */
    void settle(Delivery delivery, long nanos);

    /** Lets go of deliveries. One that was not acknowledged is still pending, for this consumer or another. */
    void release(List<Delivery> deliveries, boolean acknowledged);
}
