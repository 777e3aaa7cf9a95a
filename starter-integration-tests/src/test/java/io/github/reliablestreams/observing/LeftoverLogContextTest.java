package io.github.reliablestreams.observing;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

class LeftoverLogContextTest {

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());
    private final Queue<String> leftovers = new ConcurrentLinkedQueue<>();
    private final Queue<String> groups = new ConcurrentLinkedQueue<>();

    @Test
    void whatAHandlerOrACodecLeavesInTheMdcDoesNotReachTheNextMessage() {
        orders.add("payload", "hangs");
        orders.add("payload", "fails");
        IntStream.range(0, 20).forEach(i -> orders.add("payload", "order " + i));
        try (App app = App.on(orders.topology().properties())
                .listeningTo(orders, "")
                .listenerDefault("concurrency", 1)
                .listenerDefault("max-batch-size", 5)
                .listenerDefault("retry.max-attempts", 1)
                .property("reliable-streams.listeners." + orders.name() + "-single.handler-timeout", "1s")
                .with(new Untidy(), new UntidyCodec())
                .start()) {
            List.of("single", "batch", "keyed").forEach(orders::awaitDrained);
            await("two have failed").until(() -> app.deliveries("dead_letter") >= 2);
        }

        assertThat(leftovers).isEmpty();
        assertThat(groups).containsOnly("single", "batch", "keyed");
    }

    private void leave(String key, String value) {
        if (MDC.get(key) != null) {
            leftovers.add(key + "=" + MDC.get(key));
        }
        MDC.put(key, value);
    }

    record Order(String id) {}

    class Untidy {

        @StreamListener(stream = "${test.stream}", group = "single")
        void single(Order order) throws InterruptedException {
            handle(order.id());
            if (order.id().equals("hangs")) {
                new CountDownLatch(1).await();
            } else if (order.id().equals("fails")) {
                throw new IllegalStateException("declined");
            }
        }

        @StreamListener(stream = "${test.stream}", group = "batch", batch = true)
        void batch(List<Order> batch) {
            handle(batch.get(0).id());
        }

        @StreamListener(stream = "${test.stream}", group = "keyed", idempotencyKey = "payload.id")
        void keyed(Order order) {
            handle(order.id());
        }

        private void handle(String id) {
            leave("tenant", id);
            groups.add(String.valueOf(MDC.get("streamGroup")));
            MDC.put("streamGroup", "overwritten");
        }
    }

    class UntidyCodec implements PayloadCodec {

        @Override
        public byte[] encode(Object payload) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Object decode(byte[] payload, Type type) {
            Order order = new Order(new String(payload, UTF_8));
            leave("schema", order.id());
            return order;
        }
    }
}
