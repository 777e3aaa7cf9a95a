package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class DeletedEntryTest {

    private final Billing billing = Billing.onSharedServer();
    private final TestStream orders = billing.orders();

    @Test
    void entriesTrimmedOrDeletedUnderADeadConsumerAreLostOnceAndTheOthersHandled(CapturedOutput output) {
        String trimmed = billing.addAbandoned("trimmed");
        billing.addAbandoned("kept");
        String deleted = billing.addAbandoned("deleted");
        billing.add("new");
        orders.redis().xtrim(orders.name(), 3);
        orders.redis().xdel(orders.name(), deleted);
        Recorder listener = new Recorder();
        try (App one = billing.instance(listener).start();
                App two = billing.instance(listener).start()) {
            billing.awaitDrained();
            await("both are counted").until(() -> one.lost() + two.lost() >= 2);
            one.context().stop();
            two.context().stop();

            assertThat(one.lost() + two.lost()).isEqualTo(2);
            assertThat(listener.started()).extracting(StreamMessage::payload).containsExactlyInAnyOrder("kept", "new");
            assertThat(output.getOut()).containsOnlyOnce(lost(trimmed)).containsOnlyOnce(lost(deleted));
        }
    }

    @Test
    void anEntryDeletedWhileItWaitsToRetryIsLostOnce(CapturedOutput output) {
        Recorder listener = new Recorder(message -> {
            throw new IllegalStateException("declined");
        });
        String dueTimes = "{" + orders.name() + "}:due:billing";
        try (App app = billing.instance(listener)
                .listenerDefault("retry.initial-delay", "4m")
                .start()) {
            String id = billing.add("1");
            await("it waits").until(() -> orders.redis().zcard(dueTimes) == 1);
            orders.redis().xdel(orders.name(), id);
            orders.redis().zadd(dueTimes, 1, id);

            billing.awaitDrained();
            await("it is logged").until(() -> output.getOut().contains(lost(id)));
            assertThat(app.lost()).isOne();
            assertThat(listener.started()).hasSize(1);
            assertThat(orders.redis().exists(dueTimes)).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anEntryDeletedWhileItRunsIsLostOnlyIfItNeedsARetry(boolean renewalComesFirst, CapturedOutput output) {
        CountDownLatch proceed = new CountDownLatch(1);
        Recorder listener = new Recorder(message -> {
            proceed.await();
            switch (message.payload()) {
                case "fails" -> throw new IllegalStateException("declined");
                case "is refused" -> throw new NonRetryableException("no such order");
                default -> {}
            }
        });
        try (App app = billing.instance(listener)
                .listenerDefault("concurrency", 3)
                .listenerDefault("lease", renewalComesFirst ? "1s" : "5m")
                .start()) {
            String fails = billing.add("fails");
            billing.add(List.of("succeeds", "is refused"));
            await("all run").until(() -> listener.started().size() == 3);
            orders.redis().xtrim(orders.name(), 0);
            if (renewalComesFirst) {
                awaitRenewal();
            }
            proceed.countDown();
            billing.add("next");
            billing.awaitDrained();
            app.listeners().stop(billing.listenerId());

            assertThat(listener.handled()).containsExactlyInAnyOrder("succeeds", "next");
            assertThat(listener.started()).hasSize(4);
            assertThat(orders.deadLetters().entries()).extracting("payload").containsExactly("is refused");
            assertThat(app.lost()).isOne();
            assertThat(output.getOut()).containsOnlyOnce(lost(fails));
        }
    }

    /** Renewing a deleted entry drops it from the pending list, except on Redis 6.2, where it is renewed as usual. */
    private void awaitRenewal() {
        long since = System.nanoTime();
        await("each is renewed or dropped").until(() -> {
            long elapsedMillis = (System.nanoTime() - since) / 1_000_000;
            return orders.redis().xpending(orders.name(), Billing.GROUP, Range.unbounded(), Limit.from(10)).stream()
                    .allMatch(entry -> entry.getMsSinceLastDelivery() < elapsedMillis);
        });
    }

    private String lost(String id) {
        return "Entry " + id + " of '" + orders.name() + "' for group 'billing' is lost";
    }
}
