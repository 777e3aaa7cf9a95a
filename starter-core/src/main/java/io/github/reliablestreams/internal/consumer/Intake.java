package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.delivery.Batcher;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.DeliveryPath;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.Outage;
import io.github.reliablestreams.internal.redis.GroupStore;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** The reader's side of a listener: it fetches, passes what may run to the workers, and backs off after a failure. */
final class Intake implements ReadLoop.Source {

    private static final Log log = LogFactory.getLog(Intake.class);

    private final Membership membership;
    private final Fetcher fetcher;
    private final DeliveryPath path;
    private final WorkQueue queue;
    private final Holdings holdings;
    private final Outage outage;

    /** Idempotency keys are checked on another thread, so that Redis has the next read to work on meanwhile. */
    private final Batcher<Delivery> reservations;

    private final CountDownLatch triedToJoin = new CountDownLatch(1);
    private final CountDownLatch stopped = new CountDownLatch(1);

    private long attemptStartedAt;

    Intake(
            Subscription subscription,
            Membership membership,
            Fetcher fetcher,
            DeliveryPath path,
            WorkQueue queue,
            Holdings holdings,
            Executor writers) {
        this.membership = membership;
        this.fetcher = fetcher;
        this.path = path;
        this.queue = queue;
        this.holdings = holdings;
        this.outage = new Outage(log, "Reading for " + subscription.label());
        this.reservations = new Batcher<>(
                writers,
                GroupStore.RESERVATIONS_AT_ONCE,
                new Outage(log, "Checking idempotency keys for " + subscription.label()),
                prepared -> {
                    path.reserve(prepared);
                    release(prepared);
                });
    }

    @Override
    public List<Delivery> fetch() throws InterruptedException {
        attemptStartedAt = System.nanoTime();
        membership.ensure();
        triedToJoin.countDown();
        Optional<List<Delivery>> fetched = fetcher.fetch();
        if (fetched.isPresent()) {
            outage.succeeded();
        }
        return fetched.orElse(List.of());
    }

    @Override
    public void dispatch(List<Delivery> deliveries) {
        try {
            path.prepare(deliveries);
        } catch (RuntimeException | Error failure) {
            // After a failure the reader hands back whatever this consumer owns and doesn't hold.
            holdings.remove(deliveries);
            throw failure;
        }
        queue.expect(deliveries.size());
        if (path.hasIdempotencyKeys()) {
            reservations.addAll(deliveries);
        } else {
            release(deliveries);
        }
    }

    private void release(List<Delivery> deliveries) {
        queue.offer(deliveries).forEach(path::handBack);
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
