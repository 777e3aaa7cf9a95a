package io.github.reliablestreams.sample;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.sample.OrderEvent.OrderPaid;
import io.github.reliablestreams.sample.OrderEvent.OrderShipped;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The second group on the orders stream. Its two methods form one listener, and split the events by type. */
@Component
class Warehouse {

    private static final Logger log = LoggerFactory.getLogger(Warehouse.class);

    private final StreamTemplate streams;
    private final OrderBook orders;

    Warehouse(StreamTemplate streams, OrderBook orders) {
        this.streams = streams;
        this.orders = orders;
    }

    @StreamListener(
            stream = OrderEvent.STREAM,
            group = "warehouse",
            type = "OrderPaid",
            ordered = true,
            idempotencyKey = "key")
    void ship(OrderPaid order) {
        streams.send(
                OrderEvent.STREAM,
                OutgoingMessage.of(new OrderShipped(order.orderId()))
                        .key(order.orderId())
                        .idempotencyKey(order.orderId()));
    }

    @StreamListener(stream = OrderEvent.STREAM, group = "warehouse", type = "OrderShipped", ordered = true)
    void close(OrderShipped order) {
        log.info("Order {}: shipped", order.orderId());
        orders.reach(order.orderId(), OrderBook.Status.SHIPPED);
    }
}
