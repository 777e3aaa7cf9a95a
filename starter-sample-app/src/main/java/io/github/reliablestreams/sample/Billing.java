package io.github.reliablestreams.sample;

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
import org.springframework.transaction.annotation.Transactional;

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
    private final Ledger ledger;

    Billing(Payments payments, StreamTemplate streams, OrderBook orders, Ledger ledger) {
        this.payments = payments;
        this.streams = streams;
        this.orders = orders;
        this.ledger = ledger;
    }

    /** The idempotency key, the ledger entry, the deadline's cancellation and the next event commit together, or not at all. */
    @Transactional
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
        // No rollback undoes this call, so a real provider would get the order's id as an idempotency key of its own.
        payments.charge(order, message.attempt());
        ledger.add(order.orderId(), "payment", order.amount());
        orders.advance(order.orderId(), Status.PAID);
        streams.cancelAfterCommit(OrderEvent.STREAM, CancelIfUnpaid.scheduleId(order.orderId()));
        streams.sendAfterCommit(OrderEvent.STREAM, new OrderPaid(order.orderId(), order.item()).keyed());
        log.info("Order {}: charged {} on attempt {}", order.orderId(), order.amount(), message.attempt());
    }

    @StreamListener(stream = OrderEvent.STREAM, group = "billing", type = "CancelIfUnpaid", ordered = true)
    void cancelIfUnpaid(CancelIfUnpaid deadline) {
        if (orders.advance(deadline.orderId(), Status.CANCELLED)) {
            log.info("Order {}: cancelled, as it was not paid in time", deadline.orderId());
        }
    }
}
