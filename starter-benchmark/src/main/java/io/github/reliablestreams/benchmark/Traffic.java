package io.github.reliablestreams.benchmark;

import org.jspecify.annotations.Nullable;

/** The messages of one turn: how many, how many bytes of JSON in each, and which message keys. */
record Traffic(int count, int bytes, Keys keys) {

    static Traffic of(int count) {
        return new Traffic(count, Order.BYTES, Keys.NONE);
    }

    Traffic sized(int each) {
        return new Traffic(count, each, keys);
    }

    Traffic keyed(Keys by) {
        return new Traffic(count, bytes, by);
    }

    Order order(int index) {
        return Order.numbered(index).paddedTo(bytes);
    }

    enum Keys {
        NONE,
        THOUSAND_AT_RANDOM,
        FOUR_IN_TURN;

        @Nullable
        String of(Order order) {
            return switch (this) {
                case NONE -> null;
                case THOUSAND_AT_RANDOM -> order.key();
                case FOUR_IN_TURN -> "customer-" + order.index() % 4;
            };
        }
    }
}
