package io.github.reliablestreams.sample;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Component;

/** How far each order has come, kept for a day in the same Redis through the application's ordinary connection. */
@Component
class OrderBook {

    /** An order has the last of these that it has reached, so a handler that repeats or comes late undoes nothing. */
    enum Status {
        OPEN,
        FAILED,
        CANCELLED,
        PAID,
        SHIPPED
    }

    private static final Duration KEEP = Duration.ofDays(1);

    private final StringRedisTemplate redis;

    OrderBook(StringRedisTemplate redis) {
        this.redis = redis;
    }

    String open() {
        String orderId = String.valueOf(redis.opsForValue().increment("order-number"));
        reach(orderId, Status.OPEN);
        return orderId;
    }

    void reach(String orderId, Status status) {
        redis.opsForSet().add("order:" + orderId, status.name());
        redis.expire("order:" + orderId, KEEP);
    }

    Optional<Status> status(String orderId) {
        return requireNonNull(redis.opsForSet().members("order:" + orderId)).stream()
                .map(Status::valueOf)
                .max(Comparator.naturalOrder());
    }

    boolean is(String orderId, Status... anyOf) {
        return status(orderId).filter(Set.of(anyOf)::contains).isPresent();
    }
}
