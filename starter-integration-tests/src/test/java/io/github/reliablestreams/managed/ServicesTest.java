package io.github.reliablestreams.managed;

import static io.github.reliablestreams.fixture.Conditions.await;
import static io.github.reliablestreams.managed.Shop.GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.Findings;
import io.github.reliablestreams.MessageQuery;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.Searches;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.ScriptOutputType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** Takes one application through a day's work on an imitation of each service. */
@ExtendWith(OutputCaptureExtension.class)
class ServicesTest {

    private static final int ABANDONED = 1500;
    private static final String GUID = "{3F2504E0-4F89}";
    private static final String LONG = "long ".repeat(1000);

    private static final String DIE_HOLDING_ENTRIES = """
            for i = 0, ARGV[2] - 1 do redis.call('XADD', KEYS[1], '*', 'payload', 'abandoned' .. i) end
            redis.call('XGROUP', 'CREATE', KEYS[1], ARGV[1], 0)
            return #redis.call('XREADGROUP', 'GROUP', ARGV[1], 'rs:gone:0123456789abcdef:1000ms', 'STREAMS', KEYS[1], '>')
            """;

    private static final Map<Service, Site> SITES = new EnumMap<>(Service.class);
    private static RedisNode redis;

    /** All start at once, because an instance takes nothing over in its first seconds. */
    @BeforeAll
    static void start() {
        redis = RedisNode.start();
        for (Service service : Service.values()) {
            TestStream orders = TestStream.on(redis);
            redis.redis()
                    .eval(
                            DIE_HOLDING_ENTRIES,
                            ScriptOutputType.INTEGER,
                            new String[] {orders.name()},
                            GROUP,
                            "" + ABANDONED);
            Imitation imitation = service.before(redis);
            Shop shop = new Shop();
            SITES.put(
                    service,
                    new Site(imitation, orders, shop, shop.on(imitation, orders).start()));
        }
    }

    @AfterAll
    static void stop() {
        for (Site site : SITES.values()) {
            site.app().close();
            site.imitation().close();
        }
        redis.close();
    }

    @ParameterizedTest
    @EnumSource
    void everyKindOfMessageIsHandledAndOnlyEvictionGetsAWarning(Service service, CapturedOutput output) {
        Site site = SITES.get(service);
        StreamTemplate streams = site.app().streams();
        String orders = site.orders().name();
        List<String> expected = new ArrayList<>(List.of("plain", "flaky", "later", GUID, LONG + 1, LONG + 2));
        expected.addAll(numbered("abandoned", ABANDONED));
        List<String> events = List.of("created", "flaky", "paid");

        streams.sendAll(orders, List.of("plain", "flaky", "bad"));
        streams.send(orders, OutgoingMessage.of("later").delay(Duration.ofMillis(50)));
        for (String key : List.of(GUID, LONG + 1, LONG + 2)) {
            sendWithKey(streams, orders, key);
        }
        expected.addAll(sendManyArguments(streams, orders));
        events.forEach(event -> streams.send(
                Shop.eventsOf(site.orders()), OutgoingMessage.of(event).key("a")));

        await("all are handled")
                .until(() -> site.shop().billed.size() >= expected.size()
                        && site.shop().tracked.size() >= 3);
        site.orders().awaitDrained(GROUP);
        assertThat(site.shop().billed.stream().sorted())
                .isEqualTo(expected.stream().sorted().toList());
        assertThat(site.shop().tracked).containsExactlyElementsOf(events);
        assertThat(site.app().admin().stats(orders).deadLetters()).isOne();
        assertThat(site.app().admin().errors(orders, DeadLetterFilter.all()).toString())
                .contains("refused");
        assertThat(Searches.from(null, site.app(), site.orders(), MessageQuery.idempotencyKey(GUID))
                        .last()
                        .listenerKeys())
                .containsExactly(new Findings.ListenerKey(GROUP, "Order{v2}"));
        // On a slow machine a reply may also be overdue.
        assertThat(output.getAll().lines())
                .filteredOn(line -> line.matches(
                        ".* (WARN|ERROR) .*Redis at " + site.imitation().address() + "\\b.*"))
                .filteredOn(line -> !line.contains("did not answer"))
                .hasSize(service.evicts() ? 1 : 0)
                .allSatisfy(line -> assertThat(line).contains("volatile-lru", "idempotency keys"));
    }

    /** The sender's key stops the second message, and the listener's key stops the third. */
    private static void sendWithKey(StreamTemplate streams, String orders, String key) {
        OutgoingMessage message = OutgoingMessage.of(key).type("Order{v2}");
        assertThat(streams.send(orders, message.idempotencyKey(key)))
                .isEqualTo(streams.send(orders, message.idempotencyKey(key)))
                .isNotEqualTo(streams.send(orders, message));
    }

    private static List<String> sendManyArguments(StreamTemplate streams, String orders) {
        List<String> payloads = numbered("bulk", 1020);
        assertThat(streams.sendAll(
                        orders,
                        payloads.subList(0, 1000).stream()
                                .map(payload ->
                                        OutgoingMessage.of(payload).key(payload).idempotencyKey(payload))
                                .toList()))
                .hasSize(1000)
                .doesNotHaveDuplicates();
        List<OutgoingMessage> wide = payloads.subList(1000, 1020).stream()
                .map(ServicesTest::withManyFields)
                .toList();
        wide.stream()
                .map(message -> streams.sendAsync(orders, message))
                .toList()
                .forEach(CompletableFuture::join);
        return payloads;
    }

    private static OutgoingMessage withManyFields(String payload) {
        OutgoingMessage message = OutgoingMessage.of(payload);
        for (String header : numbered("h", 499)) {
            message = message.header(header, payload);
        }
        return message;
    }

    static List<String> numbered(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(number -> prefix + number).toList();
    }

    private record Site(Imitation imitation, TestStream orders, Shop shop, App app) {}
}
