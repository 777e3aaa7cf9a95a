package io.github.reliablestreams.internal.order;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Fixtures.FakeFeed;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.runtime.ManualScheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class KeyQueuesTest {

    private final ManualScheduler time = new ManualScheduler();
    private final FakeFeed feed = new FakeFeed(time);
    private final List<Delivery> parked = new ArrayList<>();
    private final KeyQueues queues = new KeyQueues(4, 1 << 20, time, parked::add, () -> {});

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
}
