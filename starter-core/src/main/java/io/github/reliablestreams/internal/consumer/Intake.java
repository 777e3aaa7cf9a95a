package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.DeliveryPath;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.Outage;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The reader's side of a listener: it fetches, passes what may run to the workers, and backs off after a failure. */
final class Intake implements ReadLoop.Source {

    private static final Log log = LogFactory.getLog(Intake.class);

    private final Membership membership;
    private final Fetcher fetcher;
    private final DeliveryPath path;
    private final WorkQueue queue;
    private final Outage outage;
    private final CountDownLatch triedToJoin = new CountDownLatch(1);
    private final CountDownLatch stopped = new CountDownLatch(1);

    private long attemptStartedAt;

    Intake(Subscription subscription, Membership membership, Fetcher fetcher, DeliveryPath path, WorkQueue queue) {
        this.membership = membership;
        this.fetcher = fetcher;
        this.path = path;
        this.queue = queue;
        this.outage = new Outage(log, "Reading for " + subscription.label());
    }

    @Override
    public List<Delivery> fetch() throws InterruptedException {
        attemptStartedAt = System.nanoTime();
        membership.ensure();
        triedToJoin.countDown();
        Optional<List<Delivery>> fetched = fetcher.fetch();
        if (fetched.filter(List::isEmpty).isPresent()) {
            outage.succeeded();
        }
        return fetched.orElse(List.of());
    }

    @Override
    public void dispatch(List<Delivery> deliveries) {
        List<Delivery> admitted = path.admit(deliveries);
        queue.bypassed(deliveries.stream().filter(Delivery::isDiscarded).count());
        if (!queue.offer(admitted)) {
            admitted.forEach(path::handBack);
        }
        outage.succeeded();
    }

    @Override
    public void failed(Throwable failure) {
        triedToJoin.countDown();
        membership.doubtEverything();
        try {
            if (stopped.getCount() > 0) {
                stopped.await(outage.failed(failure, attemptStartedAt), NANOSECONDS);
            }
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    /** Waits until the group exists, or the first attempt to create it has failed. */
    void awaitFirstAttempt(long deadline) throws InterruptedException {
        triedToJoin.await(deadline - System.nanoTime(), NANOSECONDS);
    }

    /** Ends the fetch in progress, and hands back what has not started. */
    void stop() {
        stopped.countDown();
        queue.close().forEach(path::handBack);
        fetcher.interrupt();
    }
}
