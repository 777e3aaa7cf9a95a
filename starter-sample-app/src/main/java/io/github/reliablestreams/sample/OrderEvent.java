package io.github.reliablestreams.sample;

import java.math.BigDecimal;

/** What the {@code orders} stream carries. A record's name is its message type. */
sealed interface OrderEvent {

    String STREAM = "orders";

    record OrderCreated(String orderId, String item, BigDecimal amount, String card) implements OrderEvent {}

    record OrderPaid(String orderId, String item) implements OrderEvent {}

    record OrderShipped(String orderId) implements OrderEvent {}

    /** A delayed message can't be withdrawn, so it comes for every order, and its handler decides. */
    record CancelIfUnpaid(String orderId) implements OrderEvent {}
}
