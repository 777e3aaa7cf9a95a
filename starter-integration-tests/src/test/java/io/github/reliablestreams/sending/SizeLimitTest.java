package io.github.reliablestreams.sending;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class SizeLimitTest {

    private static final String FILLER = "x".repeat(50_000);

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());

    @Test
    void onlyFinishedEntriesGo() {
        createGroup(orders);
        try (App app = limited().start()) {
            app.streams().sendAll(orders.name(), Collections.nCopies(200, FILLER));
            assertThat(orders.length()).isEqualTo(200);

            finishAll(orders);

            awaitLength(List.of(orders), 30, 42);
        }
    }

    @Test
    void theLimitHoldsForAllPartitionsTogether() {
        List<TestStream> partitions = TestStream.on(Deployment.CLUSTER.shared()).partitions(4);
        String name = partitions.get(0).name().replace(":0", "");
        partitions.forEach(SizeLimitTest::createGroup);
        try (App app = App.on(Deployment.CLUSTER.shared().properties())
                .streamDefault("max-size", "2MB")
                .streamDefault("partitions", 4)
                .start()) {
            app.streams().sendAll(name, Collections.nCopies(200, FILLER));
            partitions.forEach(SizeLimitTest::finishAll);

            awaitLength(partitions, 28, 42);
        }
    }

    @Test
    void largeEntriesAreNoticedBehindSmallOnesWhoeverWroteThem() {
        createGroup(orders);
        for (int i = 0; i < 3200; i++) {
            orders.add("payload", i < 3000 ? "small" : FILLER);
        }
        finishAll(orders);

        try (App app = App.on(orders.topology().properties())
                .property("reliable-streams.streams." + orders.name() + ".max-size", "2MB")
                .start()) {
            awaitLength(List.of(orders), 25, 42);
            assertThat(app.sends("success")).isZero();
        }
    }

    @Test
    void smallEntriesStayWhenLargeOnesBeforeThemGo() {
        createGroup(orders);
        try (App app = limited().start()) {
            app.streams().sendAll(orders.name(), Collections.nCopies(200, FILLER));
            app.streams().sendAll(orders.name(), Collections.nCopies(3000, "small"));
            finishAll(orders);

            awaitLength(List.of(orders), 2700, 3042);
        }
    }

    @Test
    void aMessageThatWaitsToRetryDoesNotPinThoseBehindIt() {
        Recorder billing = new Recorder(message -> assertThat(message.payload()).isEqualTo(FILLER));
        try (App app = limited()
                .listeningTo(orders, "billing")
                .listenerDefault("retry.initial-delay", "5m")
                .with(billing)
                .start()) {
            app.streams().send(orders.name(), "fails");
            app.streams().sendAll(orders.name(), Collections.nCopies(200, FILLER));
            await("the others are handled").until(() -> billing.handled().size() == 200);

            awaitLength(List.of(orders), 30, 64);
            assertThat(orders.entries().get(0)).containsEntry("payload", "fails");
        }
    }

    @Test
    void dropOldestDropsUnreadEntriesForIt() {
        createGroup(orders);
        try (App app = limited().streamDefault("retention", "drop-oldest").start()) {
            app.streams().sendAll(orders.name(), Collections.nCopies(90, "small"));
            app.streams().sendAll(orders.name(), Collections.nCopies(200, FILLER));

            awaitLength(List.of(orders), 1, 42);
        }
    }

    private App.Builder limited() {
        return App.on(orders.topology().properties()).streamDefault("max-size", "2MB");
    }

    private static void createGroup(TestStream stream) {
        stream.redis()
                .xgroupCreate(
                        XReadArgs.StreamOffset.from(stream.name(), "0"),
                        "billing",
                        XGroupCreateArgs.Builder.mkstream());
    }

    private static void finishAll(TestStream stream) {
        stream.redis().xgroupSetid(XReadArgs.StreamOffset.latest(stream.name()), "billing");
    }

    private static void awaitLength(List<TestStream> keys, long least, long most) {
        await("the stream is trimmed").until(() -> length(keys) <= most);
        assertThat(length(keys)).isBetween(least, most);
    }

    private static long length(List<TestStream> keys) {
        return keys.stream().mapToLong(TestStream::length).sum();
    }
}
