package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.DeliveryPath;
import io.github.reliablestreams.internal.delivery.Result;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.LogBudget;
import io.github.reliablestreams.internal.observe.TaskMonitor;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** The threads that run one listener's handlers, and the timeout on each run. */
final class Workers {

    private static final Log log = LogFactory.getLog(Workers.class);

    /** How long an interrupted handler gets to end before its worker is replaced. */
    private static final long PATIENCE = SECONDS.toNanos(1);

    private static final int LEAST_REPLACEMENTS = 16;

    private final Subscription subscription;
    private final ThreadFactory threads;
    private final WorkQueue queue;
    private final DeliveryPath path;

    private final Throttle throttle;
    private final long leaseNanos;
    private final long timeoutNanos;
    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final LogBudget stuckLog;
    private final TaskMonitor monitor;

    Workers(Parts parts, ThreadFactory threads, Throttle throttle) {
        this.subscription = parts.subscription();
        this.threads = threads;
        this.queue = parts.queue();
        this.path = parts.path();
        this.throttle = throttle;
        // No other consumer can take a broadcast entry, so it may wait for any time.
        this.leaseNanos = subscription.isBroadcast()
                ? Long.MAX_VALUE / 4
                : subscription.settings().lease().toNanos();
        this.timeoutNanos = subscription.settings().handlerTimeout().toNanos();
        this.stuckLog = new LogBudget(parts.redis().scheduler(), log, "stuck handlers of " + subscription.label());
        this.monitor = new TaskMonitor(parts.redis().scheduler(), log, "A worker of " + subscription.label());
    }

    void start() {
        for (int i = 0; i < subscription.settings().concurrency(); i++) {
            addWorker();
        }
    }

    /** Fails runs that took too long, replaces workers that ignored that, and hands back what waited too long. */
    void supervise() {
        long now = System.nanoTime();
        queue.removeStale(now - leaseNanos).forEach(path::handBack);
        workers.forEach(worker -> worker.supervise(now));
    }

    /** Interrupts the runs that are still going and hands their entries back. Returns how many there were. */
    long abandon(StopCause cause) {
        return workers.stream().filter(worker -> worker.abandon(cause)).count();
    }

    boolean includeCurrentThread() {
        return workers.stream().anyMatch(worker -> worker.thread == Thread.currentThread());
    }

    boolean areAllStuck() {
        return stuckInPlace() >= subscription.settings().concurrency();
    }

    /** Returns why handlers can't run, if workers are stuck and no more may replace them. */
    Optional<String> problem() {
        long stuck = stuckInPlace();
        return stuck == 0
                ? Optional.empty()
                : Optional.of("Too many handlers of " + subscription.label() + " have ignored the interrupt at"
                        + " handler-timeout, so " + stuck + " of its workers can't be replaced");
    }

    private static long firstFetchedAt(List<Delivery> deliveries) {
        long first = deliveries.get(0).fetchedAt();
        for (int i = 1; i < deliveries.size(); i++) {
            first += Math.min(deliveries.get(i).fetchedAt() - first, 0);
        }
        return first;
    }

    private static boolean mayStart(List<Delivery> deliveries) {
        for (int i = 0; i < deliveries.size(); i++) {
            if (!deliveries.get(i).origin().mayStart()) {
                return false;
            }
        }
        return true;
    }

    private long stuckInPlace() {
        return workers.stream().filter(Worker::isStuckInPlace).count();
    }

    private void addWorker() {
        Worker worker = new Worker();
        workers.add(worker);
        worker.thread.start();
    }

    /** Whoever takes {@code current} away, the worker or its supervisor, settles those deliveries. */
    private final class Worker {

        private final Thread thread = threads.newThread(this::work);

        private @Nullable List<Delivery> current;
        private long startedAt;
        private boolean interrupted;
        private boolean reportedStuck;
        private boolean replaced;
        private boolean abandoned;

        private void work() {
            try {
                boolean wanted = true;
                while (wanted) {
                    List<Delivery> next = queue.take();
                    wanted = !next.isEmpty() && run(next);
                }
            } finally {
                workers.remove(this);
            }
        }

        /** Makes one handler call, and tells whether this worker is still wanted. */
        private boolean run(List<Delivery> deliveries) {
            long takenAt = System.nanoTime();
            long occupied = leaseNanos;
            try {
                // After a freeze, an entry fetched more than a lease ago may be another consumer's by now.
                long staleAt = firstFetchedAt(deliveries) + leaseNanos;
                boolean throttled = throttle.isOn() && deliveries.get(0).hasHandler();
                boolean hasTurn = !throttled || throttle.awaitTurn(deliveries.size(), staleAt);
                long start = throttled ? System.nanoTime() : takenAt;
                if (hasTurn && start - staleAt <= 0 && mayStart(deliveries) && begin(deliveries, start)) {
                    List<Result> results = path.run(deliveries);
                    long endedAt = System.nanoTime();
                    occupied = endedAt - takenAt;
                    if (end()) {
                        path.settle(deliveries, results, endedAt - start);
                    }
                } else {
                    deliveries.forEach(path::handBack);
                }
            } catch (RuntimeException | Error outsideTheHandler) {
                // Such as running out of memory.
                end();
                path.drop(deliveries);
                monitor.failed(outsideTheHandler, takenAt);
            }
            if (!replaced) {
                queue.finished(occupied);
            }
            return !replaced;
        }

        /** Tells whether the result is still this worker's to settle. After it, the supervisor changes nothing. */
        private synchronized boolean end() {
            boolean ours = current != null;
            current = null;
            interrupted = false;
            reportedStuck = false;
            Thread.interrupted();
            return ours;
        }

        private synchronized boolean begin(List<Delivery> deliveries, long now) {
            current = abandoned ? null : deliveries;
            startedAt = now;
            return !abandoned;
        }

        private synchronized void supervise(long now) {
            long nanos = now - startedAt;
            if (current != null && nanos >= timeoutNanos) {
                path.settle(current, path.timedOut(current, thread), nanos);
                interrupt();
            } else if (interrupted && !replaced && !abandoned && nanos - timeoutNanos >= PATIENCE) {
                replace(nanos);
            }
        }

        private void replace(long nanos) {
            int concurrency = subscription.settings().concurrency();
            replaced = workers.size() - concurrency < Math.max(concurrency, LEAST_REPLACEMENTS);
            if (replaced) {
                addWorker();
                queue.finished(nanos);
            }
            if (!reportedStuck && stuckLog.allows()) {
                log.error("A handler of " + subscription.label() + " ignored the interrupt at handler-timeout and still"
                        + " occupies thread '" + thread.getName() + "'. "
                        + (replaced ? "A new worker takes its place." : "Too many do, so it is not replaced.")
                        + " Give its blocking calls timeouts of their own.");
            }
            reportedStuck = true;
        }

        private synchronized boolean isStuckInPlace() {
            return reportedStuck && !replaced;
        }

        private synchronized boolean abandon(StopCause cause) {
            abandoned = true;
            if (current == null) {
                return false;
            }
            if (cause.isHandlerOn(thread)) {
                path.forsake(current);
            } else {
                current.forEach(path::handBack);
            }
            interrupt();
            return true;
        }

        private void interrupt() {
            current = null;
            interrupted = true;
            thread.interrupt();
        }
    }
}
