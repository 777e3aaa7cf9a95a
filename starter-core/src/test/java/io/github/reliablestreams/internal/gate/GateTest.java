package io.github.reliablestreams.internal.gate;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.config.RateLimit;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Fixtures;
import io.github.reliablestreams.internal.delivery.Fixtures.FakeFeed;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.gate.Gate.Room;
import io.github.reliablestreams.internal.runtime.ManualScheduler;
import io.github.reliablestreams.internal.task.Loop;
import io.github.reliablestreams.internal.task.Tasks;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class GateTest {

    private final ManualScheduler time = new ManualScheduler();
    private final Tasks tasks = new Tasks(time);
    private final FakeFeed feed = new FakeFeed(time);
    private final List<String> woken = new ArrayList<>();

    /** The handlers that have started, by entry id. Each runs until the test completes its future. */
    private final Map<String, CompletableFuture<Outcome>> handlers = new LinkedHashMap<>();

    private long nextTurnMicros;
    private Gate gate;

    @Test
    void noMoreRunAtOnceThanTheConcurrencyAndTheyStartInOrder() {
        open(2, null);
        admit("a", "b", "c");
        assertThat(handlers).containsOnlyKeys("1-0", "2-0");

        finish("2-0");

        assertThat(handlers.keySet()).containsExactly("1-0", "2-0", "3-0");
        assertThat(feed.settled).containsExactly("2-0 SUCCESS");
    }

    @Test
    void aSlowHandlerGetsNothingAheadAndFeedsTakeTurnsAtItsRoom() {
        open(1, null);
        Loop first = reader("first");
        Loop second = reader("second");
        admit("a");
        assertThat(gate.reserve(first)).isNull();
        assertThat(gate.reserve(second)).isNull();

        time.advance(ofSeconds(1));
        finish("1-0");

        assertThat(woken).containsOnly("first");
        assertThat(gate.reserve(second)).isNull();
        assertThat(gate.reserve(first).entries()).isOne();
    }

    @Test
    void thereIsNoRoomWhileTheBytesHeldAreAtTheLimit() {
        open(8, null);
        Loop reader = reader("reader");
        List<Delivery> large = feed.deliveries("x".repeat(1000));
        gate.hold(large);
        assertThat(gate.reserve(reader)).isNull();

        gate.release(large);
        time.run();

        assertThat(woken).containsExactly("reader");
        assertThat(gate.reserve(reader)).isEqualTo(new Room(8, 1000));
    }

    @Test
    void whatWaitsBehindASlowHandlerIsHandedBackSoonOnlyIfAnotherInstanceCanTakeIt() {
        open(1, null);
        admit("slow", "quick");
        time.advance(ofSeconds(5));
        assertThat(feed.settled).isEmpty();

        feed.shared = true;
        time.advance(ofMillis(100));

        assertThat(feed.settled).containsExactly("2-0 HANDED_BACK");
    }

    @Test
    void whatHasWaitedForALeaseIsHandedBack() {
        open(1, null);
        admit("slow", "quick");

        time.advance(ofMillis(15_100));

        assertThat(feed.settled).containsExactly("2-0 HANDED_BACK");
    }

    @Test
    void nothingStartsWhileTheGroupIsPaused() {
        open(1, null);
        feed.paused = true;

        admit("a");

        assertThat(handlers).isEmpty();
        assertThat(feed.settled).containsExactly("1-0 HANDED_BACK");
    }

    @Test
    void aTimeoutEndsTheAttemptOnceAndFreesItsPlace() {
        open(1, null);
        admit("hangs");
        time.advance(ofMillis(60_100));
        assertThat(handlers.get("1-0")).isCancelled();

        admit("next");

        assertThat(feed.settled).containsExactly("1-0 RETRY");
        assertThat(handlers).containsKey("2-0");
    }

    @Test
    void aRateLimitSpacesTheStarts() {
        open(4, new RateLimit(2, ofSeconds(1)));
        admit("a", "b", "c");
        List<Integer> started = new ArrayList<>();

        for (int i = 0; i < 5; i++) {
            started.add(handlers.size());
            time.advance(ofMillis(260));
        }

        assertThat(started).containsExactly(1, 1, 2, 2, 3);
    }

    @Test
    void aStopHandsBackWhatHasNotStartedAndWaitsForTheRest() {
        open(1, null);
        admit("running", "waiting");

        CompletableFuture<?> idle = gate.close();
        time.run();
        assertThat(feed.settled).containsExactly("2-0 HANDED_BACK");
        assertThat(idle).isNotDone();

        finish("1-0");
        assertThat(idle).isDone();
        assertThat(gate.whenEmpty()).isDone();
    }

    @Test
    void anIdleGatePlansNothing() {
        open(1, null);
        admit("a");
        finish("1-0");

        time.advance(ofMillis(100));

        assertThat(time.isIdle()).isTrue();
    }

    @Test
    void oneListenerInTheJvmRunsSuspectsAtATimeAndAStopEndsItsTurn() {
        open(1, null);
        Gate stopping = gate;
        open(1, null);
        assertThat(stopping.suspects().take(feed)).isTrue();
        stopping.suspects().demandSolitude();
        stopping.suspects().keepFor(feed.deliveries("suspect"));
        assertThat(stopping.reserve(reader("kept out"))).isNull();
        assertThat(gate.suspects().take(feed)).isFalse();

        assertThat(stopping.close()).isDone();
        stopping.abandonHandlers(new StopCause(Thread.currentThread()));
        time.advance(ofSeconds(1));

        assertThat(stopping.suspects().take(feed)).isFalse();
        assertThat(gate.suspects().take(feed)).isTrue();
        gate.suspects().giveUp(feed);
    }

    private void open(int concurrency, RateLimit limit) {
        Subscription subscription = Fixtures.subscription(concurrency, limit, time);
        RateLimiter rate = new RateLimiter(subscription, this::bookTurn, tasks);
        gate = new Gate(subscription, 1000, new Handlers(), rate, time, tasks);
        feed.onSettled = delivery -> gate.release(List.of(delivery));
    }

    private long bookTurn(long messages, double microsEach, long withinMicros) {
        long now = time.monotonicTime() / 1000;
        long wait = Math.max(nextTurnMicros - now, 0);
        if (wait <= withinMicros) {
            nextTurnMicros = now + wait + (long) (messages * microsEach);
        }
        return wait;
    }

    private Loop reader(String name) {
        return tasks.loop(name, () -> {
            woken.add(name);
            return Loop.IDLE;
        });
    }

    private void admit(String... keys) {
        List<Delivery> deliveries = feed.deliveries(keys);
        gate.hold(deliveries);
        gate.admit(deliveries, Room.NONE);
        time.run();
    }

    private void finish(String id) {
        handlers.get(id).complete(Outcome.SUCCESS);
        time.run();
    }

    private final class Handlers implements Work {

        @Override
        public CompletableFuture<Outcome> attempt(Permit permit) {
            return permit.awaitHandlersTurn().thenCompose(allowed -> {
                CompletableFuture<Outcome> handler = new CompletableFuture<>();
                handlers.put(permit.deliveries().get(0).id(), handler);
                permit.cancelOnInterrupt(handler);
                return handler;
            });
        }

        @Override
        public Outcome failed(List<Delivery> deliveries, Throwable cause) {
            return new Outcome(Outcome.Kind.RETRY, null, 0);
        }

        @Override
        public void decodingHasPaused() {}
    }
}
