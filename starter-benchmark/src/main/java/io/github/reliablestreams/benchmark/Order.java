package io.github.reliablestreams.benchmark;

import java.util.SplittableRandom;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** The message that every contender encodes and decodes: 200 bytes of JSON. */
record Order(String orderId, long number, String customer, String item, int quantity, long cents, String address) {

    static final String STREAM = "orders";
    static final String GROUP = "billing";
    static final String FIELD = "payload";
    static final int BYTES = 200;

    /** Keeps every number, and so every message, the same length. */
    private static final long FIRST = 100_000_000;

    private static final ObjectReader READER = JsonMapper.shared().readerFor(Order.class);

    static Order numbered(long index) {
        long number = FIRST + index;
        return new Order(
                "order-" + number,
                number,
                "customer-4711",
                "Teapot, stoneware, 1.2 l",
                2,
                4980,
                "221 Example Street, Flat 4, Upper Exampleton EX1 2AB");
    }

    Order paddedTo(int bytes) {
        return bytes == BYTES
                ? this
                : new Order(orderId, number, customer, item, quantity, cents, address + " ".repeat(bytes - BYTES));
    }

    static Order decode(byte[] json) {
        return READER.readValue(json);
    }

    static Order decode(String json) {
        return READER.readValue(json);
    }

    byte[] encode() {
        return JsonMapper.shared().writeValueAsBytes(this);
    }

    /** One of 1,000, drawn at random. Keys that came in turn would never make a message wait for another. */
    String key() {
        return "customer-" + new SplittableRandom(number).nextInt(1000);
    }

    int index() {
        return (int) (number - FIRST);
    }
}
