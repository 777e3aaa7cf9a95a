package io.github.reliablestreams.kit;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.ListenerDefinition;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.RetryAfterException;
import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamListenerRegistry;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.test.AutoConfigureTestStreams;
import io.github.reliablestreams.test.RedisServer;
import io.github.reliablestreams.test.TestStreams;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.Subscription;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;

@OnTheShop
class DrainTest {

    @Autowired
    StreamTemplate template;

    @Autowired
    TestStreams streams;

    @Autowired
    StreamAdmin admin;

    @Autowired
    Shop shop;

    @BeforeEach
    void clearLog() {
        shop.log.clear();
    }

    @Test
    void itReturnsOnceTheMessageIsHandled() {
        template.send("orders", "A-1");

        assertThat(streams.drain("orders")).isEmpty();
        assertThat(shop.log).containsExactly("charged A-1");
    }

    @Test
    void retriesWaitNeitherForTheListenersOwnDelayNorForTheHandlers() {
        template.sendAll("orders", List.of("broken", "busy"));

        assertThat(streams.drain("orders"))
                .extracting(letter -> letter.message().payload(), DeadLetter::attempts, DeadLetter::errorReason)
                .containsExactlyInAnyOrder(
                        tuple("broken", 3, "java.lang.IllegalStateException: The provider is down"),
                        tuple("busy", 3, RetryAfterException.class.getName() + ": Retry after PT1H"));
        assertThat(shop.log).containsExactlyInAnyOrder("reviewed broken", "reviewed busy");
    }

    @Test
    void itFailsWithTheErrorOfADeadLetterMethodThatKeepsThrowing() {
        template.send("orders", OutgoingMessage.of("broken").type("Unmendable"));
        await("the method has used its attempts")
                .ignoreExceptions()
                .until(() -> admin.unfinished("orders:dlq", "billing-dead-letters", 1).stream()
                        .anyMatch(letter -> letter.attempts() == 3 && letter.dueIn() != null));

        assertThatThrownBy(() -> streams.withTimeout(Duration.ofMillis(200)).drain("orders"))
                .hasMessageContaining("billing-dead-letters")
                .hasRootCauseMessage("The order book is down");
    }

    @Test
    void noListenerWaitsForAnOutageToEnd(@Autowired Settings settings) {
        assertThat(settings.listener("orders:billing").retry().ridesOutOutages())
                .isFalse();
    }

    @Test
    void itFollowsWorkThroughOtherStreamsAndBack() {
        template.send("orders", "to ship");

        streams.drain("orders");

        assertThat(shop.log).containsExactly("charged to ship", "charged postage for parcel");
    }

    @Test
    void itWaitsForSendsThatAreStillQueued(@Autowired StringRedisTemplate redis) {
        template.send("orders", "A-1");
        streams.drain("orders");
        // Redis now holds writes back, scripts included, and answers all else.
        redis.execute((RedisCallback<Object>) connection ->
                connection.execute("CLIENT", "PAUSE".getBytes(UTF_8), "300".getBytes(UTF_8), "WRITE".getBytes(UTF_8)));
        CompletableFuture<String> sent = template.sendAsync("orders", "A-2");

        streams.drain("orders");

        assertThat(sent).isCompleted();
        assertThat(shop.log).containsExactly("charged A-1", "charged A-2");
    }

    @Test
    void itWaitsForAFirstMessageThatAnotherThreadIsAboutToSend() {
        CompletableFuture.delayedExecutor(200, MILLISECONDS).execute(() -> template.send("orders", "A-1"));

        streams.drain("orders");

        assertThat(shop.log).containsExactly("charged A-1");
    }

    @Test
    void itCoversEveryPartition() {
        IntStream.range(0, 30)
                .forEach(i -> template.send(
                        "events",
                        OutgoingMessage.of(i < 27 ? "event" : "broken").key("key" + i)));

        assertThat(streams.drain("events")).hasSize(3);
        assertThat(shop.log).hasSize(27);
    }

    @Test
    void itWaitsForABroadcastListenerEvenIfThatSkipsTheLastMessage() {
        Stream.of("1", "2", "3")
                .forEach(price ->
                        template.send("prices", OutgoingMessage.of(price).type("price")));
        template.send("prices", OutgoingMessage.of("4").type("rumour"));

        assertThat(streams.drain("prices")).isEmpty();
        assertThat(shop.log).containsExactlyInAnyOrder("refreshed 1", "refreshed 2", "refreshed 3");
    }

    @Test
    void itWaitsForAHandWrittenListener(
            @Autowired StreamMessageListenerContainer<String, MapRecord<String, String, String>> container) {
        Subscription refunds = container.receiveAutoAck(
                Consumer.from("billing", "host"), StreamOffset.create("refunds", ReadOffset.lastConsumed()), record -> {
                    throw new IllegalStateException("The provider is down");
                });
        try {
            template.send("refunds", "A-1");

            assertThat(streams.drain("refunds"))
                    .extracting(DeadLetter::attempts)
                    .containsExactly(3);
        } finally {
            container.remove(refunds);
        }
    }

    @Test
    void itReturnsEveryDeadLetterHoweverManyThereAre(@Autowired StringRedisTemplate redis) {
        IntStream.range(0, 1001).forEach(i -> redis.opsForStream().add("events:dlq", Map.of("number", "" + i)));

        assertThat(streams.drain("events"))
                .hasSize(1001)
                .extracting(DeadLetter::id)
                .doesNotHaveDuplicates();
    }

    @Test
    void withNoStreamNamedItNeedsNoMessageAndReturnsAllDeadLetters() {
        assertThat(streams.drain()).isEmpty();

        template.send("orders", "broken");
        template.send("events", "broken");

        assertThat(streams.drain()).extracting(DeadLetter::group).containsExactly("audit", "billing");
    }

    @Test
    void delayedMessagesWaitUntilTheTestDeliversThem() {
        template.send("orders", OutgoingMessage.of("later").delay(Duration.ofDays(2)));
        template.send("orders", OutgoingMessage.of("sooner").delay(Duration.ofDays(1)));
        streams.drain("orders");
        assertThat(shop.log).isEmpty();

        assertThat(streams.deliverDelayed("orders")).isEqualTo(2);
        streams.drain("orders");

        assertThat(shop.log).containsExactly("charged sooner", "charged later");
    }

    @Test
    void thoseWithAScheduleIdTakeTheirPlaceAmongThemUnlessCancelled() {
        for (int days : List.of(5, 4, 3, 2, 1)) {
            OutgoingMessage message = OutgoingMessage.of("day " + days).key("a").delay(Duration.ofDays(days));
            template.send("events", days % 2 == 0 ? message : message.scheduleId("day " + days));
        }
        assertThat(template.cancel("events", "day 5")).isTrue();

        assertThat(streams.deliverDelayed("events")).isEqualTo(4);
        streams.drain("events");

        assertThat(shop.log).containsExactly("audited day 1", "audited day 2", "audited day 3", "audited day 4");
    }

    @Test
    void whatTheirHandlersDelayInTurnIsLeftForTheNextCall() {
        // Without keys of their own, the ordered listener would take a round trip for each.
        OutgoingMessage tock = OutgoingMessage.of("tock").delay(Duration.ofDays(2));
        template.sendAll(
                "events",
                IntStream.range(0, 1600).mapToObj(i -> tock.key("key" + i)).toList());
        template.sendAll(
                "events", Collections.nCopies(3, OutgoingMessage.of("tick").delay(Duration.ofDays(1))));

        assertThat(streams.deliverDelayed("events")).isEqualTo(1603);
        streams.drain("events");

        assertThat(shop.log).hasSize(1603);
        assertThat(admin.stats("events").delayed()).isEqualTo(3);
    }

    @Test
    void listenersThatAreStoppedOrPausedAreLeftOut() {
        admin.pause("shipments", "warehouse");
        template.send("archive", "A-1");
        template.send("orders", "to ship");

        streams.drain("orders");
        assertThat(shop.log).containsExactly("charged to ship");

        admin.resume("shipments", "warehouse");
        streams.drain("orders");
        assertThat(shop.log).containsExactly("charged to ship", "charged postage for parcel");
    }

    @Test
    void aStreamThatNothingReadsNowFailsAndSaysWhy() {
        template.send("archive", "A-1");

        assertThatThrownBy(() -> briefly().drain("archive"))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("Nothing reads it: listener 'archive' is stopped.");
    }

    @Test
    void aMisspeltStreamIsRefusedWithTheRightNames() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> streams.drain("ordrs"))
                .withMessageContainingAll("'ordrs'", "[archive, events, orders, orders:dlq, prices, shipments]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> streams.deliverDelayed("ordrs"))
                .withMessageContainingAll("'ordrs'", "orders");
    }

    @Test
    void aSendToAMisspeltStreamFailsTheWaitAndIsNamed() {
        template.send("ordrs", "A-1");

        assertThatThrownBy(() -> briefly().drain("orders"))
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("Nothing was sent to it", "[ordrs]");
    }

    @Test
    void aFailureShowsWhereAHandlerHangs() {
        String id = template.send("orders", "hanging");
        await("it hangs").until(() -> shop.log.contains("hanging"));
        template.send("orders", "A-2");

        assertThatThrownBy(() -> briefly().drain("orders"))
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll(
                        "The stream 'orders' was not drained within 200ms.",
                        "Group 'billing' on 'orders' has",
                        id + " is in flight, on attempt 1: [payload=hanging]",
                        "[payload=A-2]",
                        "CountDownLatch.await",
                        "Shop.hang(");
    }

    @Test
    void itWaitsForAsynchronousHandlersWhichHoldNoThread(@Autowired StreamListenerRegistry listeners) {
        CompletableFuture<Void> answer = new CompletableFuture<>();
        listeners.register(ListenerDefinition.ofAsync("quotes", "pricing", String.class, quote -> {
                    shop.log.add("asked");
                    return answer.thenRun(() -> shop.log.add("answered"));
                })
                .concurrency(25));
        template.sendAll("quotes", Collections.nCopies(25, "a"));
        await("all wait").until(() -> shop.log.size() == 25);

        await("each has left its thread")
                .untilAsserted(() -> assertThatThrownBy(() -> briefly().drain("quotes"))
                        .hasMessageContainingAll(
                                "of 'quotes': its Mono, coroutine or future has not completed.",
                                "5 more are still running."));

        CompletableFuture.delayedExecutor(100, MILLISECONDS).execute(() -> answer.complete(null));
        assertThat(streams.drain("quotes")).isEmpty();
        assertThat(shop.log).hasSize(50);
    }

    @Test
    void aSendThatWaitsForTheTestsOwnTransactionIsExplained() {
        DataSource database = new DriverManagerDataSource("jdbc:h2:mem:drain;DB_CLOSE_DELAY=-1");
        new TransactionTemplate(new DataSourceTransactionManager(database)).executeWithoutResult(transaction -> {
            assertThat(template.sendAfterCommit("orders", "A-1")).isNotDone();

            assertThatThrownBy(() -> briefly().drain("orders")).hasMessageContaining("transaction is still open");
        });

        assertThat(streams.drain("orders")).isEmpty();
        assertThat(shop.log).containsExactly("charged A-1");
    }

    @Test
    void itNamesAnOutageAndOutlastsOne(@Autowired RedisServer server) {
        template.send("orders", "to ship");
        server.kill();
        assertThatThrownBy(() -> briefly().drain("orders"))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(server.toString());

        server.restart();

        assertThat(streams.drain("orders")).isEmpty();
        assertThat(shop.log).contains("charged postage for parcel");
    }

    private TestStreams briefly() {
        return streams.withTimeout(Duration.ofMillis(200));
    }

    @Nested
    @AutoConfigureTestStreams(backoff = true)
    class WithBackoff {

        @Test
        void aFailureShowsTheRetryThatIsAwaitedAndTheErrorBehindIt(
                @Autowired StreamTemplate ownTemplate,
                @Autowired TestStreams ownStreams,
                @Autowired StreamAdmin ownAdmin) {
            String id = ownTemplate.send("orders", "broken");
            await("it is parked")
                    .until(() -> ownAdmin.stats("orders").groups().get(0).retrying() == 1);

            assertThatThrownBy(
                            () -> ownStreams.withTimeout(Duration.ofMillis(200)).drain("orders"))
                    .hasMessageContainingAll(
                            "0 unread, 0 in flight and 1 waiting",
                            id + " waits ",
                            " for attempt 2: [payload=broken]",
                            "Its last failure was java.lang.IllegalStateException: The provider is down")
                    .hasRootCauseMessage("The provider is down");
        }
    }
}
