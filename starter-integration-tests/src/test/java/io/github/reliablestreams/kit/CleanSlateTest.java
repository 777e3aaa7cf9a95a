package io.github.reliablestreams.kit;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.ListenerDefinition;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamListenerRegistry;
import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.test.RedisServer;
import io.github.reliablestreams.test.TestStreams;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.TestInstance;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Each repetition checks that it found nothing, and then leaves all that it can for the next. */
@OnTheShop
class CleanSlateTest {

    @Autowired
    StreamTemplate template;

    @Autowired
    TestStreams streams;

    @Autowired
    StreamAdmin admin;

    @Autowired
    StreamListenerRegistry listeners;

    @Autowired
    StringRedisTemplate redis;

    @Autowired
    Shop shop;

    @BeforeEach
    void findNothing() {
        shop.log.clear();
        for (String stream : List.of("orders", "events", "archive")) {
            StreamStats stats = admin.stats(stream);
            assertThat(stats.length() + stats.delayed() + stats.deadLetters())
                    .as("%s", stats)
                    .isZero();
            assertThat(stats.groups()).noneMatch(StreamStats.Group::paused);
        }
        assertThat(redis.hasKey("basket")).isFalse();
    }

    @RepeatedTest(2)
    void nothingThatIsStoredReachesTheNextTest() {
        template.send("orders", OutgoingMessage.of("A-1").idempotencyKey("A-1"));
        template.send("events", "broken");
        assertThat(streams.drain()).hasSize(1);
        assertThat(shop.log).containsExactly("charged A-1");

        template.send("events", OutgoingMessage.of("later").delay(Duration.ofDays(1)));
        redis.opsForValue().set("basket", "teapot");
        admin.pause("orders", "billing");
    }

    @RepeatedTest(2)
    void aHandlerThatOutlastsItsTestHasEndedBeforeTheNext() throws InterruptedException {
        Thread.sleep(300); // Time for the last one's handler to show itself, had it been left running.
        assertThat(streams.drain()).isEmpty();
        assertThat(shop.log).isEmpty();

        template.send("orders", "hanging");
        await("it hangs").until(() -> shop.log.contains("hanging"));
    }

    @RepeatedTest(2)
    @SuppressWarnings("FutureReturnValueIgnored") // They are left in the queue.
    void queuedSendsAndRetriesDoNotReachTheNextTest() {
        assertThat(streams.drain()).isEmpty();
        assertThat(shop.log).isEmpty();

        IntStream.range(0, 5000)
                .forEach(i -> template.sendAsync(
                        "events", OutgoingMessage.of("broken").key("key" + i)));
    }

    @RepeatedTest(2)
    void listenersRunAsTheyDidAtStartUp() {
        assertThat(listeners.isRunning("orders-billing")).isTrue();
        assertThat(listeners.isRunning("archive")).isFalse();

        listeners.stop("orders-billing");
        listeners.start("archive");
    }

    @Nested
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class WithADefinedListener {

        private String lasting;

        @BeforeAll
        void register() {
            lasting = listeners.register(ListenerDefinition.of("tenant:a", "billing", String.class, shop.log::add));
        }

        @AfterAll
        void unregister() {
            listeners.unregister(lasting);
        }

        @RepeatedTest(2)
        void whatATestRegistersOrUnregistersIsUndone() {
            listeners.register(ListenerDefinition.of("tenant:b", "billing", String.class, shop.log::add));
            template.send("tenant:a", "A-1");
            template.send("tenant:b", "B-1");

            assertThat(streams.drain("tenant:b")).isEmpty();
            assertThat(shop.log).containsExactlyInAnyOrder("A-1", "B-1");

            assertThat(listeners.unregister(lasting)).isTrue();
        }
    }

    @Nested
    class InANestedClass {

        @RepeatedTest(2)
        void aServerThatATestKilledIsBack(@Autowired RedisServer server) {
            template.send("orders", "A-1");
            assertThat(streams.drain("orders")).isEmpty();
            assertThat(shop.log).containsExactly("charged A-1");

            server.kill();
        }
    }
}
