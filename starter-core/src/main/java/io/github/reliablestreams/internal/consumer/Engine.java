package io.github.reliablestreams.internal.consumer;

import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.runtime.Scheduler;
import io.github.reliablestreams.internal.runtime.Threads;
import io.github.reliablestreams.internal.send.Sender;
import io.github.reliablestreams.internal.store.Redis;
import java.util.concurrent.ThreadFactory;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/**
 * What all of an application's listeners share.
 *
 * @param virtualThreads whether handlers run on virtual threads
 */
public record Engine(Redis redis, Sender sender, Meters meters, Scheduler scheduler, boolean virtualThreads) {

    /** Starts a listener that may hold entries of so many bytes. It joins its group in the background. */
    public Listener start(Subscription subscription, long mostBytes) {
        ThreadFactory threads = virtualThreads
                ? new VirtualThreadTaskExecutor(Threads.name(subscription.id())).getVirtualThreadFactory()
                : Threads.daemons(subscription.id());
        Listener listener = new Listener(subscription, redis, sender, meters, threads, mostBytes);
        listener.start();
        return listener;
    }
}
