package io.github.reliablestreams.sample;

import io.github.reliablestreams.OutgoingMessage;
import java.math.BigDecimal;

/** What the {@code orders} stream carries. A record's name is its message type. */
sealed interface OrderEvent {

    String STREAM = "orders";

    long orderId();

    /** With the order's id as their message key, one order's events are handled in turn. */
    default OutgoingMessage keyed() {
        return OutgoingMessage.of(this).key(String.valueOf(orderId()));
    }

    record OrderCreated(long orderId, String item, BigDecimal amount, String card) implements OrderEvent {}

    record OrderPaid(long orderId, String item) implements OrderEvent {}

    record OrderShipped(long orderId) implements OrderEvent {}

    /** A payment cancels this message. It may have become due just before, so its handler checks the order too. */
    record CancelIfUnpaid(long orderId) implements OrderEvent {

        static String scheduleId(long orderId) {
            return "unpaid-" + orderId;
        }
    }
}
