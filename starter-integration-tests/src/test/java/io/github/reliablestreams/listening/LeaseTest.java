package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.Consumer;
import io.lettuce.core.XClaimArgs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LeaseTest {

    private final Billing billing = Billing.onSharedServer();
    private final TestStream orders = billing.orders();

    @Test
    void handlersThatOutlastTheLeaseRunOnceAndInstancesShareThem() {
        Recorder.Handler slow = message -> Thread.sleep(message.payload().equals("long") ? 10_000 : 1000);
        Recorder first = new Recorder(slow);
        Recorder second = new Recorder(slow);
        List<String> payloads = new ArrayList<>(Billing.numbered("short ", 10));
        payloads.add(1, "long");
        try (App one = billing.instance(first).listenerDefault("lease", "2s").start();
                App two =
                        billing.instance(second).listenerDefault("lease", "2s").start()) {
            billing.add(payloads);
            billing.awaitDrained();

            assertThat(one.deliveries("success")).isPositive();
            assertThat(two.deliveries("success")).isPositive();
            assertThat(Stream.concat(first.started().stream(), second.started().stream()))
                    .allMatch(message -> message.attempt() == 1)
                    .extracting(StreamMessage::payload)
                    .containsExactlyInAnyOrderElementsOf(payloads);
        }
    }

    @Test
    void anotherProgramsConsumerIsLeftAloneUntilTheForeignLease() {
        String slow = billing.addHeldBy("by-hand", "slow");
        billing.addAbandoned("abandoned");
        makeIdle(slow, Duration.ofMinutes(3));
        Recorder listener = new Recorder();
        try (App app = billing.instance(listener).listenerDefault("lease", "1s").start()) {
            await("the reclaimer has been round").until(() -> app.deliveries("success") > 0 && billing.pending() < 2);
            assertThat(billing.pendingByConsumer()).containsOnlyKeys("by-hand");
            assertThat(listener.handled()).containsExactly("abandoned");

            makeIdle(slow, Duration.ofMinutes(5));
            billing.awaitDrained();
            assertThat(listener.attemptsAt("slow")).containsExactly(1);
            assertThat(orders.consumers(Billing.GROUP)).contains("by-hand");
        }
    }

    @Test
    void anUnwrittenDeadLetterKeepsItsLeaseAndDoesNotRunAgain() {
        orders.redis().set(orders.deadLetters().name(), "in the way");
        billing.addAbandoned("abandoned");
        Recorder listener = new Recorder(message -> {
            if (message.payload().equals("bad")) {
                throw new NonRetryableException("no such order");
            }
        });
        App.Builder instance = billing.instance(listener).listenerDefault("lease", "1s");
        try (App one = instance.start();
                App two = instance.start()) {
            billing.add("bad");
            await("a reclaimer has been round").until(() -> listener.handled().contains("abandoned"));
            await("it stays pending").during(Duration.ofSeconds(2)).until(() -> billing.pending() == 1);

            orders.redis().del(orders.deadLetters().name());
            billing.awaitDrained();
            assertThat(listener.attemptsAt("bad")).containsExactly(1);
            assertThat(orders.deadLetters().length()).isOne();
            assertThat(one.lost() + two.lost()).isZero();
        }
    }

    @Test
    void entriesReadAheadAndNotStartedWithinALeaseGoToAnotherInstanceAtNoCost() {
        CountDownLatch proceed = new CountDownLatch(1);
        Recorder busy = new Recorder(message -> {
            if (message.payload().equals("long")) {
                proceed.await();
            }
        });
        Recorder free = new Recorder();
        List<String> behind = Billing.numbered("behind ", 9);
        try (App one = billing.instance(busy).listenerDefault("lease", "1s").start()) {
            billing.addToOneRead("long", behind);
            await("they are handed back").until(() -> one.deliveries("handed_back") >= 9);
            try (App two = billing.instance(free).start()) {
                await("the other takes them").until(() -> two.deliveries("success") == 9);
            }
            proceed.countDown();

            billing.awaitDrained();
            assertThat(free.handled()).containsExactlyInAnyOrderElementsOf(behind);
            assertThat(free.started()).allMatch(message -> message.attempt() == 1);
            assertThat(busy.handled()).contains("long").doesNotContainAnyElementsOf(behind);
        }
    }

    @Test
    void anEntryWhoseReplyWasHeldUpForALeaseIsNotStarted() {
        Recorder listener = new Recorder();
        try (TcpProxy proxy = billing.proxy();
                App app = App.on(proxy.properties())
                        .listeningTo(orders, Billing.GROUP)
                        .listenerDefault("lease", "1s")
                        .with(listener)
                        .start()) {
            AtomicReference<String> id = new AtomicReference<>();
            await("the stall catches a read that is blocked").until(() -> {
                proxy.restore();
                billing.add("before the stall");
                billing.awaitDrained();
                proxy.stall();
                id.set(billing.add("held up"));
                return billing.pending() == 1;
            });
            await("its lease passes and another consumer takes it")
                    .until(() -> !orders.redis()
                            .xclaim(orders.name(), Consumer.from(Billing.GROUP, "by-hand"), 1000, id.get())
                            .isEmpty());
            proxy.restore();
            billing.add("afterwards");

            await("the listener goes on").until(() -> listener.handled().contains("afterwards"));
            assertThat(listener.started()).extracting(StreamMessage::id).doesNotContain(id.get());
            assertThat(app.deliveries("handed_back")).isPositive();
            assertThat(billing.pendingByConsumer()).containsEntry("by-hand", 1L);
        }
    }

    private void makeIdle(String id, Duration idle) {
        orders.redis()
                .xclaim(
                        orders.name(),
                        Consumer.from(Billing.GROUP, "by-hand"),
                        XClaimArgs.Builder.justid().idle(idle),
                        id);
    }
}
