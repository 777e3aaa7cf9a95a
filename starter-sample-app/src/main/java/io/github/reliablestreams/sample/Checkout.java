package io.github.reliablestreams.sample;

import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.sample.OrderEvent.CancelIfUnpaid;
import io.github.reliablestreams.sample.OrderEvent.OrderCreated;
import java.math.BigDecimal;
import java.time.Duration;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Saves an order and its first events in one transaction, so that no crash leaves one without the others. */
@Service
class Checkout {

    private static final Duration TIME_TO_PAY = Duration.ofMinutes(30);

    private final StreamTemplate streams;
    private final OrderBook orders;

    Checkout(StreamTemplate streams, OrderBook orders) {
        this.streams = streams;
        this.orders = orders;
    }

    @Transactional
    OrderCreated place(String item, BigDecimal amount, String card) {
        OrderCreated order = new OrderCreated(orders.open(item, amount), item, amount, card);
        streams.sendAfterCommit(OrderEvent.STREAM, order.keyed());
        streams.sendAfterCommit(
                OrderEvent.STREAM,
                new CancelIfUnpaid(order.orderId())
                        .keyed()
                        .delay(TIME_TO_PAY)
                        .scheduleId(CancelIfUnpaid.scheduleId(order.orderId())));
        return order;
    }
}
