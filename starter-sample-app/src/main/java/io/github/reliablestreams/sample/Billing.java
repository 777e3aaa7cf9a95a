package io.github.reliablestreams.sample;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.sample.OrderBook.Status;
import io.github.reliablestreams.sample.OrderEvent.CancelIfUnpaid;
import io.github.reliablestreams.sample.OrderEvent.OrderCreated;
import io.github.reliablestreams.sample.OrderEvent.OrderPaid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * The first group on the orders stream: it charges each new order once, and cancels those that stay unpaid. It is
 * ordered, so an order's deadline waits while its payment is running or being retried, and needs no lock.
 */
@Component
class Billing {

    private static final Logger log = LoggerFactory.getLogger(Billing.class);

    private final Payments payments;
    private final StreamTemplate streams;
    private final OrderBook orders;

    Billing(Payments payments, StreamTemplate streams, OrderBook orders) {
        this.payments = payments;
        this.streams = streams;
        this.orders = orders;
    }

    @StreamListener(
            stream = OrderEvent.STREAM,
            group = "billing",
            type = "OrderCreated",
            ordered = true,
            concurrency = "4",
            idempotencyKey = "payload.orderId")
    void charge(StreamMessage<OrderCreated> message) {
        OrderCreated order = message.payload();
        if (orders.is(order.orderId(), Status.CANCELLED)) {
            log.info("Order {}: not charged, as it was replayed after its deadline", order.orderId());
            return;
        }
        payments.charge(order, message.attempt());
        orders.reach(order.orderId(), Status.PAID);
        log.info("Order {}: charged {} on attempt {}", order.orderId(), order.amount(), message.attempt());
        // With an idempotency key, a repeat of this handler appends no second event.
        streams.send(
                OrderEvent.STREAM,
                OutgoingMessage.of(new OrderPaid(order.orderId(), order.item()))
                        .key(order.orderId())
                        .idempotencyKey(order.orderId()));
    }

    @StreamListener(stream = OrderEvent.STREAM, group = "billing", type = "CancelIfUnpaid", ordered = true)
    void cancelIfUnpaid(CancelIfUnpaid deadline) {
        if (orders.is(deadline.orderId(), Status.OPEN, Status.FAILED)) {
            orders.reach(deadline.orderId(), Status.CANCELLED);
            log.info("Order {}: cancelled, as it was not paid in time", deadline.orderId());
        }
    }
}
