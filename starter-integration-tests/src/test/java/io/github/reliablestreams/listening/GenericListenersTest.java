package io.github.reliablestreams.listening;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.messaging.handler.annotation.Header;

/** A type variable is decoded to the class that the bean gives it, wherever it stands in the parameter. */
class GenericListenersTest extends ListenerTestBase {

    private static final String ORDER = "{\"orderId\":\"1\"}";

    record Order(String orderId) {}

    @Test
    void aBaseClassGetsItsSubclassesPayloadInEveryShape() {
        orders.add("payload", "[" + ORDER + "]", "_type", "list");
        orders.add("payload", "[" + ORDER + "]", "_type", "array");
        orders.add("payload", "{\"a\":[[" + ORDER + "]]}", "_type", "nested");
        orders.add("payload", ORDER, "_type", "Order", "count", "3");
        Orders listener = new Orders();

        drain(app(listener));

        Order order = new Order("1");
        assertThat(listener.received()).containsExactly(order, order, order, order, 3);
    }

    @Test
    void aBeanMethodsReturnTypeGivesThePayloadsClass() {
        orders.add("payload", ORDER, "_type", "Order");
        Inbox inbox = new Inbox();

        try (App app = app(Handlers.class, inbox).start()) {
            awaitDrained(app);
        }

        assertThat(inbox.received()).hasSize(3).containsOnly(new Order("1"));
    }

    abstract static class Shapes<T, N> extends Inbox {

        @StreamListener(stream = STREAM, type = "list")
        void list(List<? extends T> list) {
            note(list.get(0));
        }

        @StreamListener(stream = STREAM, type = "array")
        void array(T[] array) {
            note(array[0]);
        }

        @StreamListener(stream = STREAM, type = "nested")
        void nested(StreamMessage<? extends Map<String, List<? extends T>[]>> message) {
            note(message.payload().get("a")[0].get(0));
        }

        @StreamListener(STREAM)
        void plain(T payload, @Header N count) {
            note(payload);
            note(count);
        }
    }

    abstract static class Counted<E> extends Shapes<E, Integer> {}

    static class Orders extends Counted<Order> {}

    interface Sink<S> {}

    record Handler<T>(Inbox inbox) {
        @StreamListener(STREAM)
        void on(T payload) {
            inbox.note(payload);
        }

        @StreamListener(stream = STREAM, group = "batch", batch = true)
        void on(List<T> payloads) {
            payloads.forEach(inbox::note);
        }
    }

    record MessageSink<E>(Inbox inbox) implements Sink<List<E>> {
        @StreamListener(stream = STREAM, group = "sink")
        void on(StreamMessage<E> message) {
            inbox.note(message.payload());
        }
    }

    static class Handlers {
        @Bean
        Handler<Order> handler(Inbox inbox) {
            return new Handler<>(inbox);
        }

        @Bean
        Sink<List<Order>> sink(Inbox inbox) {
            return new MessageSink<>(inbox);
        }
    }
}
