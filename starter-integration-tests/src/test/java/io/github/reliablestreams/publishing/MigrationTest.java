package io.github.reliablestreams.publishing;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.RetryAfterException;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ObjectRecord;
import org.springframework.data.redis.connection.stream.PendingMessage;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.StreamOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;

/** Follows docs/migrating.md, with Spring Data's own container and templates as the old code. */
class MigrationTest {

    private static final String GROUP = "billing";
    private static final String OLD_CONSUMER = "old-consumer";

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());
    private final Queue<Object> byOld = new ConcurrentLinkedQueue<>();
    private final Queue<Object> byNew = new ConcurrentLinkedQueue<>();

    private App oldApp;
    private StringRedisTemplate redis;
    private StreamOperations<String, String, String> operations;
    private StreamMessageListenerContainer<String, MapRecord<String, String, String>> container;

    @BeforeEach
    void setUpTheOldCode() {
        oldApp = App.on(orders.topology().properties())
                .property("reliable-streams.enabled", false)
                .start();
        redis = oldApp.context().getBean(StringRedisTemplate.class);
        operations = redis.opsForStream();
        operations.createGroup(orders.name(), GROUP);
        container = StreamMessageListenerContainer.create(redis.getRequiredConnectionFactory());
    }

    @AfterEach
    void endTheOldCode() {
        container.stop();
        oldApp.close();
    }

    @Test
    void oldAndNewInstancesShareAGroupThatGoesOnWhereItWas() {
        startContainer(ReadOffset.lastConsumed(), true);
        List<OrderPlaced> placed = new ArrayList<>(List.of(place(0)));
        orders.awaitDrained(GROUP);

        try (App app = newApp(new Billing()).start()) {
            await("both take some").until(() -> {
                placed.add(place(placed.size()));
                return byOld.size() > 1 && !byNew.isEmpty();
            });
            orders.awaitDrained(GROUP);
            assertThat(app.deliveries("dead_letter")).isZero();
        }

        assertThat(Stream.concat(byOld.stream(), byNew.stream())).containsExactlyInAnyOrderElementsOf(placed);
    }

    @Test
    void whatTheOldCodeNeverAcknowledgedRunsAgainAndItsConsumerStays() {
        OrderPlaced order = place(1);
        startContainer(ReadOffset.lastConsumed(), false);
        await("the old code has it").until(() -> !byOld.isEmpty());
        container.stop();

        drain(newApp(new Attempts()).listenerDefault("foreign-lease", "1s"));

        assertThat(byNew).containsExactly(order, 1);
        assertThat(orders.consumers(GROUP)).contains(OLD_CONSUMER);
    }

    @Test
    void jsonInOneFieldAndATypeInAnotherAreRead() {
        operations.add(orders.name(), Map.of("event", "placed", "data", "{\"orderId\":\"A-1\",\"cents\":1}"));

        drain(newApp(new ByType()).streamDefault("payload-field", "data").streamDefault("type-field", "event"));

        assertThat(byNew).containsExactly(new OrderPlaced("A-1", 1));
    }

    @Test
    void aSimpleObjectRecordBindsToARecord() {
        operations.add(ObjectRecord.create(orders.name(), new OrderPlaced("A-1", 1)));

        drain(newApp(new Billing()));

        assertThat(byNew).containsExactly(new OrderPlaced("A-1", 1));
    }

    @Test
    void aNestedObjectRecordBindsToARecord() {
        Order order = new Order("A-1", new Address("Oslo"), List.of("teapot", "kettle"));
        operations.add(ObjectRecord.create(orders.name(), order));

        drain(newApp(new Nested()));

        assertThat(byNew).containsExactly(order);
    }

    @Test
    void serializedValuesAreReadFromTheRawFields() {
        RedisTemplate<String, Object> template = new RedisTemplate<>();
        template.setConnectionFactory(redis.getRequiredConnectionFactory());
        template.setKeySerializer(RedisSerializer.string());
        template.setHashKeySerializer(RedisSerializer.string());
        template.afterPropertiesSet();
        template.opsForStream().add(orders.name(), Map.of("cents", 2490));

        drain(newApp(new Raw(fields -> RedisSerializer.java().deserialize(fields.get("cents")))));

        assertThat(byNew).containsExactly(2490);
    }

    @Test
    void theOldCodeReadsWhatSendFieldsAndAnEmptyPayloadFieldWrite() {
        record Flat(String order_id, int cents) {}
        startContainer(ReadOffset.lastConsumed(), true);

        try (App app = newApp().streamDefault("payload-field", "").start()) {
            app.streams().sendFields(orders.name(), Map.of("order_id", "A-1", "cents", 1));
            app.streams().send(orders.name(), new Flat("A-2", 2));
        }
        orders.awaitDrained(GROUP);

        assertThat(byOld).containsExactly(new OrderPlaced("A-1", 1), new OrderPlaced("A-2", 2));
    }

    @Test
    void aListenerReadsOldAndNewProducersOnOneStream() {
        try (App app = newApp(new Billing()).start()) {
            place(1);
            app.streams().send(orders.name(), new OrderPlaced("A-2", 2));
            orders.awaitDrained(GROUP);
        }

        assertThat(byNew).containsExactly(new OrderPlaced("A-1", 1), new OrderPlaced("A-2", 2));
    }

    @Test
    void goingBackGivesWaitingRetriesToTheOldCode() {
        OrderPlaced order = place(1);
        Raw failing = new Raw(fields -> {
            throw new RetryAfterException(Duration.ofHours(1));
        });
        try (App app = newApp(failing).start()) {
            await("it waits for its retry").until(() -> app.deliveries("retry") == 1);
        }

        RecordId[] parked =
                operations.pending(orders.name(), Consumer.from(GROUP, "rs:parked"), Range.unbounded(), 1000).stream()
                        .map(PendingMessage::getId)
                        .toArray(RecordId[]::new);
        operations.claim(orders.name(), GROUP, OLD_CONSUMER, Duration.ZERO, parked);
        startContainer(ReadOffset.from("0"), true);
        orders.awaitDrained(GROUP);

        assertThat(byOld).containsExactly(order);
    }

    private OrderPlaced place(int number) {
        operations.add(orders.name(), Map.of("order_id", "A-" + number, "cents", "" + number));
        return new OrderPlaced("A-" + number, number);
    }

    private void startContainer(ReadOffset offset, boolean acknowledging) {
        container.receive(Consumer.from(GROUP, OLD_CONSUMER), StreamOffset.create(orders.name(), offset), record -> {
            Map<String, String> fields = record.getValue();
            byOld.add(new OrderPlaced(fields.get("order_id"), Integer.parseInt(fields.get("cents"))));
            if (acknowledging) {
                operations.acknowledge(GROUP, record);
            }
        });
        container.start();
    }

    private App.Builder newApp(Object... listeners) {
        return App.on(orders.topology().properties()).listeningTo(orders, GROUP).with(listeners);
    }

    private void drain(App.Builder builder) {
        try (App app = builder.start()) {
            orders.awaitDrained(GROUP);
            assertThat(app.deliveries("dead_letter")).isZero();
        }
    }

    record OrderPlaced(String orderId, int cents) {}

    record Order(String orderId, Address address, List<String> items) {}

    record Address(String city) {}

    class Billing {

        @StreamListener(stream = "${test.stream}", group = GROUP)
        void charge(OrderPlaced order) {
            byNew.add(order);
        }
    }

    class Attempts {

        @StreamListener(stream = "${test.stream}", group = GROUP)
        void charge(StreamMessage<OrderPlaced> message) {
            byNew.addAll(List.of(message.payload(), message.attempt()));
        }
    }

    class ByType {

        @StreamListener(stream = "${test.stream}", group = GROUP, type = "placed")
        void charge(OrderPlaced order) {
            byNew.add(order);
        }
    }

    class Nested {

        @StreamListener(stream = "${test.stream}", group = GROUP)
        void charge(Order order) {
            byNew.add(order);
        }
    }

    class Raw {

        private final Function<Map<String, byte[]>, Object> decoding;

        Raw(Function<Map<String, byte[]>, Object> decoding) {
            this.decoding = decoding;
        }

        @StreamListener(stream = "${test.stream}", group = GROUP)
        void charge(Map<String, byte[]> fields) {
            byNew.add(decoding.apply(fields));
        }
    }
}
