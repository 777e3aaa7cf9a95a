package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.module.SimpleModule;

/** A method's payload class selects the messages that it takes. */
@ExtendWith(OutputCaptureExtension.class)
@SuppressWarnings("unused") // The starter calls the anonymous listeners.
class TypeSelectionTest extends ListenerTestBase {

    private static final String ORDER = "{\"orderId\":\"1\"}";

    sealed interface OrderEvent {}

    sealed interface Ending extends OrderEvent {}

    record OrderPlaced(String orderId) implements OrderEvent {}

    record OrderCancelled(String orderId) implements Ending {}

    record OrderShipped(String orderId, String carrier) implements Ending {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes({
        @JsonSubTypes.Type(value = Card.class, name = "card"),
        @JsonSubTypes.Type(value = Cash.class, name = "cash")
    })
    interface Payment {}

    record Card(String number) implements Payment {}

    record Cash(int cents) implements Payment {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.DEDUCTION)
    @JsonSubTypes({@JsonSubTypes.Type(Locker.class), @JsonSubTypes.Type(Street.class)})
    interface Address {}

    record Locker(int number) implements Address {}

    record Street(String name) implements Address {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
    sealed interface Result<T> {}

    record Done<T>(T value) implements Result<T> {}

    sealed interface Amount {
        @JsonCreator
        static Amount of(@JsonProperty("value") int euros) {
            return new Cents(100 * euros);
        }
    }

    record Cents(int value) implements Amount {}

    @Test
    void aSupertypesOwnDeserializerOrFactoryStillMakesItsSubtypes() {
        SimpleModule module = new SimpleModule().addDeserializer(Ending.class, new ValueDeserializer<>() {
            @Override
            public Ending deserialize(JsonParser parser, DeserializationContext context) {
                JsonNode json = context.readTree(parser);
                return new OrderShipped(
                        json.get("orderId").asString(), json.get("by").asString());
            }
        });
        Inbox listener = new Inbox() {
            @StreamListener(STREAM)
            void ended(Ending ending) {
                note(ending);
            }

            @StreamListener(STREAM)
            void paid(Amount amount) {
                note(amount);
            }
        };
        orders.add("payload", "{\"orderId\":\"1\",\"by\":\"post\"}", "_type", "OrderShipped");
        orders.add("payload", "{\"value\":2}", "_type", "Cents");

        sendAndDrain(app(listener).with(module));

        assertThat(listener.received()).containsExactly(new OrderShipped("1", "post"), new Cents(200));
    }

    @Test
    void aMethodIsNeverRunOnAMessageOfAnotherClass() {
        Inbox listener = new Inbox() {
            @StreamListener(STREAM)
            void charge(OrderPlaced order) {
                note(order);
            }

            @StreamListener(stream = STREAM, group = "message", idempotencyKey = "payload.orderId")
            void message(StreamMessage<OrderPlaced> message) {
                note(message.payload());
            }

            @StreamListener(stream = STREAM, group = "batch", batch = true)
            void batch(List<StreamMessage<OrderPlaced>> messages) {
                messages.forEach(message -> note(message.payload()));
            }
        };

        sendAndDrain(app(listener), new OrderCancelled("1"), new OrderPlaced("2"));

        assertThat(listener.received()).hasSize(3).containsOnly(new OrderPlaced("2"));
        assertThat(orders.deadLetters().entries()).hasSize(3).allSatisfy(letter -> {
            assertThat(letter).containsEntry("error_kind", "unmatched").containsEntry("delivery_count", "2");
            assertThat(letter.get("error_reason")).contains("'OrderCancelled'", "[OrderPlaced]", "type = \"*\"");
        });
    }

    @Test
    void methodsShareAGroupAndAMessageWithNoTypeGoesToTheOnlyMethodWithNone() {
        orders.add("payload", ORDER, "_type", "OrderPlaced");
        orders.add("payload", ORDER, "_type", "OrderCancelled");
        orders.add("payload", ORDER, "_type", "java.io.File");
        orders.add("payload", ORDER);
        Inbox two = new Inbox() {
            @StreamListener(STREAM)
            void placed(OrderPlaced order) {
                note(order);
            }

            @StreamListener(STREAM)
            void cancelled(OrderCancelled order) {
                note(order);
            }
        };
        Inbox withStar = new Inbox() {
            @StreamListener(stream = STREAM, group = "star")
            void placed(OrderPlaced order) {
                note(order);
            }

            @StreamListener(stream = STREAM, group = "star", type = "*")
            void rest(StreamMessage<OrderCancelled> message) {
                note(message.type());
            }
        };
        Inbox withMap = new Inbox() {
            @StreamListener(stream = STREAM, group = "map")
            void placed(OrderPlaced order) {
                note(order);
            }

            @StreamListener(stream = STREAM, group = "map")
            void rest(StreamMessage<Map<String, String>> message) {
                note("rest " + message.type());
            }
        };

        drain(app(two, withStar, withMap));

        OrderPlaced placed = new OrderPlaced("1");
        assertThat(two.received()).containsExactly(placed, new OrderCancelled("1"));
        assertThat(withStar.received()).containsExactly(placed, "OrderCancelled", "java.io.File", placed);
        assertThat(withMap.received()).containsExactly(placed, "rest OrderCancelled", "rest java.io.File", "rest null");
        assertThat(deadLetters("original_group")).containsExactly(GROUP, GROUP);
        assertThat(deadLetters("error_reason"))
                .anyMatch(reason -> reason.contains("'java.io.File'"))
                .anyMatch(reason -> reason.contains("no type") && reason.contains("[OrderCancelled, OrderPlaced]"));
    }

    @Test
    void aMethodWithNoRecordOrBeanTakesEveryType() {
        orders.add("payload", "[7]", "_type", "Anything");
        Inbox listener = new Inbox() {
            @StreamListener(stream = STREAM, group = "tree")
            void tree(JsonNode tree) {
                note(tree.get(0).asInt());
            }

            @StreamListener(stream = STREAM, group = "list")
            void list(List<Integer> list) {
                note(list.get(0));
            }

            @StreamListener(stream = STREAM, group = "array")
            void array(int[] array) {
                note(array[0]);
            }

            @StreamListener(stream = STREAM, group = "object")
            void object(Object value) {
                note(((List<?>) value).get(0));
            }

            @StreamListener(stream = STREAM, group = "nothing")
            void nothing() {
                note(7);
            }
        };

        drain(app(listener));

        assertThat(listener.received()).containsExactly(7, 7, 7, 7, 7);
    }

    @Test
    void aDeclaredSubtypeArrivesAsItWasSent() {
        Inbox single = new Inbox() {
            @StreamListener(STREAM)
            void event(OrderEvent event) {
                note(event);
            }

            @StreamListener(STREAM)
            void payment(Payment payment) {
                note(payment);
            }
        };
        Inbox batch = new Inbox() {
            @StreamListener(stream = STREAM, group = "batch", batch = true)
            void events(List<? extends OrderEvent> events) {
                events.forEach(this::note);
            }

            @StreamListener(stream = STREAM, group = "batch", batch = true, type = "*")
            void payments(List<Payment> payments) {
                payments.forEach(this::note);
            }
        };
        Object[] expected = {
            new OrderPlaced("1"), new OrderShipped("1", "post"), new OrderCancelled("2"), new Card("4"), new Cash(5)
        };

        sendAndDrain(
                app(single, batch),
                expected[0],
                expected[1],
                expected[2],
                expected[3],
                OutgoingMessage.of(expected[4]).type("cash"));

        assertThat(single.received()).containsExactly(expected);
        assertThat(batch.received()).containsExactlyInAnyOrder(expected);
    }

    @Test
    void aPayloadNeedNotRepeatItsMessagesTypeButMayNotContradictIt() {
        orders.add("payload", "{\"number\":\"4\"}", "_type", "card");
        orders.add("cents", "5", "_type", "Cash");
        orders.add("payload", "{\"kind\":\"cash\",\"cents\":5}", "_type", "card");
        Inbox listener = new Inbox() {
            @StreamListener(STREAM)
            void on(Payment payment) {
                note(payment);
            }
        };

        drain(app(listener));

        assertThat(listener.received()).containsExactly(new Card("4"), new Cash(5));
        assertThat(deadLetters("error_kind")).containsExactly("decoding");
    }

    @Test
    void aSubtypeArrivesHoweverJacksonTellsItApart() {
        Inbox listener = new Inbox() {
            @StreamListener(STREAM)
            void deduced(Address address) {
                note(address);
            }

            @StreamListener(STREAM)
            void wrapped(Result<OrderPlaced> result) {
                note(result);
            }
        };
        Object[] sent = {new Locker(7), new Street("High"), new Done<>(new OrderPlaced("1"))};

        sendAndDrain(app(listener), sent);

        assertThat(listener.received()).containsExactly(sent);
    }

    @Test
    void aMethodThatNamesATypeWinsOverOneWhoseClassHasIt() {
        Inbox listener = new Inbox() {
            @StreamListener(STREAM)
            void any(OrderEvent event) {
                note(event);
            }

            @StreamListener(stream = STREAM, type = "OrderCancelled")
            void ending(Ending ending) {
                note("ending " + ending);
            }
        };

        sendAndDrain(app(listener).streamDefault("payload-field", ""), new OrderPlaced("1"), new OrderCancelled("1"));

        assertThat(listener.received()).containsExactly(new OrderPlaced("1"), "ending " + new OrderCancelled("1"));
    }

    @Test
    void aCodecIsAskedForTheSubtype() {
        orders.add("payload", "1", "_type", "OrderCancelled");
        PayloadCodec codec = new PayloadCodec() {
            @Override
            public byte[] encode(Object payload) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Object decode(byte[] payload, Type type) {
                return type == OrderCancelled.class ? new OrderCancelled(new String(payload, UTF_8)) : null;
            }
        };
        Inbox listener = new Inbox() {
            @StreamListener(STREAM)
            void on(OrderEvent event) {
                note(event);
            }
        };

        drain(app(listener, codec));

        assertThat(listener.received()).containsExactly(new OrderCancelled("1"));
    }

    @Test
    void deadLettersAreSelectedByTheirOriginalType() {
        Inbox listener = new Inbox() {
            @StreamListener(stream = STREAM, type = "none")
            void none() {}

            @StreamListener(STREAM + ":dlq")
            void placed(OrderPlaced order) {
                note(order);
            }

            @StreamListener(STREAM + ":dlq")
            void ending(Ending ending) {
                note(ending);
            }
        };
        try (App app = app(listener).start()) {
            app.streams().sendAll(orders.name(), List.of(new OrderPlaced("1"), new OrderCancelled("2")));

            orders.awaitDrained(GROUP);
            orders.deadLetters().awaitDrained(GROUP);
            assertThat(listener.received()).containsExactlyInAnyOrder(new OrderPlaced("1"), new OrderCancelled("2"));
        }
    }

    @Test
    void aBroadcastMethodSkipsOtherClassesAndSaysSoOnceForEach(CapturedOutput output) {
        Inbox listener = new Inbox() {
            @StreamListener(stream = STREAM, broadcast = true)
            void evict(OrderPlaced order) {
                note(order);
            }
        };
        try (App app = app(listener).listenerDefault("ignore-unmatched", true).start()) {
            app.streams()
                    .sendAll(
                            orders.name(),
                            List.of(
                                    new OrderCancelled("1"),
                                    new OrderCancelled("2"),
                                    new Cash(1),
                                    new OrderPlaced("3")));

            await("the last message").until(() -> listener.received().contains(new OrderPlaced("3")));
            assertThat(listener.received()).hasSize(1);
            assertThat(output).containsOnlyOnce("type 'OrderCancelled'").containsOnlyOnce("type 'Cash'");
        }
    }

    private void sendAndDrain(App.Builder builder, Object... messages) {
        try (App app = builder.start()) {
            app.streams().sendAll(orders.name(), List.of(messages));
            awaitDrained(app);
        }
    }
}
