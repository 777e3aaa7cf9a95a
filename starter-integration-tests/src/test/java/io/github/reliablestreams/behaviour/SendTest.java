package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.Range;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@OnEveryDeployment
class SendTest {

    record Placed(String orderId) {}

    private final TestStream orders;

    SendTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
    }

    @Test
    void eachWayToSendStoresThePlainFormatAndReturnsTheEntrysId() {
        try (App app = app().start()) {
            StreamTemplate streams = app.streams();
            OutgoingMessage full = OutgoingMessage.of(new Placed("2"))
                    .key("ann")
                    .type("created")
                    .idempotencyKey("k")
                    .header("_trace", "订单");
            List<String> ids = new ArrayList<>();

            ids.add(streams.send(orders.name(), new Placed("1")));
            ids.add(streams.sendAsync(orders.name(), full).join());
            ids.addAll(streams.sendAll(orders.name(), List.of("é \"a\"", "raw".getBytes(UTF_8), Map.of("a", 1))));
            ids.addAll(streams.sendAll(orders.name(), List.of()));
            ids.add(streams.sendFields(
                    orders.name(), Map.of("sum", new BigDecimal("1.50"), "at", Instant.EPOCH, "tags", List.of("x"))));
            ids.add(streams.sendAfterCommit(orders.name(), "no transaction").join());

            assertThat(orders.entries())
                    .containsExactly(
                            Map.of("payload", "{\"orderId\":\"1\"}", "_type", "Placed"),
                            Map.of(
                                    "payload",
                                    "{\"orderId\":\"2\"}",
                                    "_type",
                                    "created",
                                    "_key",
                                    "ann",
                                    "_id",
                                    "k",
                                    "_trace",
                                    "订单"),
                            Map.of("payload", "é \"a\""),
                            Map.of("payload", "raw"),
                            Map.of("payload", "{\"a\":1}"),
                            Map.of("sum", "1.50", "at", "1970-01-01T00:00:00Z", "tags", "[\"x\"]"),
                            Map.of("payload", "no transaction"));
            assertThat(orders.redis().xrange(orders.name(), Range.unbounded()))
                    .extracting(entry -> entry.getId())
                    .isEqualTo(ids);
            assertThat(app.meters()
                            .get("reliable.streams.send")
                            .tags("stream", orders.name(), "outcome", "success")
                            .timer()
                            .count())
                    .isEqualTo(7);
        }
    }

    @Test
    void eachThreadsMessagesAreStoredOnceAndInOrder() {
        ExecutorService threads = Executors.newFixedThreadPool(6);
        try (App app = app().start()) {
            IntStream.range(0, 6)
                    .mapToObj(thread -> CompletableFuture.runAsync(() -> sendInTurn(app.streams(), thread), threads))
                    .toList()
                    .forEach(CompletableFuture::join);

            Map<String, List<Integer>> byThread = orders.entries().stream()
                    .collect(Collectors.groupingBy(
                            entry -> entry.get("_key"),
                            Collectors.mapping(entry -> Integer.valueOf(entry.get("payload")), Collectors.toList())));
            List<Integer> inOrder = IntStream.range(0, 300).boxed().toList();
            assertThat(byThread.values()).hasSize(6).containsOnly(inOrder);
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void aRepeatOfATypeAndKeyAppendsNothingAndReturnsTheFirstId() {
        OutgoingMessage created = OutgoingMessage.of("a").type("created").idempotencyKey("1");
        try (App one = app().start();
                App other = app().start()) {
            String first = one.streams().send(orders.name(), created);
            List<String> ids = other.streams()
                    .sendAll(orders.name(), List.of(created, created.type("paid"), "plain", created.type("paid")));

            assertThat(ids.get(0)).isEqualTo(first);
            assertThat(ids.get(3)).isEqualTo(ids.get(1)).isNotEqualTo(first);
            assertThat(orders.length()).isEqualTo(3);
            assertThat(other.sends("duplicate")).isEqualTo(2);
        }
    }

    @Test
    void aKeyIsForgottenAfterTheDedupWindow() {
        OutgoingMessage message = OutgoingMessage.of("a").idempotencyKey("1");
        try (App app = app().streamDefault("dedup-window", "1s").start()) {
            String first = app.streams().send(orders.name(), message);

            await("the window passes")
                    .until(() -> !app.streams().send(orders.name(), message).equals(first));
            assertThat(orders.length()).isEqualTo(2);
        }
    }

    private void sendInTurn(StreamTemplate streams, int thread) {
        List<CompletableFuture<String>> queued = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            OutgoingMessage message = OutgoingMessage.of(String.valueOf(i)).key("thread" + thread);
            if (i % 10 == thread) {
                streams.send(orders.name(), message);
            } else {
                queued.add(streams.sendAsync(orders.name(), message));
            }
        }
        queued.forEach(CompletableFuture::join);
    }

    private App.Builder app() {
        return App.on(orders.topology().properties());
    }
}
