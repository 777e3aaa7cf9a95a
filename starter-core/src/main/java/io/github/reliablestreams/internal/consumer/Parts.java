package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.delivery.DeliveryPath;
import io.github.reliablestreams.internal.delivery.DeliveryReport;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.Meters;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import io.github.reliablestreams.internal.observe.TaskMonitors;
import io.github.reliablestreams.internal.runtime.Threads;
import io.github.reliablestreams.internal.send.Sender;
import io.github.reliablestreams.internal.store.ConsumerName;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.store.IdempotencyStore;
import io.github.reliablestreams.internal.store.PartitionRecord;
import io.github.reliablestreams.internal.store.Redis;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.commons.logging.Log;

/** What all partitions of one running listener share. */
record Parts(
        Subscription subscription,
        Redis redis,
        Sender sender,
        String consumer,
        PartitionRecord partitionRecord,
        IdempotencyStore idempotency,
        Holdings holdings,
        WorkQueue queue,
        DeliveryPath path,
        DeliveryReport report,
        TaskMonitors monitors,
        ExecutorService writers) {

    static Parts of(Subscription subscription, Redis redis, Sender sender, Meters meters, long mostBytes) {
        ListenerSettings settings = subscription.settings();
        IdempotencyStore idempotency =
                new IdempotencyStore(redis, subscription.stream(), subscription.group(), settings.idempotencyTtl());
        return new Parts(
                subscription,
                redis,
                sender,
                ConsumerName.unique(settings.lease()),
                new PartitionRecord(redis, subscription.stream(), subscription.partitions()),
                idempotency,
                new Holdings(mostBytes, subscription.messagesAtOnce()),
                new WorkQueue(settings.concurrency(), subscription.batchSize()),
                new DeliveryPath(subscription, idempotency),
                new DeliveryReport(subscription, meters, redis.scheduler()),
                new TaskMonitors(redis.scheduler()),
                new ThreadPoolExecutor(
                        0,
                        Integer.MAX_VALUE,
                        60,
                        SECONDS,
                        new SynchronousQueue<>(),
                        Threads.daemons(subscription.id() + "-results"),
                        new ThreadPoolExecutor.DiscardPolicy()));
    }

    GroupStore store(String key) {
        return new GroupStore(redis, key, subscription.group(), consumer);
    }

    /** Follows a task that the listener can't do without. It takes the start of a sentence, such as "Reading". */
    TaskMonitor watch(Log log, String task, String key) {
        return monitors.watch(log, task + " for " + subscription.label(key));
    }
}
