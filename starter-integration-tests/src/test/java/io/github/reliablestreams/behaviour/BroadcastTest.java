package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.util.Assert;

@OnEveryDeployment
class BroadcastTest {

    private final TestStream prices;

    BroadcastTest(Deployment deployment) {
        this.prices = TestStream.on(deployment.shared());
    }

    @Test
    void everyRunningInstanceGetsEveryNewMessageInOrder() {
        prices.add("payload", "old");
        Cache one = new Cache();
        Cache two = new Cache();
        List<String> payloads =
                IntStream.range(0, 2000).mapToObj(String::valueOf).toList();
        try (App first = instance(one).start();
                App second = instance(two).start()) {
            first.streams().sendAll(prices.name(), payloads);
            await("both have all")
                    .until(() -> first.deliveries("success") == 2000 && second.deliveries("success") == 2000);
        }

        assertThat(one.seen).containsExactlyElementsOf(payloads);
        assertThat(two.seen).containsExactlyElementsOf(payloads);
        assertThat(prices.redis().xinfoGroups(prices.name())).isEmpty();
    }

    @Test
    void itLeavesNothingInRedisAndAFailureIsCountedAndNotRetried() {
        Cache cache = new Cache();
        try (App app = instance(cache)
                .listenerDefault("rate-limit", "1/h")
                .listenerDefault("retry.initial-delay", "0s")
                .start()) {
            assertThat(prices.redis().exists(prices.name())).isZero();
            prices.add("payload", "bad");
            prices.add("payload", "for another", "_replayed_to", "billing");
            prices.add("payload", "good");

            await("the last is handled").until(() -> app.deliveries("success") == 1);
            assertThat(app.deliveries("failed")).isEqualTo(1);
        }

        assertThat(cache.seen).containsExactly("bad", "good");
        assertThat(prices.redis().keys("{" + prices.name() + "}*")).isEmpty();
        assertThat(prices.deadLetters().length()).isZero();
    }

    @Test
    void itReadsEveryPartitionBesideAGroupAndGetsDelayedMessages() {
        Cache cache = new Cache();
        Recorder billing = new Recorder();
        try (App app =
                instance(cache).with(billing).streamDefault("partitions", 3).start()) {
            app.streams().sendAll(prices.name(), List.of("1", "2", "3"));
            app.streams().send(prices.name(), OutgoingMessage.of("4").delay(Duration.ofMillis(100)));

            await("both have all").until(() -> app.deliveries("success") == 8);
        }

        assertThat(cache.seen).containsExactlyInAnyOrder("1", "2", "3", "4");
    }

    @Test
    void methodsWithIdsOfTheirOwnEachGetTheTypesThatTheyTake() {
        TwoCaches caches = new TwoCaches();
        try (App app = App.on(prices.topology().properties())
                .listeningTo(prices, "")
                .with(caches)
                .start()) {
            prices.add("payload", "1", "_type", "Other");
            prices.add("payload", "2", "_type", "Price");

            await("all are dealt with").until(() -> app.deliveries("success") == 3 && app.deliveries("ignored") == 1);
        }

        assertThat(caches.seen).containsExactlyInAnyOrder("all 1", "all 2", "price 2");
    }

    private App.Builder instance(Cache cache) {
        return App.on(prices.topology().properties())
                .listeningTo(prices, "billing")
                .with(cache);
    }

    static class TwoCaches {

        final Queue<String> seen = new ConcurrentLinkedQueue<>();

        @StreamListener(stream = "${test.stream}", broadcast = true)
        void all(String payload) {
            seen.add("all " + payload);
        }

        @StreamListener(stream = "${test.stream}", broadcast = true, id = "prices", type = "Price", batch = true)
        void prices(List<String> payloads) {
            payloads.forEach(payload -> seen.add("price " + payload));
        }
    }

    static class Cache {

        final Queue<String> seen = new ConcurrentLinkedQueue<>();

        @StreamListener(stream = "${test.stream}", broadcast = true)
        void on(String price) {
            seen.add(price);
            Assert.state(!price.equals("bad"), "never");
        }
    }
}
