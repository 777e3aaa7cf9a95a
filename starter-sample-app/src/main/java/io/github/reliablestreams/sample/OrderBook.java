package io.github.reliablestreams.sample;

import java.time.Duration;
import java.util.Optional;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Component;

/** How each order ended, kept for a day in the same Redis through the application's ordinary connection. */
@Component
class OrderBook {

    enum Status {
        OPEN,
        SHIPPED,
        FAILED
    }

    private static final Duration KEEP = Duration.ofDays(1);

    private final StringRedisTemplate redis;

    OrderBook(StringRedisTemplate redis) {
        this.redis = redis;
    }

    String open() {
        String orderId = String.valueOf(redis.opsForValue().increment("order-number"));
        set(orderId, Status.OPEN);
        return orderId;
    }

    void set(String orderId, Status status) {
        redis.opsForValue().set("order:" + orderId, status.name(), KEEP);
    }

    Optional<Status> status(String orderId) {
        return Optional.ofNullable(redis.opsForValue().get("order:" + orderId)).map(Status::valueOf);
    }
}
