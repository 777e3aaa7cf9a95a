package io.github.reliablestreams.sample;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterListener;
import io.github.reliablestreams.sample.OrderEvent.OrderCreated;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Marks an order as failed when billing gives it up. Its dead letter stays, and a replay can still pay the order. */
@Component
class Support {

    private static final Logger log = LoggerFactory.getLogger(Support.class);

    private final OrderBook orders;

    Support(OrderBook orders) {
        this.orders = orders;
    }

    @DeadLetterListener(stream = OrderEvent.STREAM, group = "billing")
    void markFailed(OrderCreated order, DeadLetter letter) {
        log.info(
                "Order {}: dead letter in orders:dlq after attempt {}: {}",
                order.orderId(),
                letter.attempts(),
                letter.errorReason());
        orders.advance(order.orderId(), OrderBook.Status.FAILED);
    }
}
