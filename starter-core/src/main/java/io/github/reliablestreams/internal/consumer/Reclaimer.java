package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.delivery.DeadLetterWriter;
import io.github.reliablestreams.internal.delivery.DeliveryReport;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.Outage;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.redis.ConsumerName;
import io.github.reliablestreams.internal.redis.GroupStore;
import io.github.reliablestreams.internal.redis.Parking;
import io.github.reliablestreams.internal.redis.RedisFailure;
import io.github.reliablestreams.internal.redis.Schedule;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Finds entries whose owner has stopped renewing them, and parks them as due, so that the next instance with room
 * takes them. It also removes those of our consumers that are gone.
 */
final class Reclaimer {

    static final Duration INTERVAL = Duration.ofSeconds(1);

    private static final Log log = LogFactory.getLog(Reclaimer.class);

    /** After an outage every lease looks expired. Live owners reconnect and renew within this time. */
    private static final long GRACE = SECONDS.toNanos(4);

    /** A server that answers this late has been away, even though no command failed. */
    private static final long LONGEST_GAP = INTERVAL.plusMillis(1500).toNanos();

    private static final int PAGES_PER_CONSUMER = 10;

    /** Entries with no owner are rare, and looking for them costs an idle listener a command. */
    private static final int RUNS_BETWEEN_ADOPTIONS = 5;

    private final Subscription subscription;
    private final DeliveryReport report;
    private final GroupStore store;
    private final Membership membership;
    private final DueClock clock;
    private final DeadLetterWriter deadLetters;
    private final Outage outage;

    private boolean steady;
    private long steadySince;
    private long lastRunAt;
    private long runs;

    Reclaimer(Parts parts, GroupStore store, Membership membership, DueClock clock, DeadLetterWriter deadLetters) {
        this.subscription = parts.subscription();
        this.report = parts.report();
        this.store = store;
        this.membership = membership;
        this.clock = clock;
        this.deadLetters = deadLetters;
        this.outage = parts.watch(log, "Reclaiming entries", store.key());
    }

    void run() {
        long startedAt = System.nanoTime();
        try {
            GroupStore.Survey survey = store.survey(subscription.settings().lease());
            clock.update(survey.schedule());
            noteWaitingLetters(survey.members());
            if (runs++ % RUNS_BETWEEN_ADOPTIONS == 0) {
                adoptOwnerless();
            }
            if (isPastGrace()) {
                survey.members().forEach(member -> inspect(member, survey.schedule()));
            }
            lastRunAt = System.nanoTime();
            outage.succeeded();
        } catch (RedisFailure failure) {
            steady &= !failure.isPassing();
            lastRunAt = System.nanoTime();
            if (!failure.isPassing()) {
                outage.failed(failure, startedAt);
            }
        }
    }

    private void noteWaitingLetters(List<GroupStore.Member> members) {
        Optional<GroupStore.Member> owner = members.stream()
                .filter(member -> member.name().equals(ConsumerName.WAITING_LETTERS))
                .findAny();
        long waiting = owner.map(GroupStore.Member::pending).orElse(0L);
        deadLetters.noteWaiting(
                waiting, members.stream().mapToLong(GroupStore.Member::pending).sum());
        if (owner.isPresent() && waiting == 0) {
            store.removeConsumer(ConsumerName.WAITING_LETTERS);
        }
    }

    private void adoptOwnerless() {
        GroupStore.Adopted adopted = store.adoptOwnerless();
        adopted.lost().forEach(id -> report.lost(store.key(), id));
        if (adopted.parked() > 0) {
            report.reclaimed(adopted.parked());
            clock.dueIn(0);
            // There may be more than a page of them.
            runs = 0;
        }
    }

    private boolean isPastGrace() {
        long now = System.nanoTime();
        if (!steady || now - lastRunAt > LONGEST_GAP) {
            steady = true;
            steadySince = now;
        }
        return now - steadySince >= GRACE;
    }

    private void inspect(GroupStore.Member member, Schedule schedule) {
        ListenerSettings settings = subscription.settings();
        String name = member.name();
        if (name.equals(ConsumerName.WAITING_LETTERS)) {
            return;
        }
        boolean parking = name.equals(ConsumerName.PARKING);
        Optional<Duration> ourLease = parking ? Optional.of(settings.lease()) : ConsumerName.leaseOf(name);
        long lease = ourLease.orElse(settings.foreignLease()).toMillis();
        if (member.pending() == 0) {
            if (ourLease.isPresent() && member.idleMillis() > lease && !name.equals(store.consumer())) {
                store.removeConsumer(name);
            }
        } else if (name.equals(store.consumer())) {
            membership.handBackUnseen(lease);
        } else if (!parking) {
            reclaim(name, lease);
        } else if (member.pending() > schedule.size()) {
            // Someone has deleted the due times, and without one an entry would stay parked for good.
            store.forEachPage(name, 0, Integer.MAX_VALUE, store::reschedule);
        }
    }

    private void reclaim(String owner, long leaseMillis) {
        store.forEachPage(owner, leaseMillis, PAGES_PER_CONSUMER, ids -> {
            int taken = membership.release(owner, leaseMillis, ids, Parking.Reason.ABANDONED);
            if (taken > 0) {
                report.reclaimed(taken);
                log.info("Reclaimed " + taken + (taken == 1 ? " entry" : " entries") + " for "
                        + subscription.label(store.key()) + " from consumer " + Text.quote(owner)
                        + ", whose lease has passed");
            }
        });
    }
}
