package io.github.reliablestreams.sample;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.sample.OrderEvent.OrderCreated;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** A pretend payment provider. The card "flaky" fails once, "broken" fails always and "stolen" is declined. */
@Component
class Payments {

    private static final Logger log = LoggerFactory.getLogger(Payments.class);

    void charge(OrderCreated order, int attempt) {
        if (order.card().equals("stolen")) {
            throw new NonRetryableException("The card was declined");
        }
        if (order.card().equals("broken") || (order.card().equals("flaky") && attempt == 1)) {
            log.info("Order {}: attempt {} timed out", order.orderId(), attempt);
            throw new IllegalStateException("The payment provider timed out");
        }
    }
}
