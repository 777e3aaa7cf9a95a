package io.github.reliablestreams.server;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.StoppableClock;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestStream;
import io.lettuce.core.XAddArgs;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BroadcastThroughOutagesTest {

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    @AutoClose
    private final TcpProxy proxy = TcpProxy.to(redis.port());

    private final TestStream prices = TestStream.on(redis);
    private final Queue<String> seen = new ConcurrentLinkedQueue<>();

    @Test
    void anInstanceCatchesUpAfterALostOrSilentConnectionAndAfterRedisLostItsData() {
        try (App app = instance().start()) {
            proxy.refuse();
            proxy.cutConnections();
            prices.add("payload", "while cut off");
            proxy.restore();
            await("it has caught up").until(() -> app.deliveries("success") == 1);

            proxy.blackholeOpenConnections();
            prices.add("payload", "while silent");
            await("it has caught up again").until(() -> app.deliveries("success") == 2);

            redis.restartEmpty();
            prices.add("payload", "in a new stream");
            await("it reads the new stream").until(() -> app.deliveries("success") == 3);
        }

        assertThat(seen).containsExactly("while cut off", "while silent", "in a new stream");
    }

    @Test
    void anInstanceThatStartsBeforeItReachesRedisGetsWhatWasSentSinceAndNothingOlder() {
        prices.add("payload", "old");
        proxy.refuse();
        try (App app = instance().start()) {
            prices.add("payload", "new");
            proxy.restore();

            await("it has caught up").until(() -> app.deliveries("success") > 0);
        }

        assertThat(seen).containsExactly("new");
    }

    @Test
    void suchAnInstanceAlsoGetsWhatWasSentInTheMillisecondOfItsStart() {
        StoppableClock clock = new StoppableClock();
        clock.setStopped(true);
        // By Redis's clock, the instance starts at the very end of the millisecond 7000.
        long offset = 7_000_990 - clock.now() / 1000;
        proxy.rewrite(words -> words.equals(List.of("TIME")) ? answerOfTime(offset + clock.now() / 1000) : words);
        prices.redis().xadd(prices.name(), new XAddArgs().id("1-0"), "payload", "old");
        proxy.refuse();
        try (App app = instance().with(clock).start()) {
            prices.redis().xadd(prices.name(), new XAddArgs().id("7000-0"), "payload", "new");
            clock.setStopped(false);
            proxy.restore();

            await("it has caught up").until(() -> app.deliveries("success") > 0);
        }

        assertThat(seen).containsExactly("new");
    }

    private static List<String> answerOfTime(long micros) {
        return List.of("EVAL", "return ARGV", "0", "" + micros / 1_000_000, "" + micros % 1_000_000);
    }

    private App.Builder instance() {
        return App.on(proxy.properties()).listeningTo(prices, "").with(new Cache(seen));
    }

    record Cache(Queue<String> seen) {

        @StreamListener(stream = "${test.stream}", broadcast = true)
        void on(String price) {
            seen.add(price);
        }
    }
}
