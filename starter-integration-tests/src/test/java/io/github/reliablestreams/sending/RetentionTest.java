package io.github.reliablestreams.sending;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.StreamFullException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.Recorder;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.XAddArgs;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RetentionTest {

    private final TestStream orders = TestStream.on(Deployment.STANDALONE.shared());

    @Test
    void aStoppedGroupGetsEverythingAndTheStreamThenShrinks() {
        Recorder shipping = new Recorder();
        try (App sender = listening("billing", new Recorder())
                        .streamDefault("max-length", 1000)
                        .start();
                App second = listening("shipping", shipping).start()) {
            second.listeners().stop(orders.name() + "-shipping");
            sender.streams().sendAll(orders.name(), numbers(0, 2500));
            orders.awaitDrained("billing");
            sender.streams().sendAll(orders.name(), numbers(2500, 5000));
            orders.awaitDrained("billing");
            assertThat(orders.length()).isEqualTo(5000);

            second.listeners().start(orders.name() + "-shipping");

            orders.awaitDrained("shipping");
            assertThat(shipping.handled()).isEqualTo(numbers(0, 5000));
            awaitLength(orders, 1000, 1100);
        }
    }

    @Test
    void withNoGroupNothingIsFinishedAndTheBacklogIsBounded() {
        try (App app = app().streamDefault("max-length", 100)
                .streamDefault("max-backlog", 900)
                .start()) {
            app.streams().sendAll(orders.name(), numbers(0, 1000));

            assertThatThrownBy(() -> app.streams().send(orders.name(), "more"))
                    .isInstanceOf(StreamFullException.class)
                    .hasMessageContainingAll("No group has read it", "drop-oldest");
            assertThat(orders.length()).isEqualTo(1000);
            assertThat(app.sends("full")).isOne();
        }
    }

    @Test
    void aFullStreamNamesTheGroupThatHoldsItBackAndRecoversWithIt() {
        createGroup(orders, "audit", "0");
        try (App app = listening("billing", new Recorder())
                .streamDefault("max-length", 10)
                .streamDefault("max-backlog", 20)
                .start()) {
            app.streams().sendAll(orders.name(), numbers(0, 30));
            orders.awaitDrained("billing");

            assertThatThrownBy(() -> app.streams().send(orders.name(), "more"))
                    .isInstanceOf(StreamFullException.class)
                    .hasMessageContainingAll("Group 'audit' holds it back", "max-backlog (20)");

            orders.redis().xgroupSetid(XReadArgs.StreamOffset.latest(orders.name()), "audit");
            app.streams().send(orders.name(), "more");
            assertThat(orders.length()).isLessThan(30);
        }
    }

    @Test
    void dropOldestTrimsUnreadEntriesAndRefusesNothing() {
        createGroup(orders, "audit", "0");
        try (App app = app().streamDefault("retention", "drop-oldest")
                .streamDefault("max-length", 200)
                .streamDefault("max-backlog", 100)
                .start()) {
            app.streams().sendAll(orders.name(), numbers(0, 2000));

            assertThat(orders.length()).isBetween(200L, 300L);
            assertThat(orders.entries()).last().isEqualTo(Map.of("payload", "1999"));
        }
    }

    @Test
    void maxAgeRemovesOldEntriesButUnfinishedOnesOnlyWhenDroppingTheOldest() {
        TestStream views = TestStream.on(orders.topology());
        for (TestStream stream : List.of(orders, views)) {
            for (int i = 1; i <= 300; i++) {
                stream.redis().xadd(stream.name(), new XAddArgs().id(i + "-0"), "payload", "old");
            }
            stream.add("payload", "new");
            createGroup(stream, "audit", "200-0");
        }
        try (App app = app().property(setting(orders, "max-age"), "1h")
                .property(setting(views, "max-age"), "1h")
                .property(setting(views, "retention"), "drop-oldest")
                .start()) {
            awaitLength(orders, 101, 101);
            awaitLength(views, 1, 1);
            assertThat(app.sends("success")).isZero();
        }
    }

    @Test
    void aStreamThatIsOnlyNamedIsTrimmedButOneThatIsOnlyReadAndDeadLettersAreNot() {
        TestStream named = TestStream.on(orders.topology());
        TestStream deadLetters = named.deadLetters();
        try (App app = listening("billing", new Recorder())
                .streamDefault("max-length", 100)
                .streamDefault("max-backlog", 100)
                .streamDefault("retention", "drop-oldest")
                .property(setting(named, "retention"), "keep-unfinished")
                .start()) {
            app.streams().sendAll(deadLetters.name(), numbers(0, 400));
            createGroup(deadLetters, "audit", "$");
            numbers(0, 400).forEach(payload -> orders.add("payload", payload));
            orders.awaitDrained("billing");

            // The second trim shows that a whole round has passed since the others were filled.
            createGroup(named, "audit", "$");
            for (int round = 0; round < 2; round++) {
                numbers(0, 300).forEach(payload -> named.add("payload", payload));
                named.redis().xgroupSetid(XReadArgs.StreamOffset.latest(named.name()), "audit");
                awaitLength(named, 100, 199);
            }
            assertThat(deadLetters.length()).isEqualTo(400);
            assertThat(orders.length()).isEqualTo(400);
        }
    }

    private App.Builder app() {
        return App.on(orders.topology().properties());
    }

    private App.Builder listening(String group, Recorder listener) {
        return app().listeningTo(orders, group).with(listener);
    }

    private static String setting(TestStream stream, String name) {
        return "reliable-streams.streams." + stream.name() + "." + name;
    }

    private static void createGroup(TestStream stream, String group, String from) {
        stream.redis()
                .xgroupCreate(
                        XReadArgs.StreamOffset.from(stream.name(), from), group, XGroupCreateArgs.Builder.mkstream());
    }

    private static void awaitLength(TestStream stream, long least, long most) {
        await(stream.name() + " is trimmed").until(() -> stream.length() <= most);
        assertThat(stream.length()).isBetween(least, most);
    }

    private static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(String::valueOf).toList();
    }
}
