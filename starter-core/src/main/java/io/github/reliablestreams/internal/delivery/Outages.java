package io.github.reliablestreams.internal.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.config.RetrySettings;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.FailureStore;
import io.github.reliablestreams.internal.store.FailureStore.Outage;
import io.github.reliablestreams.internal.store.FailureStore.Report;
import io.github.reliablestreams.internal.store.ParkedEntries;
import io.github.reliablestreams.internal.store.Shelf;
import io.github.reliablestreams.internal.task.Loop;
import io.github.reliablestreams.internal.task.Tasks;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * Knows which of a listener's methods are in an outage. It reports their failures and successes to Redis, where those of
 * all instances are put together, and after each answer has the {@link Shelves} probed or emptied.
 */
public final class Outages {

    private static final Log log = LogFactory.getLog(Outages.class);

    private static final int PROBES_IN_OUTAGE_AFTER = 4;

    private final Subscription subscription;
    private final RetrySettings settings;
    private final boolean enabled;
    private final FailureStore store;
    private final Clock clock;

    /** A method's position here is its section of the shelves. */
    private final List<MethodState> methods = new ArrayList<>();

    private final IdentityHashMap<@Nullable Route, MethodState> byRoute = new IdentityHashMap<>();
    private final Set<MethodState> announced = new HashSet<>();
    private final AtomicBoolean hasParked = new AtomicBoolean();
    private final Shelves shelves;
    private final long betweenReports;
    private final long betweenProbes;
    private final Loop loop;

    private volatile long reportedAt;

    public Outages(Subscription subscription, FailureStore store, Tasks tasks) {
        this.subscription = subscription;
        this.settings = subscription.settings().retry();
        // A dead-letter listener has no attempts to save, and may wait long for the success that would end an outage.
        this.enabled = settings.ridesOutOutages() && !subscription.takesDeadLetters();
        this.store = store;
        this.clock = tasks.scheduler();
        long after = settings.outageAfter().toNanos();
        this.betweenReports = Math.min(Math.max(after / 20, MILLISECONDS.toNanos(50)), SECONDS.toNanos(1));
        this.betweenProbes = Math.max(after / PROBES_IN_OUTAGE_AFTER, betweenReports);
        this.reportedAt = clock.monotonicTime() - betweenProbes;
        this.shelves = new Shelves(methods, settings.outageAfter());
        this.loop = tasks.routine("Watching for outages of " + subscription.label(), this::step);
        Routes routes = subscription.routes();
        routes.all()
                .distinct()
                .sorted(Comparator.comparing(routes::nameOf))
                .forEach(route -> add(route, routes.nameOf(route)));
        add(null, "");
    }

    public boolean isInOutage(Delivery delivery) {
        return methodOf(delivery).isInOutage();
    }

    /** Tells whether a delivery may run. A new message always may, and in an outage a retry only as a probe. */
    public boolean admits(Delivery delivery) {
        return delivery.entry().past() != Entry.Past.FAILED
                || methodOf(delivery).admitsRetry();
    }

    public long shelfScoreOf(Delivery delivery) {
        return Shelf.scoreOf(Math.min(methods.indexOf(methodOf(delivery)), Shelf.SECTIONS - 1), delivery.id());
    }

    /** Takes a failure that will be retried. A dead letter has its own record. */
    public void noteFailure(Delivery delivery, Failure failure) {
        boolean counts = enabled && delivery.route() != null && failure.kind().isRetryable();
        methodOf(delivery).failed(delivery.origin().key(), delivery.entry(), failure, counts);
        reportWithin(betweenReports);
    }

    /** Takes settled deliveries, and looks only at the last success in each run of one method's. */
    public void noteSuccesses(List<Delivery> deliveries) {
        Route noted = null;
        for (int i = deliveries.size() - 1; enabled && i >= 0; i--) {
            Delivery delivery = deliveries.get(i);
            if (delivery.route() != noted && delivery.outcome().kind() == Outcome.Kind.SUCCESS) {
                noted = delivery.route();
                // Other instances may be failing, and have to hear of it well before an outage would begin.
                reportWithin(methodOf(delivery).succeeded(delivery.id()) ? 0 : betweenProbes);
            }
        }
    }

    /** Learns what a feed's survey has found. */
    public void noteParked(Shelves.Owner feed, ParkedEntries parked) {
        if (parked.size() > 0) {
            hasParked.set(true);
        }
        if (parked.shelved() > 0) {
            shelves.note(feed);
            reportWithin(betweenReports);
        }
    }

    private void add(@Nullable Route route, String name) {
        MethodState method = new MethodState(name, betweenProbes, clock);
        methods.add(method);
        byRoute.put(route, method);
    }

    private MethodState methodOf(Delivery delivery) {
        return requireNonNull(byRoute.get(delivery.route()));
    }

    /** Takes the time since the last report. */
    private void reportWithin(long nanos) {
        loop.wakeWithin(Math.max(reportedAt + nanos - clock.monotonicTime(), 0));
    }

    private long step() {
        reportedAt = clock.monotonicTime();
        List<Report> reports = methods.stream().map(MethodState::beginReport).toList();
        List<Outage> outages = store.report(reports, hasParked.getAndSet(false), settings);
        for (int i = 0; i < methods.size(); i++) {
            methods.get(i).endReport(reports.get(i), outages.get(i));
            announce(methods.get(i));
        }
        shelves.attend();
        return methods.stream().anyMatch(MethodState::isOutageInSight) ? betweenReports : Loop.IDLE;
    }

    private void announce(MethodState method) {
        boolean inOutage = method.isInOutage();
        if (inOutage && announced.add(method)) {
            log.error(
                    describe(method) + " is in an outage: it has failed for " + Text.of(settings.outageAfter())
                            + " with no success. For up to " + Text.of(settings.maxOutage())
                            + " failures cost no attempts, and"
                            + " retries wait. They resume by themselves at the first success, so mend what the method depends on.");
        } else if (!inOutage && announced.remove(method)) {
            log.warn(describe(method)
                    + " is no longer in an outage, since it has succeeded, nothing waits, or retry.max-outage has"
                    + " passed. The waiting retries resume, and failures cost attempts again.");
        }
    }

    private String describe(MethodState method) {
        return "The method of " + subscription.label() + " that takes " + Text.quote(method.name());
    }
}
