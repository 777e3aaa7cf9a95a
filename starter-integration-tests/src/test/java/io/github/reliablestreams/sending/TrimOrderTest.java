package io.github.reliablestreams.sending;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.store.Redis;
import io.github.reliablestreams.internal.store.TrimStore;
import io.github.reliablestreams.internal.store.TrimStore.Search;
import io.lettuce.core.Consumer;
import io.lettuce.core.XAddArgs;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Trimming compares ids in Lua, whose numbers can't hold them. Streams and groups here are drawn from a fixed seed. */
class TrimOrderTest {

    private static final List<BigInteger> EDGES = Stream.of(
                    "1",
                    "8",
                    "98",
                    "998",
                    "9999999999998",
                    "99999999999998",
                    "999999999999998",
                    "9007199254740991",
                    "9223372036854775806",
                    "9999999999999999998",
                    "18446744073709551610")
            .map(BigInteger::new)
            .toList();

    private final Random random = new Random(20_260_117);

    @ParameterizedTest(name = "{0} entries in a node")
    @ValueSource(strings = {"1", "100"})
    void exactlyTheFinishedEntriesAreTrimmed(String nodeEntries) {
        try (RedisNode server = RedisNode.start("--stream-node-max-entries", nodeEntries);
                App app = App.on(server.properties())
                        .streamDefault("max-length", 1)
                        .streamDefault("max-backlog", 1)
                        .start()) {
            for (int round = 0; round < 60; round++) {
                TestStream stream = TestStream.on(server);
                List<String> ids = ascendingIds();
                ids.forEach(id -> stream.redis().xadd(stream.name(), new XAddArgs().id(id), "payload", id));
                Set<String> unfinished = new HashSet<>();
                for (int group = random.nextInt(3); group >= 0; group--) {
                    unfinished.addAll(readSome(stream, "group" + group, ids));
                }

                trim(app, stream);

                List<String> kept = stream.entries().stream()
                        .map(entry -> entry.get("payload"))
                        .toList();
                assertThat(kept)
                        .as("round %d of %s", round, ids)
                        .containsAll(unfinished)
                        .hasSizeLessThanOrEqualTo(Math.max(unfinished.size(), 1));
            }
        }
    }

    @Test
    void aStepGoesOnWhileItRemovesEntriesAndOnlyAThoroughOnePassesManyRetries() {
        try (RedisNode server = RedisNode.start();
                App app = App.on(server.properties())
                        .streamDefault("max-length", 1)
                        .start()) {
            TestStream retries = TestStream.on(server);
            Seed seed = new Seed(retries).group("billing", "0").entries(1, 3100);
            seed.read("billing", "rs:parked", 3000);
            seed.finish("billing", 100);
            assertThat(step(app, retries, Search.WHILE_FRUITFUL).cursor()).isEqualTo("(400-0");
            assertThat(step(app, retries, Search.THOROUGH).removed()).isEqualTo(100);

            TestStream large = TestStream.on(server);
            seed = new Seed(large).group("billing", "0").entries(1, 1).park("billing", 1, 0);
            seed.lua("for i = 1, 1000 do redis.call('XADD', KEYS[1], '*', 'payload', string.rep('x', 7500)) end");
            large.redis().xgroupSetid(StreamOffset.latest(large.name()), "billing");
            assertThat(step(app, large, Search.WHILE_FRUITFUL).removed()).isEqualTo(1000);
        }
    }

    private List<String> ascendingIds() {
        List<String> ids = new ArrayList<>();
        for (BigInteger time : ascendingNumbers(3)) {
            ascendingNumbers(8).forEach(sequence -> ids.add(time + "-" + sequence));
        }
        return ids;
    }

    private Set<BigInteger> ascendingNumbers(int most) {
        return Stream.generate(() -> EDGES.get(random.nextInt(EDGES.size())).add(BigInteger.valueOf(random.nextInt(3))))
                .flatMap(number -> Stream.of(number, number.add(BigInteger.ONE)))
                .limit(most)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Lets a new group read some entries and finish most of those, and returns the ones that it still needs. */
    @SuppressWarnings("unchecked")
    private List<String> readSome(TestStream stream, String group, List<String> ids) {
        int read = 1 + random.nextInt(ids.size());
        stream.redis().xgroupCreate(StreamOffset.from(stream.name(), "0"), group);
        stream.redis()
                .xreadgroup(
                        Consumer.from(group, "reader"),
                        XReadArgs.Builder.count(read),
                        StreamOffset.lastConsumed(stream.name()));
        List<String> unfinished = new ArrayList<>(ids);
        for (String id : ids.subList(0, read)) {
            if (random.nextInt(8) > 0) {
                stream.redis().xack(stream.name(), group, id);
                unfinished.remove(id);
            }
        }
        return unfinished;
    }

    private static void trim(App app, TestStream stream) {
        assertThat(step(app, stream, Search.THOROUGH).length()).isEqualTo(stream.length());
    }

    private static TrimStore.Trim step(App app, TestStream stream, Search search) {
        StreamSettings settings = app.context().getBean(Settings.class).stream(stream.name());
        Redis redis = app.context().getBean(Redis.class);
        TrimStore store = new TrimStore(redis, redis.keysOf(stream.name()), settings, () -> false);
        return store.trim(settings.maxLength(), 0, TrimStore.START, search);
    }
}
