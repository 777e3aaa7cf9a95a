package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamAdmin.Unfinished;
import io.github.reliablestreams.StreamAdmin.Unfinished.State;
import io.github.reliablestreams.StreamAdminException.Reason;
import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

@OnEveryDeployment
class GroupControlTest {

    private static final long FAR_OFF = Long.MAX_VALUE >> 20;

    private final TestStream orders;
    private final Seed seed;

    @AutoClose
    private final App operator;

    private final StreamAdmin admin;

    GroupControlTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
        this.seed = new Seed(orders);
        this.operator = App.on(orders.topology().properties()).start();
        this.admin = operator.admin();
    }

    @Test
    void aPauseHoldsFromItsReturnAndAcrossARestartAndASeekBackDeliversAgain() {
        Recorder billing = new Recorder();
        App.Builder instance = App.on(orders.topology().properties())
                .with(billing)
                .listeningTo(orders, "billing")
                .streamDefault("partitions", 2);
        try (App app = instance.start()) {
            app.streams().sendAll(orders.name(), List.of("1", "2"));
            await("they are handled").until(() -> billing().isDrained());

            admin.pause(orders.name(), "billing");
            app.streams().sendAll(orders.name(), List.of("3", "4"));
        }
        try (App app = instance.start()) {
            await("it shows, though it reads nothing")
                    .until(() -> billing().consumers().size() == 1);
            assertThat(billing()).extracting("paused", "lag").containsExactly(true, 2L);
            assertThat(billing.handled()).hasSize(2);

            admin.seek(orders.name(), "billing", Instant.EPOCH);
            admin.resume(orders.name(), "billing");
            await("all are handled").until(() -> billing().isDrained());
            assertThat(billing.handled()).containsExactlyInAnyOrder("1", "2", "1", "2", "3", "4");
            assertThat(app.lost()).isZero();
        }
    }

    @Test
    void aSeekNeedsAPausedGroupWithNothingInFlight() {
        seed.entries(1, 5).group("billing", "0").read("billing", "worker", 2);

        assertThatThrownBy(() -> admin.seek(orders.name(), "billing", "$"))
                .hasFieldOrPropertyWithValue("reason", Reason.REFUSED)
                .hasMessageContaining("is not paused");
        pauseByHand();
        assertThatThrownBy(() -> admin.seek(orders.name(), "billing", "$"))
                .hasFieldOrPropertyWithValue("reason", Reason.REFUSED)
                .hasMessageContaining("'worker' holds 2");
        assertThatIllegalArgumentException().isThrownBy(() -> admin.seek(orders.name(), "billing", "latest"));
        assertThatThrownBy(() -> admin.pause(orders.name(), "biling"))
                .hasFieldOrPropertyWithValue("reason", Reason.NOT_FOUND);
        assertThatThrownBy(() -> admin.resume(orders.name(), "biling"))
                .hasFieldOrPropertyWithValue("reason", Reason.NOT_FOUND);
        assertThat(billing()).extracting("lag", "pending").containsExactly(3L, 2L);
    }

    @Test
    void aSeekForwardLeavesNoRecordsAndNeverPassesTheEnd() {
        seed.entries(1, 3000).group("billing", "0");
        seed.read("billing", "rs:parked", 2100);
        seed.park("billing", 2, FAR_OFF);
        orders.redis().hset(seed.helper("crashes:billing"), "1-0", "once");
        List.of("held:billing", "reserved:billing")
                .forEach(hash -> orders.redis().hset(seed.helper(hash), "key", "1-0"));
        pauseByHand();

        admin.seek(orders.name(), "billing", "2991-0");
        assertThat(billing()).extracting("lag", "pending", "paused").containsExactly(10L, 0L, true);
        assertThat(existing("due", "crashes", "held", "reserved")).isEmpty();

        admin.seek(orders.name(), "billing", Instant.now().plus(Duration.ofDays(1)));
        orders.add("payload", "new");
        assertThat(billing().lag()).isOne();
    }

    @Test
    void aSeekBackKeepsTheRetriesOfEarlierMessages() {
        seed.entries(1, 5).group("billing", "0").park("billing", 4, FAR_OFF);
        pauseByHand();

        admin.seek(orders.name(), "billing", "3");

        assertThat(admin.unfinished(orders.name(), "billing", 9))
                .extracting(Unfinished::state)
                .containsExactly(State.RETRYING, State.RETRYING, State.UNREAD, State.UNREAD, State.UNREAD);
        assertThat(orders.redis().zrange(seed.helper("due:billing"), 0, -1)).containsExactly("1-0", "2-0");
    }

    @Test
    void aSeekBackSkipsNothingInAPartitionThatLagsEvenIfItIsRepeated() {
        List<Seed> partitions = pausedPartitions("9", "2");

        admin.seek(orders.name(), "billing", "7");
        admin.seek(orders.name(), "billing", "7");

        assertThat(partitions).map(this::lag).containsExactly(4L, 8L);
    }

    @Test
    void aSeekForwardThatStoppedPartOfTheWayIsFinishedByItsRepeat() {
        List<Seed> partitions = pausedPartitions("3", "2");
        admin.seek(partitions.get(0).stream().name(), "billing", "7");

        admin.seek(orders.name(), "billing", "7");

        assertThat(partitions).map(this::lag).containsExactly(4L, 4L);
    }

    @Test
    void aGroupIsRemovedWithItsRecordsOnlyOnceEvenItsIdleListenerHasGone() {
        seed.group("audit", "0");
        try (App app = App.on(orders.topology().properties())
                .with(new Recorder())
                .listeningTo(orders, "billing")
                .start()) {
            await("it shows, though it has read nothing")
                    .until(() -> billing().consumers().size() == 1);
            assertThatThrownBy(() -> app.admin().removeGroup(orders.name(), "billing"))
                    .hasFieldOrPropertyWithValue("reason", Reason.REFUSED)
                    .hasMessageContaining("live consumers: 'rs:");
        }
        seed.entries(1, 3).park("billing", 2, FAR_OFF);
        orders.redis().hset(seed.helper("crashes:billing"), "1-0", "once");
        List.of("held:billing", "reserved:billing")
                .forEach(hash -> orders.redis().hset(seed.helper(hash), "key", "1-0"));
        pauseByHand();

        admin.removeGroup(orders.name(), "billing");

        assertThat(admin.stats(orders.name()).groups())
                .extracting("name", "lag")
                .containsExactly(tuple("audit", 3L));
        assertThat(existing("due", "crashes", "held", "reserved", "paused")).isEmpty();
    }

    /** Makes a partition of ten entries for each of the group's positions. */
    private List<Seed> pausedPartitions(String... positions) {
        List<Seed> partitions = seed.partitions(positions.length);
        for (int i = 0; i < positions.length; i++) {
            Seed partition = partitions.get(i).entries(1, 10).group("billing", positions[i]);
            orders.redis().set(partition.helper("paused:billing"), "1");
        }
        return partitions;
    }

    private Long lag(Seed partition) {
        return admin.stats(partition.stream().name()).groups().get(0).lag();
    }

    private void pauseByHand() {
        orders.redis().set(seed.helper("paused:billing"), "1");
    }

    private List<String> existing(String... helpers) {
        return Stream.of(helpers)
                .filter(name -> orders.redis().exists(seed.helper(name + ":billing")) == 1)
                .toList();
    }

    private StreamStats.Group billing() {
        return admin.stats(orders.name()).group("billing").orElseThrow();
    }
}
