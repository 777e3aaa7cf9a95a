package io.github.reliablestreams.payloads;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.connection.stream.ObjectRecord;
import org.springframework.data.redis.core.StringRedisTemplate;

/** A payload gives the right value, or a dead letter that names the property and the cause. */
class PayloadsTest {

    enum Status {
        NEW,
        PAID,
        SENT
    }

    record Order(String orderId, Long cents, Status status, Instant at) {}

    record Line(String sku, int quantity) {}

    record Address(String city) {}

    record Parcel(Address address, List<Line> lines, Map<String, Integer> stock, Status status, Date packed) {}

    record Job(String id, String payload) {}

    record Flags(boolean paid, Boolean sent) {}

    record Customer(String name, @JsonUnwrapped Address address) {}

    record Tagged(String name, @JsonAnySetter @JsonAnyGetter Map<String, Object> tags) {}

    record Ev(String event, String orderId) {}

    private static final TestStream JSON = TestStream.on(Deployment.STANDALONE.shared());
    private static final TestStream FLAT = TestStream.on(Deployment.STANDALONE.shared());
    private static final TestStream EVENTS = TestStream.on(Deployment.STANDALONE.shared());
    private static final TestStream PARCELS = TestStream.on(Deployment.STANDALONE.shared());
    private static final TestStream JOBS = TestStream.on(Deployment.STANDALONE.shared());
    private static final TestStream FLAGS = TestStream.on(Deployment.STANDALONE.shared());
    private static final TestStream STATES = TestStream.on(Deployment.STANDALONE.shared());
    private static final Map<String, Object> RECEIVED = new ConcurrentHashMap<>();

    private static App app;

    @BeforeAll
    static void start() {
        app = App.on(JSON.topology().properties())
                .property("spring.application.name", "billing")
                .property("json", JSON.name())
                .property("flat", FLAT.name())
                .property("events", EVENTS.name())
                .property("parcels", PARCELS.name())
                .property("jobs", JOBS.name())
                .property("flags", FLAGS.name())
                .property("states", STATES.name())
                .property("reliable-streams.streams." + FLAT.name() + ".payload-field", "")
                .property("reliable-streams.streams." + EVENTS.name() + ".payload-field", "data")
                .property("reliable-streams.streams." + EVENTS.name() + ".type-field", "event")
                .listenerDefault("retry.max-attempts", 1)
                .with(new Listeners())
                .start();
    }

    @AfterAll
    static void stop() {
        app.close();
    }

    @Test
    void aMissingIntIsNamed() {
        assertThat(reasonFor("Line", "{\"sku\":\"teapot\"}")).contains("property 'quantity'", "missing");
    }

    @Test
    void thePayloadsOwnPropertyIsTheTypeWhereTheTypeFieldNamesIt() {
        Ev created = new Ev("created", "A-1");

        assertThat(received(EVENTS, app.streams().send(EVENTS.name(), created))).isEqualTo(created);
        assertThat(EVENTS.entries())
                .singleElement()
                .extracting(entry -> entry.get("event"))
                .isEqualTo("created");
    }

    @Test
    void anEnvelopeIsDeadLetteredWithAdvice() {
        assertThat(reasonFor("Order", "{\"specversion\":\"1.0\",\"data\":{\"orderId\":\"A-1\"}}"))
                .contains("envelope", "a property 'data'");
    }

    @Test
    void aFractionIsNoInteger() {
        assertThat(reasonFor("Order", "{\"cents\":19.99}")).contains("property 'cents'", "not a whole number");
        assertThat(orderFrom("{\"cents\":20.0}").cents()).isEqualTo(20);
    }

    @Test
    void aNumberIsNoEnumConstant() {
        assertThat(reasonFor("Order", "{\"status\":2}")).contains("property 'status'", "PAID");
    }

    @Test
    void anInstantIsReadFromMillisecondsOrSeconds() {
        assertThat(orderFrom("{\"at\":1798761600000}").at()).isEqualTo("2027-01-01T00:00:00Z");
        assertThat(orderFrom("{\"at\":1798761600}").at()).isEqualTo("2027-01-01T00:00:00Z");
    }

    @Test
    void anotherSpellingBindsWhateverElseThePayloadHolds() {
        assertThat(orderFrom("{\"order_id\":\"1\",\"x\":{\"orderId\":\"2\"}}").orderId())
                .isEqualTo("1");
    }

    @Test
    void anUnwrappedPropertyComesBackFromAFlatEntry() {
        Customer customer = new Customer("Ada", new Address("Oslo"));

        assertThat(received(FLAT, app.streams().send(FLAT.name(), customer))).isEqualTo(customer);
    }

    @Test
    void theValuesOfAnAnySetterComeBackFromAFlatEntry() {
        Tagged tagged = new Tagged("Ada", Map.of("colour", "red", "size", 5, "code", "5", "parts", List.of(1)));

        assertThat(received(FLAT, app.streams().send(FLAT.name(), tagged))).isEqualTo(tagged);
    }

    @Test
    void aNestedObjectRecordBinds() {
        assertObjectRecordBinds(
                PARCELS,
                new Parcel(
                        new Address("Oslo"),
                        List.of(new Line("teapot", 1), new Line("kettle", 2)),
                        Map.of("shelf.1", 3),
                        Status.PAID,
                        Date.from(Instant.parse("2027-01-01T00:00:00.250Z"))));
    }

    @Test
    void anObjectRecordWithAPropertyCalledPayloadBinds() {
        assertObjectRecordBinds(JOBS, new Job("1", "{\"colour\":\"red\"}"));
    }

    @Test
    void anObjectRecordWithBooleansBinds() {
        assertObjectRecordBinds(FLAGS, new Flags(true, false));
    }

    @Test
    void anObjectRecordOfASimpleValueBinds() {
        assertThat(received(STATES, addObjectRecord(STATES, "PAID"))).isEqualTo(Status.PAID);
    }

    private static void assertObjectRecordBinds(TestStream stream, Object payload) {
        assertThat(received(stream, addObjectRecord(stream, payload))).isEqualTo(payload);
    }

    private static String addObjectRecord(TestStream stream, Object payload) {
        return app.context()
                .getBean(StringRedisTemplate.class)
                .opsForStream()
                .add(ObjectRecord.create(stream.name(), payload))
                .getValue();
    }

    private static Order orderFrom(String json) {
        return (Order) received(JSON, JSON.add("payload", json, "_type", "Order"));
    }

    private static Object received(TestStream stream, String id) {
        stream.awaitDrained("billing");
        return RECEIVED.get(stream.name() + id);
    }

    private static String reasonFor(String type, String json) {
        String id = JSON.add("payload", json, "_type", type);
        assertThat(received(JSON, id)).isNull();
        return JSON.deadLetters().entries().stream()
                .filter(letter -> letter.get("original_id").equals(id))
                .map(letter -> letter.get("error_reason"))
                .findFirst()
                .orElseThrow();
    }

    static class Listeners {

        @StreamListener(stream = "${json}", type = "Order")
        void order(StreamMessage<Order> message) {
            note(message);
        }

        @StreamListener(stream = "${json}", type = "Line")
        void line(StreamMessage<Line> message) {
            note(message);
        }

        @StreamListener(stream = "${flat}", type = "Customer")
        void customer(StreamMessage<Customer> message) {
            note(message);
        }

        @StreamListener(stream = "${flat}", type = "Tagged")
        void tagged(StreamMessage<Tagged> message) {
            note(message);
        }

        @StreamListener(stream = "${events}", type = "created")
        void created(StreamMessage<Ev> message) {
            note(message);
        }

        @StreamListener("${parcels}")
        void parcel(StreamMessage<Parcel> message) {
            note(message);
        }

        @StreamListener("${jobs}")
        void job(StreamMessage<Job> message) {
            note(message);
        }

        @StreamListener("${flags}")
        void flags(StreamMessage<Flags> message) {
            note(message);
        }

        @StreamListener("${states}")
        void state(StreamMessage<Status> message) {
            note(message);
        }

        private static void note(StreamMessage<?> message) {
            RECEIVED.put(message.stream() + message.id(), message.payload());
        }
    }
}
