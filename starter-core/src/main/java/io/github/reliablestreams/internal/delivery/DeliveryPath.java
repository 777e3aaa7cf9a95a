package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.internal.config.ListenerSettings;
import io.github.reliablestreams.internal.delivery.Failure.Kind;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.redis.Entry;
import io.github.reliablestreams.internal.redis.GroupStore;
import io.github.reliablestreams.internal.redis.IdempotencyKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/**
 * The steps that every entry takes, whether it is new, retried or reclaimed: decode, check the idempotency key, invoke,
 * choose an outcome, settle. Only settling acknowledges.
 */
public final class DeliveryPath {

    private static final Log log = LogFactory.getLog(DeliveryPath.class);

    private final Subscription subscription;
    private final ListenerSettings settings;
    private final GroupStore store;
    private final Settler settler;
    private final RetryPolicy retries;
    private final boolean hasIdempotencyKeys;
    private final AtomicBoolean warnedOfUnmatched = new AtomicBoolean();

    public DeliveryPath(Subscription subscription, GroupStore store, Settler settler) {
        this.subscription = subscription;
        this.settings = subscription.settings();
        this.store = store;
        this.settler = settler;
        this.retries = new RetryPolicy(settings.retry());
        Route otherTypes = subscription.otherTypes();
        this.hasIdempotencyKeys = (otherTypes != null && otherTypes.hasIdempotencyKey())
                || subscription.routes().values().stream().anyMatch(Route::hasIdempotencyKey);
    }

    /**
     * Checks a whole fetch's idempotency keys in one round trip. Returns the deliveries that may run, and settles the
     * rest. If it throws, it has handed back those that it had not settled.
     */
    public List<Delivery> admit(List<Delivery> fetched) {
        if (!hasIdempotencyKeys) {
            return fetched;
        }
        List<Delivery> decoded =
                fetched.stream().filter(this::findIdempotencyKey).toList();
        try {
            Iterator<GroupStore.Reservation> reservations = reserve(decoded).iterator();
            return decoded.stream()
                    .filter(delivery -> delivery.idempotencyKey() == null || mayRun(delivery, reservations.next()))
                    .toList();
        } catch (RuntimeException | Error failure) {
            decoded.forEach(this::handBack);
            throw failure;
        }
    }

    /** Runs a delivery's handler, and returns the result for the caller to settle unless it has timed out. */
    public Result run(Delivery delivery) {
        try {
            Invocation invocation = delivery.invocation();
            if (invocation == null) {
                Route route = route(delivery.entry());
                if (route == null) {
                    return unmatched(delivery);
                }
                invocation = route.decode(delivery.entry());
            }
            invoke(invocation, 0);
            return Result.SUCCESS;
        } catch (Throwable thrown) {
            return retries.resultOf(thrown, delivery.entry().attempt());
        }
    }

    /** Returns the result of a run that is still going at {@code handler-timeout}, and shows where it is. */
    public Result timedOut(Delivery delivery, Thread worker) {
        String reason =
                "The handler was still running after its handler-timeout of " + Text.of(settings.handlerTimeout());
        TimeoutException where = new TimeoutException(reason);
        where.setStackTrace(worker.getStackTrace());
        return retries.resultOf(
                new Failure(Kind.TIMEOUT, reason, where), delivery.entry().attempt());
    }

    public void settle(Delivery delivery, Result result, long nanos) {
        settler.settle(delivery, result, nanos);
    }

    public void handBack(Delivery delivery) {
        settle(delivery, Result.HANDED_BACK, 0);
    }

    private boolean findIdempotencyKey(Delivery delivery) {
        try {
            Route route = route(delivery.entry());
            if (route != null && route.hasIdempotencyKey()) {
                Invocation invocation = route.decode(delivery.entry());
                delivery.prepare(
                        invocation, new IdempotencyKey(invocation.message().type(), invocation.idempotencyKey()));
            }
            return true;
        } catch (Throwable thrown) {
            settle(delivery, retries.resultOf(thrown, delivery.entry().attempt()), 0);
            return false;
        }
    }

    private List<GroupStore.Reservation> reserve(List<Delivery> deliveries) {
        List<String> ids = new ArrayList<>();
        List<IdempotencyKey> keys = new ArrayList<>();
        for (Delivery delivery : deliveries) {
            IdempotencyKey key = delivery.idempotencyKey();
            if (key != null) {
                ids.add(delivery.id());
                keys.add(key);
            }
        }
        // A reservation has to outlast the wait for a worker and the longest run.
        Duration ttl = settings.handlerTimeout().plus(settings.lease().multipliedBy(2));
        return ids.isEmpty() ? List.of() : store.reserve(ids, keys, ttl);
    }

    private boolean mayRun(Delivery delivery, GroupStore.Reservation reservation) {
        if (reservation != GroupStore.Reservation.RUN) {
            settle(delivery, reservation == GroupStore.Reservation.WAIT ? Result.WAITING : Result.DUPLICATE, 0);
        }
        return reservation == GroupStore.Reservation.RUN;
    }

    private @Nullable Route route(Entry entry) {
        if (entry.crashes() == Entry.Crashes.CONDEMNED) {
            throw new Failure(
                    Kind.CRASH,
                    "Three consumers died or lost Redis while they held it, the last while running nothing else",
                    null);
        }
        long limit = subscription.streamSettings().maxMessageSize();
        if (entry.fields().size() > limit) {
            throw new Failure(
                    Kind.TOO_LARGE,
                    "It has " + entry.fields().size() + " bytes, and the stream's max-message-size is " + limit,
                    null);
        }
        return subscription.route(entry.fields());
    }

    private Result unmatched(Delivery delivery) {
        if (settings.ignoreUnmatched()) {
            return Result.IGNORED;
        }
        String type = subscription.reader().type(delivery.entry().fields());
        String reason = "No method takes " + (type == null ? "a message with no type" : "type " + Text.quote(type))
                + "; the known types are " + new TreeSet<>(subscription.routes().keySet());
        if (warnedOfUnmatched.compareAndSet(false, true)) {
            log.warn(
                    reason + ". Such messages are retried, in case a newer instance knows them, and then dead-lettered."
                            + " To acknowledge them instead, set ignore-unmatched for " + subscription.label()
                            + ". If the type is in another field than "
                            + Text.quote(subscription.streamSettings().typeField())
                            + ", set the stream's type-field.");
        }
        throw new Failure(Kind.UNMATCHED, reason, null);
    }

    private void invoke(Invocation invocation, int nextInterceptor) throws Exception {
        List<DeliveryInterceptor> interceptors = subscription.interceptors();
        if (nextInterceptor == interceptors.size()) {
            invocation.run();
            return;
        }
        interceptors.get(nextInterceptor).intercept(invocation.message(), new DeliveryInterceptor.Chain() {
            @Override
            public String group() {
                return subscription.group();
            }

            @Override
            public void proceed() throws Exception {
                invoke(invocation, nextInterceptor + 1);
            }
        });
    }
}
