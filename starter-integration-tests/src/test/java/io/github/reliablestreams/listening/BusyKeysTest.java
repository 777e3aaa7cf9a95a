package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.Sequences;
import io.github.reliablestreams.fixture.StoppableClock;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.store.GroupStore.Ownership;
import io.github.reliablestreams.internal.store.Redis;
import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.util.Assert;

/** A key with a long queue in Redis has several of its entries claimed at once. */
class BusyKeysTest {

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());
    private final Sequences sequences = new Sequences();

    @Test
    void parkedEntriesAreClaimedAheadUnlessAConsumerHasDiedWithThem() {
        Seed seed = new Seed(orders).group("billing", "0").entries(1, 100).park("billing", 100, 0);
        List<String> diedWith = List.of("20-0", "21-0", "70-0");
        diedWith.forEach(id -> orders.redis().hset(seed.helper("crashes:billing"), id, "once"));
        Set<String> claimedAhead = ConcurrentHashMap.newKeySet();
        StoppableClock clock = new StoppableClock();
        Recorder billing = new Recorder.Ordered(message -> {
            // Only a quick key claims ahead, and with the clock stopped this one is quick on any machine.
            clock.setStopped(Integer.parseInt(message.payload()) < 30);
            orders.redis().xpending(orders.name(), "billing", Range.unbounded(), Limit.from(100)).stream()
                    .filter(pending -> !pending.getConsumer().equals("rs:parked")
                            && !pending.getId().equals(message.id()))
                    .forEach(pending -> claimedAhead.add(pending.getId()));
        });
        try (App app = App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .with(billing, clock)
                .start()) {
            await("all have run").until(() -> app.deliveries("success") == 100);
        }

        assertThat(claimedAhead).isNotEmpty().doesNotContainAnyElementsOf(diedWith);
        assertThat(billing.handled())
                .isEqualTo(
                        IntStream.rangeClosed(1, 100).mapToObj(String::valueOf).toList());
    }

    @Test
    void longQueuesKeepTheirOrderAndAttemptsThroughRetriesADeletionAndAStop() {
        AtomicBoolean mended = new AtomicBoolean();
        Recorder billing = new Recorder.Ordered(sequences.around(message -> {
            Assert.state(mended.get() || !message.payload().endsWith("/0"), "not yet");
            Assert.state(message.attempt() > 1 || !message.payload().endsWith("77"), "not yet");
        }));
        App.Builder instance = App.on(orders.topology().properties())
                .listeningTo(orders, "billing")
                .with(billing)
                .listenerDefault("concurrency", 8)
                .listenerDefault("retry.max-attempts", 10_000)
                .listenerDefault("retry.initial-delay", "20ms")
                .listenerDefault("retry.multiplier", 1);
        try (App app = instance.start()) {
            app.streams().sendAll(orders.name(), Sequences.messages(4, 0, 30));
            String deleted = app.streams().send(orders.name(), Sequences.message("k0", -1));
            app.streams().sendAll(orders.name(), Sequences.messages(4, 30, 200));
            await("all but the first are parked")
                    .until(() -> orders.redis().zcard("{" + orders.name() + "}:due:billing") >= 797);
            orders.redis().xdel(orders.name(), deleted);

            mended.set(true);
            await("each key is under way").until(() -> billing.handled().contains("k0/100"));
        }
        try (App app = instance.start()) {
            orders.awaitDrained("billing");
            assertThat(app.lost()).as("by both instances").isOne();
        }

        assertThat(sequences.violations()).isEmpty();
        assertThat(billing.handled()).hasSize(800);
        assertThat(billing.attemptsAt("k0/77")).containsExactly(1, 2);
        assertThat(billing.started())
                .filteredOn(message -> !message.payload().matches(".*(/0|77)"))
                .allMatch(message -> message.attempt() == 1);
    }

    @Test
    void keysThatWaitForAnotherConsumerDoNotKeepADistantListenerFromReading() {
        Seed seed = new Seed(orders).group("billing", "0");
        seed.lua("for i = 1, 1200 do redis.call('XADD', KEYS[1], '*', 'payload', i, '_key', i) end");
        seed.read("billing", "another", 1200);
        orders.add("payload", "free", "_key", "free");
        Recorder billing = new Recorder.Ordered(message -> {});
        try (TcpProxy proxy = TcpProxy.to(port())) {
            proxy.delay(Duration.ofMillis(15));
            try (App app = through(proxy, billing).start()) {
                await("the free key has run").until(() -> app.deliveries("success") == 1);
                proxy.delay(Duration.ZERO);
            }
        }

        assertThat(billing.handled()).containsExactly("free");
    }

    @Test
    void onlyThePageThatWasRefusedIsParkedAgain() {
        Seed seed = new Seed(orders).group("billing", "0").entries(1, 2000);
        Queue<String> sent = new ConcurrentLinkedQueue<>();
        Recorder billing = new Recorder.Ordered(message -> Assert.state(message.attempt() > 1, "not yet"));
        try (TcpProxy proxy = TcpProxy.to(port())) {
            AtomicBoolean refused = new AtomicBoolean();
            proxy.rewrite(words -> {
                if (words.get(0).equals("EVALSHA")) {
                    words.stream().filter(word -> word.contains(" QUEUED ")).forEach(sent::add);
                }
                boolean refuse = words.contains("1500-0 1 QUEUED 0 ") && !refused.getAndSet(true);
                return refuse ? List.of("EVAL", "return redis.error_reply('ERR not now')", "0") : words;
            });
            try (App app = through(proxy, billing)
                    .listenerDefault("retry.initial-delay", "4m")
                    .start()) {
                await("all are parked").until(() -> orders.redis().zcard(seed.helper("due:billing")) == 2000);
                assertThat(app.lost()).isZero();
            }
        }

        assertThat(sent.size() - Set.copyOf(sent).size()).as("sent twice").isBetween(1, GroupStore.SCRIPT_PAGE);
    }

    @Test
    void aRenewalOfSeveralPagesAnswersForEachEntryInTurn() {
        Seed seed = new Seed(orders).group("billing", "0").entries(1, 450);
        List<String> ids = seed.read("billing", "me", 450);
        orders.redis().xack(orders.name(), "billing", "201-0", "450-0");
        try (App app = App.on(orders.topology().properties()).start()) {
            GroupStore store = new GroupStore(app.context().getBean(Redis.class), orders.name(), "billing", "me");

            List<Ownership> found = store.renew(ids);

            assertThat(found).hasSize(450);
            assertThat(IntStream.range(0, 450).filter(i -> found.get(i) != Ownership.OWNER))
                    .containsExactly(200, 449);
        }
    }

    private int port() {
        return Integer.parseInt(requireNonNull(orders.topology().properties().get("spring.data.redis.port")));
    }

    private App.Builder through(TcpProxy proxy, Recorder listener) {
        return App.on(proxy.properties()).listeningTo(orders, "billing").with(listener);
    }
}
