package io.github.reliablestreams.internal.order;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Fixtures.FakeFeed;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.runtime.ManualScheduler;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyQueuesTest {

    private final ManualScheduler time = new ManualScheduler();
    private final FakeFeed feed = new FakeFeed(time);
    private final List<Delivery> parked = new ArrayList<>();
    private KeyQueues queues = oneOf(1, 1 << 20);

    @Test
    void oneEntryOfEachKeyHasItsTurnAndTheNextOnlyAfterItsAcknowledgement() {
        List<Delivery> read = feed.deliveries("a", "b", "a", "a");

        assertThat(queues.add(read)).containsExactly(read.get(0), read.get(1));
        assertThat(queues.advance(List.of(read.get(1)), true)).isEmpty();
        assertThat(queues.advance(List.of(read.get(0)), true)).containsExactly(read.get(2));
        assertThat(parked).isEmpty();
    }

    @Test
    void aRetryKeepsItsPlaceAndThoseBehindItAreParked() {
        List<Delivery> read = feed.deliveries("a", "a");
        queues.add(read);
        read.get(0).conclude(new Outcome(Outcome.Kind.RETRY, null, 500));

        assertThat(queues.advance(List.of(read.get(0)), false)).isEmpty();
        assertThat(parked).containsExactly(read.get(1));
        assertThat(queues.takeDue()).isEmpty();

        time.advance(ofMillis(500));
        assertThat(queues.firstIds(queues.takeDue())).containsExactly("1-0");
    }

    @Test
    void anEntryThatRedisNoLongerHasPendingLetsItsKeyGoOn() {
        queues.add("1-0", "a");
        queues.add("2-0", "a");

        queues.claimed(queues.takeDue(), 1, List.of(), Map.of());

        assertThat(queues.firstIds(queues.takeDue())).containsExactly("2-0");
    }

    @Test
    void anEntryThatWaitsLongIsParked() {
        List<Delivery> read = feed.deliveries("a", "a");
        queues.add(read);
        assertThat(queues.parkThoseThatWaitLong()).isTrue();

        time.advance(ofMillis(501));

        assertThat(queues.parkThoseThatWaitLong()).isFalse();
        assertThat(parked).containsExactly(read.get(1));
    }

    @Test
    void aKeyThatWillSoonGetThroughItsEntriesKeepsThemUntilItStalls() {
        List<Delivery> read = readOfOneKey(2000);

        finishInHalfASecond(read.subList(0, 400));
        assertThat(parked).isEmpty();

        finishInHalfASecond(List.of());
        assertThat(parked).isEqualTo(read.subList(401, 2000));
    }

    @Test
    void aKeyThatWouldTakeLongHasItsEntriesParked() {
        List<Delivery> read = readOfOneKey(2000);

        finishInHalfASecond(read.subList(0, 200));

        assertThat(parked).isEqualTo(read.subList(201, 2000));
    }

    @Test
    void evenAQuickKeyMakesRoomForTheSearchForOtherKeys() {
        List<Delivery> read = readOfOneKey(2000);
        assertThat(queues.wantMore()).isTrue();
        readOfOneKey(9000);
        assertThat(queues.wantMore()).isFalse();

        finishInHalfASecond(read);

        assertThat(parked).hasSize(8999);
        assertThat(queues.wantMore()).isTrue();
    }

    @Test
    void aQuickKeyMakesRoomOnceItsPartitionHoldsItsShareOfEntries() {
        queues = oneOf(12, 1 << 20);

        finishInHalfASecond(readOfOneKey(900).subList(0, 200));

        assertThat(parked).hasSize(699);
    }

    @Test
    void aQuickKeyMakesRoomOnceItsPartitionHoldsItsShareOfBytes() {
        queues = oneOf(12, 12 * 400);

        finishInHalfASecond(readOfOneKey(500).subList(0, 100));

        assertThat(parked).hasSize(399);
    }

    @Test
    void withAKeyForEachWorkerItReadsOnlyALittleAhead() {
        queues.add(feed.deliveries(
                IntStream.range(0, 2000).mapToObj(i -> "k" + i % 4).toArray(String[]::new)));

        assertThat(queues.wantMore()).isFalse();
    }

    @Test
    void aQuickKeyClaimsLongerRunsAndStillRunsOneAtATime() {
        List<Delivery> entries = pendingOfOneKey(7);

        for (List<Delivery> run : List.of(entries.subList(0, 1), entries.subList(1, 3), entries.subList(3, 7))) {
            assertThat(claim(run, run)).containsExactly(run.get(0));
            for (int i = 0; i < run.size(); i++) {
                assertThat(queues.advance(List.of(run.get(i)), true))
                        .isEqualTo(run.subList(i + 1, Math.min(i + 2, run.size())));
            }
        }

        assertThat(queues.isEmpty()).isTrue();
        assertThat(parked).isEmpty();
    }

    @Test
    void aSlowKeyClaimsOneAtATime() {
        for (Delivery entry : pendingOfOneKey(3)) {
            claim(List.of(entry), List.of(entry));
            time.advance(ofMillis(200));
            queues.advance(List.of(entry), true);
        }

        assertThat(queues.isEmpty()).isTrue();
    }

    @Test
    void aRetryGoesBeforeTheRestOfItsRunAndANewEntryAfterIt() {
        List<Delivery> run = aRunOfFour();
        claim(run, run.subList(0, 3));
        List<Delivery> later = readOfOneKey(1);
        run.get(0).conclude(new Outcome(Outcome.Kind.RETRY, null, 50));

        assertThat(queues.advance(List.of(run.get(0)), false)).isEmpty();

        assertThat(parked).containsExactly(later.get(0), run.get(1), run.get(2));
        time.advance(ofMillis(50));
        for (List<Delivery> next : List.of(run.subList(0, 1), run.subList(1, 3), List.of(run.get(3), later.get(0)))) {
            claim(next, next);
            next.forEach(entry -> queues.advance(List.of(entry), true));
        }
        assertThat(queues.isEmpty()).isTrue();
    }

    @Test
    void followersDoNotCountAsKeysThatTheClaimHasLookedAt() {
        List<Delivery> run = aRunOfFour();
        time.advance(ofMillis(1));
        queues.add("100-0", "b");

        assertThat(queues.claimed(queues.takeDue(), 1, run, Map.of())).containsExactly(run.get(0));

        assertThat(queues.runs(queues.takeDue())).containsExactly("100-0");
    }

    private KeyQueues oneOf(int partitions, long bytesOfListener) {
        return new KeyQueues(4, bytesOfListener, partitions, ofSeconds(15), time, parked::add, () -> {});
    }

    private List<Delivery> ofOneKey(int count) {
        return feed.deliveries(Collections.nCopies(count, "a").toArray(String[]::new));
    }

    private List<Delivery> readOfOneKey(int count) {
        List<Delivery> read = ofOneKey(count);
        queues.add(read);
        return read;
    }

    private List<Delivery> pendingOfOneKey(int count) {
        List<Delivery> entries = ofOneKey(count);
        entries.forEach(entry -> queues.add(entry.id(), "a"));
        return entries;
    }

    private void finishInHalfASecond(List<Delivery> entries) {
        entries.forEach(entry -> queues.advance(List.of(entry), true));
        time.advance(ofMillis(501));
        queues.parkThoseThatWaitLong();
    }

    /** Takes a key quickly through its first entries, and returns those that its next claim asks for. */
    private List<Delivery> aRunOfFour() {
        List<Delivery> entries = pendingOfOneKey(7);
        for (List<Delivery> run : List.of(entries.subList(0, 1), entries.subList(1, 3))) {
            claim(run, run);
            run.forEach(entry -> queues.advance(List.of(entry), true));
        }
        return entries.subList(3, 7);
    }

    private List<Delivery> claim(List<Delivery> expected, List<Delivery> given) {
        List<KeyQueue> due = queues.takeDue();
        assertThat(queues.runs(due))
                .containsExactly(expected.stream().map(Delivery::id).collect(Collectors.joining(" ")));
        return queues.claimed(due, 100, given, Map.of());
    }
}
