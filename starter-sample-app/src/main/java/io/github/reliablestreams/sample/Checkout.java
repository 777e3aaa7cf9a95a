package io.github.reliablestreams.sample;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.sample.OrderEvent.CancelIfUnpaid;
import io.github.reliablestreams.sample.OrderEvent.OrderCreated;
import java.math.BigDecimal;
import java.time.Duration;
import org.springframework.stereotype.Component;

/** Starts an order's events. Each has the order's id as its key, so one order's events are handled in turn. */
@Component
class Checkout {

    private static final Duration TIME_TO_PAY = Duration.ofMinutes(30);

    private final StreamTemplate streams;
    private final OrderBook orders;

    Checkout(StreamTemplate streams, OrderBook orders) {
        this.streams = streams;
        this.orders = orders;
    }

    OrderCreated place(String item, BigDecimal amount, String card) {
        OrderCreated order = new OrderCreated(orders.open(), item, amount, card);
        // The deadline goes first, so that a crash between the two sends leaves no order without one.
        streams.send(
                OrderEvent.STREAM,
                OutgoingMessage.of(new CancelIfUnpaid(order.orderId()))
                        .key(order.orderId())
                        .delay(TIME_TO_PAY));
        streams.send(OrderEvent.STREAM, OutgoingMessage.of(order).key(order.orderId()));
        return order;
    }
}
