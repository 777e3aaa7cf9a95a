package io.github.reliablestreams.internal.durability;

import static io.github.reliablestreams.internal.durability.ReplicaQuorum.Verdict.NOT_YET;
import static io.github.reliablestreams.internal.durability.ReplicaQuorum.Verdict.REACHED;
import static io.github.reliablestreams.internal.durability.ReplicaQuorum.Verdict.RECONNECT;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.durability.ReplicaCensus.Count;
import io.github.reliablestreams.internal.runtime.ManualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicaQuorumTest {

    private final ManualScheduler clock = new ManualScheduler();
    private final ReplicaQuorum quorum = new ReplicaQuorum(clock);
    private final List<Integer> waitedFor = new ArrayList<>();

    private Count count = online(0);
    private long openedAt;
    private int censuses;

    @Test
    void aPrimaryWithoutReplicasIsNotWaitedForAndIsAskedOnceASecond() {
        assertThat(writeConfirmedBy(0)).isEqualTo(REACHED);
        assertThat(writeConfirmedBy(0)).isEqualTo(REACHED);
        assertThat(waitedFor).isEmpty();
        assertThat(censuses).isOne();

        count = online(1);
        pass(1);
        assertThat(writeConfirmedBy(0)).isEqualTo(NOT_YET);
    }

    @Test
    void theOnlyReplicaIsWaitedForHoweverLongItTakes() {
        count = online(1);
        for (int second = 0; second < 100; second++) {
            assertThat(writeConfirmedBy(0)).isEqualTo(NOT_YET);
            pass(1);
        }
        assertThat(writeConfirmedBy(1)).isEqualTo(REACHED);
    }

    @Test
    void aSlowReplicaIsLeftBehindUntilItKeepsUpAgain() {
        count = online(2);
        assertThat(writeConfirmedBy(1)).isEqualTo(NOT_YET);
        pass(2);
        assertThat(writeConfirmedBy(1)).isEqualTo(NOT_YET);
        pass(1);
        assertThat(writeConfirmedBy(1)).isEqualTo(REACHED);
        assertThat(writeConfirmedBy(1)).isEqualTo(REACHED);

        count = new Count(2, false, true);
        pass(1);
        assertThat(writeConfirmedBy(1)).isEqualTo(NOT_YET);
        assertThat(waitedFor).containsExactly(2, 2, 2, 1, 2);
    }

    @Test
    void aVanishedReplicaIsExpectedForAWhileAndThenOnlyANewConnectionGoesOnWithoutIt() {
        count = online(2);
        assertThat(writeConfirmedBy(2)).isEqualTo(REACHED);

        count = online(1);
        for (int second = 0; second < 5; second++) {
            pass(1);
            assertThat(writeConfirmedBy(1)).isEqualTo(NOT_YET);
        }
        pass(1);
        assertThat(writeConfirmedBy(1)).isEqualTo(RECONNECT);
        assertThat(quorum.isOutdated(openedAt)).isTrue();

        openedAt = clock.monotonicTime();
        assertThat(quorum.isOutdated(openedAt)).isFalse();
        assertThat(writeConfirmedBy(1)).isEqualTo(REACHED);
    }

    @Test
    void aReplicaThatComesBackNeedsNoNewConnection() {
        count = online(1);
        writeConfirmedBy(1);
        count = online(0);
        pass(1);
        assertThat(writeConfirmedBy(0)).isEqualTo(NOT_YET);

        count = online(1);
        pass(10);
        assertThat(writeConfirmedBy(1)).isEqualTo(REACHED);
    }

    @Test
    void aFirstReplicaThatIsStillLoadingHoldsWritesUpOnlyBriefly() {
        count = new Count(1, true, false);
        assertThat(writeConfirmedBy(0)).isEqualTo(NOT_YET);
        pass(5);
        assertThat(writeConfirmedBy(0)).isEqualTo(REACHED);

        count = online(1);
        pass(1);
        assertThat(writeConfirmedBy(0)).isEqualTo(NOT_YET);
    }

    private ReplicaQuorum.Verdict writeConfirmedBy(int replicas) {
        return quorum.await(
                openedAt,
                () -> {
                    censuses++;
                    return count;
                },
                wanted -> {
                    waitedFor.add(wanted);
                    return replicas;
                });
    }

    private void pass(int seconds) {
        clock.advance(Duration.ofSeconds(seconds));
    }

    private static Count online(int replicas) {
        return new Count(replicas, false, false);
    }
}
