package io.github.reliablestreams.internal.format;

import static io.github.reliablestreams.internal.format.Payloads.DEFAULT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.StreamMessage;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class FlatEntriesTest {

    record Address(String city, List<String> lines) {}

    record Job(String id, String payload) {}

    record Event(String eventType, String orderId) {}

    enum Colour {
        @JsonProperty("red")
        RED
    }

    sealed interface Shape {}

    record Circle(int radius) implements Shape {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
    sealed interface Payment {}

    record Card(String note) implements Payment {}

    record Cash(List<Integer> note) implements Payment {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.DEDUCTION)
    sealed interface Contact {}

    record Mail(Address address) implements Contact {}

    record Phone(String number) implements Contact {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
    sealed interface Wrapped {}

    record Gift(String to) implements Wrapped {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes(@JsonSubTypes.Type(value = Locker.class, name = "locker"))
    interface Destination {}

    record Locker(int number) implements Destination {}

    @Test
    void springDatasClassFindsASubtypeThatItsSupertypeNames() {
        record Parcel(Destination to, List<Destination> via) {}
        Parcel parcel = new Parcel(new Locker(1), List.of(new Locker(2)));

        assertThat(DEFAULT.objectRecord(Parcel.class, parcel)).isEqualTo(parcel);
        assertThat(DEFAULT.objectRecord(Destination.class, parcel.to())).isEqualTo(parcel.to());
        assertThat(DEFAULT.objectRecord(Locker.class, parcel.to())).isEqualTo(parcel.to());
    }

    @Test
    void aListsIndexNeedsNoBrackets() {
        assertThat(DEFAULT.entry(Address.class, "lines.1", "b", "lines.0", "a"))
                .isEqualTo(new Address(null, List.of("a", "b")));
    }

    @Test
    void aHeaderNeverTakesThePlaceOfANullProperty() {
        Payloads stream = DEFAULT.alwaysFlat();
        for (String header : List.of("orderId", "order-id")) {
            OutgoingMessage message =
                    OutgoingMessage.of(new Event("created", null)).header(header, "2");

            assertThatThrownBy(() -> stream.roundTrip(Event.class, message))
                    .isInstanceOf(SendRejectedException.class)
                    .hasMessageContainingAll("'" + header + "'", "rename the header");
        }
        Event event = new Event("created", "1");
        assertThat(stream.roundTrip(Event.class, OutgoingMessage.of(event).header("order-id", "2"))
                        .payload())
                .isEqualTo(event);
    }

    @Test
    void springDatasFormsBind() {
        record Everything(
                @JsonProperty("ref") String id,
                @JsonUnwrapped(prefix = "to_") Address to,
                List<Address> stops,
                Map<String, Address> byName,
                Map<String, String> labels,
                Map<String, Object> extras,
                Object anything,
                Set<Colour> colours,
                boolean paid,
                Date born,
                ZonedDateTime at,
                ZoneId zone,
                BigDecimal total,
                Payment payment) {}
        Address oslo = new Address(
                "Oslo", IntStream.range(0, 12).mapToObj(i -> "[" + i).toList());
        Everything sent = new Everything(
                "1",
                oslo,
                List.of(oslo, oslo),
                Map.of("a.b", oslo),
                Map.of("0", "{}", "a]b", "", "a.[b].c", "x"),
                Map.of("n", 1, "s", "1", "b", true),
                2.5,
                Set.of(Colour.RED),
                true,
                Date.from(Instant.parse("1971-05-17T00:00:00Z")),
                ZonedDateTime.parse("2027-07-01T00:30+02:00[Europe/Oslo]"),
                ZoneId.of("Europe/Oslo"),
                new BigDecimal("1.50"),
                new Card("[1]"));

        assertThat(DEFAULT.objectRecord(Everything.class, sent)).isEqualTo(sent);
        assertThat(DEFAULT.objectRecord(Shape.class, new Circle(2))).isEqualTo(new Circle(2));
        assertThat(DEFAULT.objectRecord(Payment.class, new Cash(List.of(1)))).isEqualTo(new Cash(List.of(1)));
        assertThat(DEFAULT.objectRecord(Job.class, new Job(null, null))).isEqualTo(new Job(null, null));
        for (Object simple : List.of("{text", 5L, true, Colour.RED, Instant.EPOCH, new UUID(1, 2))) {
            assertThat(DEFAULT.objectRecord(simple.getClass(), simple)).isEqualTo(simple);
        }
    }

    @Test
    void aClassThatAnEntryNamesIsNeverLoaded() {
        record Holder(Object value, Shape shape) {}
        List<String> loaded = new ArrayList<>();
        ClassLoader watching = new ClassLoader(getClass().getClassLoader()) {
            @Override
            public Class<?> loadClass(String name) throws ClassNotFoundException {
                loaded.add(name);
                return super.loadClass(name);
            }
        };
        Payloads stream = Payloads.with(JsonMapper.builder()
                .typeFactory(JsonMapper.shared().getTypeFactory().withClassLoader(watching)));

        assertThat(stream.entry(Holder.class, "_class", "a.B", "value._class", "java.io.File", "value.path", "/"))
                .isEqualTo(new Holder(Map.of("path", "/"), null));
        assertThatThrownBy(() -> stream.entry(Holder.class, "shape._class", "a.B", "shape.radius", "1"))
                .hasMessageContaining("property 'shape'");
        assertThat(loaded).isEmpty();
    }

    @Test
    void aPropertyMayBeCalledPayload() {
        for (Job job : List.of(new Job("1", "text"), new Job("1", "{\"id\":\"2\"}"))) {
            assertThat(DEFAULT.objectRecord(Job.class, job)).isEqualTo(job);
            assertThat(DEFAULT.entry(Job.class, "id", job.id(), "payload", job.payload()))
                    .isEqualTo(job);
            assertThat(DEFAULT.roundTrip(Job.class, OutgoingMessage.of(job).header("id", "3"))
                            .payload())
                    .isEqualTo(job);
        }
        assertThat(DEFAULT.objectRecord(Address.class, new Job("1", "{\"city\":\"Oslo\"}")))
                .isEqualTo(new Address("Oslo", null));
    }

    @Test
    void everyKindOfTypeIdComesBack() {
        Map.of(
                        new Card("[1]"), Payment.class,
                        new Cash(List.of(1)), Payment.class,
                        new Mail(new Address("Oslo", null)), Contact.class,
                        new Phone("[47]"), Contact.class,
                        new Gift("you"), Wrapped.class)
                .forEach((sent, type) -> assertThat(
                                DEFAULT.alwaysFlat().roundTrip(type, sent).payload())
                        .isEqualTo(sent));
    }

    @Test
    void aDotIsAPathOnlyIntoAnObjectListOrMap() {
        record Dotted(@JsonProperty("a.b") String dotted, String status, Address to) {}

        assertThat(DEFAULT.entry(Dotted.class, "a.b", "1", "status", "2", "status.reason", "3", "x.y", "4"))
                .isEqualTo(new Dotted("1", "2", null));
        assertThat(DEFAULT.entry(Map.class, "to.city", "Oslo")).isEqualTo(Map.of("to.city", "Oslo"));
        assertThatThrownBy(() -> DEFAULT.entry(Dotted.class, "to.lines.[0]", "a", "to.lines.[2000000000]", "b"))
                .hasMessageContainingAll("'to.lines'", "no [1]");
        assertThatThrownBy(() -> DEFAULT.entry(Dotted.class, "to", "{}", "to.city", "Oslo"))
                .hasMessageContainingAll("'to'", "one form");
        assertThatThrownBy(() -> DEFAULT.entry(Dotted.class, "to", "{\"city\":"))
                .hasMessageContainingAll("'to'", "end-of-input");
    }

    @Test
    void theTypeFieldIsThePayloadsOwnPropertyOfThatName() {
        for (String field : List.of("eventType", "event_type")) {
            for (Payloads stream :
                    List.of(DEFAULT.typeField(field), DEFAULT.alwaysFlat().typeField(field))) {
                for (Event event : List.of(new Event("created", "1"), new Event(null, "1"))) {
                    StreamMessage<Object> read = stream.roundTrip(Event.class, event);
                    assertThat(read.type()).isEqualTo(event.eventType());
                    assertThat(read.payload()).isEqualTo(event);
                }
                assertThat(stream.roundTrip(Map.class, Map.of(field, "created")).type())
                        .isEqualTo("created");
                assertThat(stream.roundTrip(Circle.class, new Circle(1)).type()).isEqualTo("Circle");
            }
        }
    }

    @Test
    void theTypeFieldIsThePayloadsOwnPropertyWithAnyCodec() {
        PayloadCodec text = new PayloadCodec() {
            @Override
            public byte[] encode(Object payload) {
                return payload.toString().getBytes(UTF_8);
            }

            @Override
            public Object decode(byte[] payload, Type type) {
                return new String(payload, UTF_8);
            }
        };
        Payloads stream = new Payloads(new Formats(JsonMapper.shared(), List.of(text)), "payload", "event_type");

        assertThat(stream.roundTrip(Object.class, new Event("created", "1")).type())
                .isEqualTo("created");
        assertThat(stream.roundTrip(Object.class, new Circle(1)).type()).isEqualTo("Circle");
    }
}
