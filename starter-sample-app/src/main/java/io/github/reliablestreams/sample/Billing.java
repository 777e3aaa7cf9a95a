package io.github.reliablestreams.sample;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.sample.OrderEvent.OrderCreated;
import io.github.reliablestreams.sample.OrderEvent.OrderPaid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** The first group on the orders stream: it charges each new order once. */
@Component
class Billing {

    private static final Logger log = LoggerFactory.getLogger(Billing.class);

    private final Payments payments;
    private final StreamTemplate streams;

    Billing(Payments payments, StreamTemplate streams) {
        this.payments = payments;
        this.streams = streams;
    }

    @StreamListener(
            stream = OrderEvent.STREAM,
            group = "billing",
            type = "OrderCreated",
            concurrency = "4",
            idempotencyKey = "payload.orderId")
    void charge(StreamMessage<OrderCreated> message) {
        OrderCreated order = message.payload();
        payments.charge(order, message.attempt());
        log.info("Order {}: charged {} on attempt {}", order.orderId(), order.amount(), message.attempt());
        // With an idempotency key, a repeat of this handler appends no second event.
        streams.send(
                OrderEvent.STREAM,
                OutgoingMessage.of(new OrderPaid(order.orderId(), order.item()))
                        .key(order.orderId())
                        .idempotencyKey(order.orderId()));
    }
}
