package io.github.reliablestreams.admin;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TestStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Redis's own lag is missing or wrong in most of these cases. */
class LagTest {

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    @AutoClose
    private final App app = App.on(redis.properties()).start();

    private final TestStream orders = new TestStream(redis, "orders");
    private final Seed seed = new Seed(orders);

    @Test
    void lagIsExactAfterAnyMixOfAppendsReadsTrimsDeletesAndStartsMidStream() {
        Random random = new Random(20_260_101);
        TreeSet<Long> ids = new TreeSet<>();
        Map<String, Long> positions = new TreeMap<>();
        long last = 0;
        for (int step = 0; step < 150; step++) {
            long some = ids.isEmpty() ? 0 : random.nextLong(ids.first(), last + 1);
            switch (ids.isEmpty() ? 0 : random.nextInt(7)) {
                case 0, 1 -> {
                    long first = last + 1;
                    last = first + random.nextInt(2500);
                    seed.entries(first, last);
                    LongStream.rangeClosed(first, last).forEach(ids::add);
                }
                case 2 -> {
                    long below = ids.first() + random.nextInt(2000);
                    seed.trimBelow(below);
                    ids.headSet(below).clear();
                }
                case 3 -> {
                    redis.redis().xdel("orders", some + "-0", (some + 1) + "-0");
                    ids.removeAll(Set.of(some, some + 1));
                }
                case 4 -> {
                    String group = "g" + random.nextInt(4);
                    redis.command("XGROUP " + (positions.put(group, some) == null ? "CREATE" : "SETID") + " orders "
                            + group + " " + some);
                }
                default ->
                    positions.replaceAll((group, position) -> seed.read(group, "c", 1 + random.nextInt(700)).stream()
                            .mapToLong(id -> Long.parseLong(id.split("-", 2)[0]))
                            .max()
                            .orElse(position));
            }

            for (StreamStats.Group group : app.admin().stats("orders").groups()) {
                assertThat(group.lag())
                        .as("step %d, %s", step, group.name())
                        .isEqualTo(
                                ids.tailSet(positions.get(group.name()), false).size());
            }
        }
        assertThat(positions).hasSize(4);
    }

    @Test
    void aHugeBacklogIsCountedInBoundedPartsAndOnlyOnce() {
        seed.entries(1, 500_000).group("never", "0").group("stalled", "20000").group("halfway", "250000");

        long before = rangeCalls();
        assertThat(lags()).containsExactly(null, 500_000L, 480_000L);
        assertThat(rangeCalls() - before).as("pages of 100").isLessThan(2500);

        await("the count is complete").until(() -> !lags().contains(null));
        lags();
        lags();
        seed.trimBelow(10_000);
        seed.entries(500_001, 500_010);
        before = rangeCalls();
        assertThat(lags()).containsExactly(250_010L, 490_011L, 480_010L);
        assertThat(rangeCalls() - before).isLessThan(100);

        redis.redis().xdel("orders", "240000-0", "400000-0");
        await("the deletions are found").until(() -> {
            List<Long> lags = lags();
            assertThat(lags.get(0)).isIn(null, 250_009L);
            assertThat(lags.subList(1, 3)).containsExactly(490_009L, 480_008L);
            return lags.get(0) != null;
        });
    }

    @Test
    void aStreamThatIsReplacedIsCountedAfresh() {
        seed.entries(1, 9000).group("billing", "3000");
        assertThat(lags()).containsExactly(6000L);

        redis.redis().del("orders");
        seed.entries(2000, 5000).group("billing", "3000");
        assertThat(lags()).containsExactly(2000L);
    }

    private List<Long> lags() {
        return app.admin().stats("orders").groups().stream()
                .map(StreamStats.Group::lag)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private long rangeCalls() {
        Matcher calls = Pattern.compile("cmdstat_xrange:calls=(\\d+)")
                .matcher(redis.redis().info("commandstats"));
        return calls.find() ? Long.parseLong(calls.group(1)) : 0;
    }
}
