package io.github.reliablestreams.internal.feed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.ConsumerName;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.store.GroupStore.Member;
import io.github.reliablestreams.internal.store.GroupStore.Survey;
import io.github.reliablestreams.internal.store.ParkedEntries;
import io.github.reliablestreams.internal.store.Parking;
import io.github.reliablestreams.internal.task.Loop;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Surveys the group. It parks, as due, the entries whose owner has stopped renewing them, so that the next instance
 * with room takes them. It also removes those of the library's consumers that are gone.
 */
final class Reclaimer {

    private static final Log log = LogFactory.getLog(Reclaimer.class);

    private static final long BUSY_INTERVAL = SECONDS.toNanos(1);
    private static final long LONGEST_INTERVAL_MILLIS = 10_000;

    /** After an outage every lease looks expired. Live owners reconnect and renew within this time. */
    private static final long GRACE = SECONDS.toNanos(4);

    private static final int PAGES_PER_CONSUMER = 50;

    private final GroupFeed feed;
    private final GroupStore store;
    private final ListenerSettings settings;
    private final Loop loop;

    private volatile boolean otherInstances;

    Reclaimer(GroupFeed feed) {
        this.feed = feed;
        this.store = feed.store;
        this.settings = feed.subscription.settings();
        this.loop = feed.context.tasks().routine("Reclaiming entries for " + feed.label(), this::survey);
    }

    void lookNow() {
        loop.wake();
    }

    /** Tells whether the last survey found another instance that is alive. */
    boolean seesOtherInstances() {
        return otherInstances;
    }

    private long survey() {
        Survey survey = store.survey(settings.lease(), feed.lookout.last().parked());
        feed.noteParked(survey.parked());
        feed.context.outages().noteParked(feed, survey.parked());
        long letters = survey.pendingOf(ConsumerName.WAITING_LETTERS::equals);
        feed.settler.deadLetterWriter().noteWaiting(letters, survey.pendingOf(name -> true));
        if (survey.ownerless() > 0) {
            adoptOwnerless();
        }
        boolean pastGrace = feed.lookout.hasBeenSteadyFor(GRACE);
        boolean busy = survey.ownerless() > 0;
        boolean others = false;
        long shortestLease =
                Math.min(settings.lease().toMillis(), settings.foreignLease().toMillis());
        for (Member member : survey.members()) {
            busy |= member.pending() > 0 || isGone(member);
            if (!member.name().equals(store.consumer())) {
                long lease = leaseOf(member).toMillis();
                others |= isInstance(member) && member.idleMillis() <= lease;
                shortestLease = Math.min(shortestLease, lease);
            }
        }
        otherInstances = others;
        if (pastGrace) {
            survey.members().forEach(member -> inspect(member, survey.parked()));
        }
        return busy ? BUSY_INTERVAL : quietInterval(shortestLease);
    }

    /**
     * While nothing is pending, it is enough to look again before any lease could pass. The chance part keeps the
     * surveys of many listeners apart.
     */
    private static long quietInterval(long shortestLeaseMillis) {
        long millis = Math.min(shortestLeaseMillis * 2 / 3, LONGEST_INTERVAL_MILLIS);
        return MILLISECONDS.toNanos(millis + ThreadLocalRandom.current().nextLong(millis / 10 + 1));
    }

    private void inspect(Member member, ParkedEntries parked) {
        String name = member.name();
        if (isGone(member)) {
            store.removeConsumer(name);
        } else if (member.pending() == 0 || name.equals(ConsumerName.WAITING_LETTERS)) {
            return;
        } else if (name.equals(store.consumer())) {
            feed.membership.handBackUnseen(settings.lease().toMillis());
        } else if (!name.equals(ConsumerName.PARKING)) {
            reclaim(name, leaseOf(member).toMillis());
        } else if (member.pending() > parked.size()) {
            // Someone has deleted the due times, and without one an entry would stay parked for good.
            store.forEachPage(name, 0, Integer.MAX_VALUE, store::reschedule);
        }
    }

    private void reclaim(String owner, long leaseMillis) {
        store.forEachPage(owner, leaseMillis, PAGES_PER_CONSUMER, ids -> {
            int taken = feed.membership.release(owner, leaseMillis, ids, Parking.Reason.ABANDONED);
            if (taken > 0) {
                feed.report.reclaimed(taken);
                log.info("Reclaimed " + taken + (taken == 1 ? " entry" : " entries") + " for " + feed.label()
                        + " from consumer " + Text.quote(owner) + ", whose lease has passed");
                // Some may have become suspects, which the next survey reports.
                lookNow();
            }
        });
    }

    private void adoptOwnerless() {
        GroupStore.Adopted adopted = store.adoptOwnerless();
        adopted.lost().forEach(id -> feed.report.lost(store.key(), id));
        feed.report.reclaimed(adopted.parked());
        lookNow();
    }

    /** Tells whether it is one of the library's consumers that owns nothing and is no longer needed. */
    private boolean isGone(Member member) {
        if (member.pending() > 0 || member.name().equals(store.consumer())) {
            return false;
        }
        return member.name().equals(ConsumerName.WAITING_LETTERS)
                || ((member.name().equals(ConsumerName.PARKING) || isInstance(member))
                        && member.idleMillis() > leaseOf(member).toMillis());
    }

    private static boolean isInstance(Member member) {
        return ConsumerName.leaseOf(member.name()).isPresent();
    }

    private Duration leaseOf(Member member) {
        return member.name().equals(ConsumerName.PARKING)
                ? settings.lease()
                : ConsumerName.leaseOf(member.name()).orElse(settings.foreignLease());
    }
}
