package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.RetryAfterException;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.Sequences;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** No key, partition or instance is starved by the others. Each test counts turns, and not time. */
class FairnessTest {

    private final Billing billing = Billing.onSharedServer();
    private final TestStream orders = billing.orders();

    @Test
    void aDueRetryDoesNotQueueBehindKeysThatGoOnWaiting() {
        Recorder recorder = new Recorder.Ordered(message -> {
            if (message.key().startsWith("stuck")) {
                throw new RetryAfterException(Duration.ofHours(1));
            }
            if (message.key().equals("flaky") && message.attempt() == 1) {
                throw new RetryAfterException(Duration.ZERO);
            }
            Thread.sleep(25);
        });
        try (App app = billing.instance(recorder).start()) {
            app.streams().sendAll(orders.name(), oneOfEachKey("stuck", 200));
            await("they wait").until(() -> app.deliveries("retry") == 200);
            // After these, the handler is known to be slow, so next to nothing is read ahead.
            app.streams().sendAll(orders.name(), oneOfEachKey("first", 80));
            await("they have run").until(() -> app.deliveries("success") == 80);
            List<OutgoingMessage> backlog = new ArrayList<>(oneOfEachKey("free", 300));
            // By then, every waiting key is due for a check.
            backlog.add(50, Sequences.message("flaky", 0));
            app.streams().sendAll(orders.name(), backlog);
            await("the retry has run").until(() -> recorder.handled().contains("flaky/0"));
        }

        List<String> keys = recorder.started().stream().map(StreamMessage::key).toList();
        assertThat(keys.lastIndexOf("flaky") - keys.indexOf("flaky")).isLessThan(100);
    }

    @Test
    void anInstanceThatIsFurtherFromRedisGetsItsShareOfARateLimit() {
        Recorder near = new Recorder.Ordered(message -> {});
        Recorder far = new Recorder.Ordered(message -> {});
        try (TcpProxy distance = billing.proxy();
                App one = limited(billing.instance(near)).start();
                App other = limited(App.on(distance.properties())
                                .listeningTo(orders, Billing.GROUP)
                                .with(far))
                        .start()) {
            distance.delay(Duration.ofMillis(2));
            await("each has a partition")
                    .until(() -> Set.copyOf(orders.owners(Billing.GROUP)).size() == 2);
            one.streams().sendAll(orders.name(), Sequences.messages(100, 0, 4));
            await("there have been many turns")
                    .until(() -> one.deliveries("success") + other.deliveries("success") >= 120);

            assertThat(far.handled().size()).isGreaterThan(near.handled().size() / 4);
        }
    }

    @Test
    void partitionsTakeTurnsAtASlowHandler() {
        orders.partitions(3).forEach(partition -> IntStream.range(0, 5).forEach(i -> partition.add("payload", "slow")));
        Recorder recorder = new Recorder(message -> Thread.sleep(600));
        try (App app = billing.instance(recorder).streamDefault("partitions", 3).start()) {
            await("there have been two rounds").until(() -> app.deliveries("success") >= 7);
        }

        assertThat(recorder.started().subList(4, 7))
                .extracting(StreamMessage::stream)
                .doesNotHaveDuplicates();
    }

    private static App.Builder limited(App.Builder instance) {
        return instance.streamDefault("partitions", 2).listenerDefault("rate-limit", "30/s");
    }

    private static List<OutgoingMessage> oneOfEachKey(String prefix, int keys) {
        return IntStream.range(0, keys)
                .mapToObj(i -> Sequences.message(prefix + i, 0))
                .toList();
    }
}
