package io.github.reliablestreams.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import io.github.reliablestreams.internal.store.IdempotencyStore;
import io.github.reliablestreams.internal.store.Redis;
import io.lettuce.core.ScriptOutputType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables of idempotency keys. To let time pass, the tests rewrite them as key-table.lua describes them. */
class KeyTableTest {

    private static final Duration DAY = Duration.ofDays(1);

    private static final String AGE = """
            local function earlier(time) return math.max(time - ARGV[2], 0) end
            for _, key in ipairs(redis.call('KEYS', ARGV[1])) do
              local left = redis.call('PTTL', key)
              if redis.call('TYPE', key).ok == 'hash' then
                local fields = redis.call('HGETALL', key)
                for i = 2, #fields, 2 do
                  fields[i] = fields[i - 1] == '' and earlier(fields[i])
                    or struct.pack('>I4', earlier(struct.unpack('>I4', fields[i]))) .. fields[i]:sub(5)
                end
                redis.call('HSET', key, unpack(fields))
              else
                redis.call('SET', key, (redis.call('GET', key):gsub(string.rep('%d', 10), earlier)), 'KEEPTTL')
              end
              if left > 0 then redis.call('PEXPIRE', key, left - 1000 * ARGV[2]) end
            end
            return 0
            """;

    /** MEMORY USAGE leaves out what an expiry takes. */
    private static final String MEASURE = """
            local bytes = 0
            for _, key in ipairs(redis.call('KEYS', ARGV[1])) do bytes = bytes + redis.call('MEMORY', 'USAGE', key) + 48 end
            return bytes
            """;

    @AutoClose
    private static final RedisNode redis = RedisNode.start();

    @AutoClose
    private static final App app =
            App.on(redis.properties()).streamDefault("dedup-window", "24h").start();

    private final String stream = "orders" + UUID.randomUUID().toString().substring(0, 4);
    private final String handled = "{" + stream + "}:handled:billing";
    private final String sent = "{" + stream + "}:sent";

    @AfterEach
    void deleteAll() {
        redis.redis().flushall();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 150})
    void inSteadyStateAKeyTakesAtMost50BytesAndLastsItsTime(int inAStep) {
        int stepsInADay = 8;
        int live = stepsInADay * inAStep;
        int all = 3 * live;
        IdempotencyStore group = group(1, DAY);
        List<String> ids = new ArrayList<>();
        for (int from = 0; from < all; from += inAStep) {
            age(DAY.dividedBy(stepsInADay).plusMinutes(1));
            finish(group, from, inAStep);
            ids.addAll(send(from, inAStep));
        }

        // The index and one bucket take some 400 bytes.
        assertThat(List.of(bytesOf(handled), bytesOf(sent)))
                .allSatisfy(bytes -> assertThat(bytes).isBetween(14L * live, 400 + 50L * live));
        assertThat(duplicates(group, 0, all - live)).isZero();
        assertThat(duplicates(group, all - live, live)).isEqualTo(live);
        assertThat(send(all - live, live)).isEqualTo(ids.subList(all - live, all));
        assertThat(send(all - live - 1, 1)).doesNotContainAnyElementsOf(ids);
    }

    @Test
    void memoryReturnsWhenTrafficStops() {
        finish(group(1, DAY), 0, 100);
        finish(group(4, DAY), 100, 100);
        send(0, 100);

        age(Duration.ofHours(30).plusMinutes(1));

        assertThat(redis.redis().keys("*:handled:*")).isEmpty();
        assertThat(redis.redis().keys(sent + "*")).isEmpty();
    }

    @Test
    void aShorterTtlCutsNoOtherKeyShort() {
        startAtOneBucket(handled);
        finish(group(1, DAY), 0, 20);
        finish(group(1, Duration.ofMinutes(1)), 20, 20);

        age(Duration.ofHours(23));
        finish(group(1, Duration.ofMinutes(1)), 100, 1);

        assertThat(duplicates(group(1, DAY), 0, 20)).isEqualTo(20);
        assertThat(duplicates(group(1, DAY), 20, 20)).isZero();
    }

    @Test
    void aTableGrowsByFourLevelsAtMostAndKeepsEveryKey() {
        List<String> ids = new ArrayList<>();
        List.of(handled, sent).forEach(KeyTableTest::startAtOneBucket);
        for (int from = 0; from < 600; from += 100) {
            finish(group(1, DAY), from, 100);
            ids.addAll(send(from, 100));
            for (String index : List.of(handled, sent)) {
                String asIfFull = redis.redis().get(index).replaceFirst(" \\d+ ", " 99999999 ");
                redis.redis().set(index, asIfFull);
            }
        }

        assertThat(redis.redis().get(handled)).matches("\\d+ \\d+ 19 \\d+ 16 \\d+ 13 \\d+ 0 \\d+");
        assertThat(duplicates(group(1, DAY), 0, 700)).isEqualTo(600);
        assertThat(send(0, 1000)).startsWith(ids.toArray(String[]::new)).doesNotHaveDuplicates();
        for (int key : new int[] {0, 100, 599}) {
            assertThat(app.admin().sentId(stream, null, "key " + key)).contains(ids.get(key));
            assertThat(app.admin().forgetHandled(stream, "billing", null, "key " + key))
                    .isTrue();
        }
        assertThat(duplicates(group(1, DAY), 0, 600)).isEqualTo(597);
    }

    @Test
    void theLastFreeLevelIsALargeOne() {
        long now = Long.parseLong(redis.redis().time().get(0));
        long yesterday = now - DAY.toSeconds();
        long later = now + 1000;
        redis.redis().set(handled, "%d 200 2 %d 1 %d 0 %d".formatted(yesterday, later, later, later));

        finish(group(1, DAY), 0, 10);

        assertThat(redis.redis().get(handled)).matches("\\d+ 0 18 0 2 \\d+ 1 \\d+ 0 \\d+");
    }

    @ParameterizedTest
    @CsvSource({"1, 4", "4, 1", "4, 8"})
    void aListenersKeysOutliveAChangeOfThePartitionCount(int before, int after) {
        finish(group(before, DAY), 0, 100);
        finish(group(before, Duration.ofMinutes(1)), 200, 1);
        age(Duration.ofHours(23));
        if (after > 1) {
            redis.redis().set("{" + stream + "}:partitions", String.valueOf(after));
        }

        assertThat(duplicates(group(after, DAY), 50, 100)).isEqualTo(50);
        assertThat(app.admin().forgetHandled(stream, "billing", null, "key 0")).isTrue();
        assertThat(duplicates(group(after, DAY), 0, 50)).isEqualTo(49);
    }

    @Test
    void aPartitionedStreamHonoursTheKeysAndReservationsOfFormat1() {
        String id = redis.redis().xadd(stream + ":2", "payload", "held");
        redis.command("XGROUP CREATE " + stream + ":2 billing 0");
        redis.command("XREADGROUP GROUP billing old STREAMS " + stream + ":2 >");
        redis.redis().set(handled + "::key 0", "1");
        redis.redis().hset("{" + stream + "}:reserved:billing", handled + "::key 1", id + ":2");
        IdempotencyStore group = group(4, DAY);

        var refusals = group.reserve(Map.of(key(0), "1-0:0", key(1), "1-1:0"));

        assertThat(refusals.get(key(0)).isDuplicate()).isTrue();
        assertThat(refusals.get(key(1)).holder()).isEqualTo(id + ":2");
        assertThat(redis.redis().keys("*spread:held*")).isEmpty();
        assertThat(group.reserve(Map.of(key(1), id + ":2"))).isEmpty();
    }

    @Test
    void aFullServerLetsListenersFinishAndAnOperatorForget() {
        OutgoingMessage later =
                OutgoingMessage.of("").type("Paid").idempotencyKey("A-1").delay(DAY);
        String ticket = app.streams().send(stream, later);
        assertThat(app.streams().send(stream, later)).isEqualTo(ticket);
        assertThat(app.admin().sentId(stream, "Paid", "A-1")).contains(ticket);
        assertThat(app.admin().forgetSent(stream, null, "A-1")).isFalse();

        redis.redis().configSet("maxmemory", "1");
        try {
            assertThat(duplicates(group(4, DAY), 0, 30)).isZero();
            finish(group(4, DAY), 0, 30);
            assertThat(duplicates(group(4, DAY), 0, 30)).isEqualTo(30);
            assertThat(app.admin().forgetSent(stream, "Paid", "A-1")).isTrue();
        } finally {
            redis.redis().configSet("maxmemory", "0");
        }

        assertThat(app.streams().send(stream, later)).isNotEqualTo(ticket);
    }

    @Test
    void aRepeatGetsAnIdOfAnySize() {
        redis.command("XADD " + stream + " 18446744073709551615-70000 payload first");

        assertThat(send(0, 1)).isEqualTo(send(0, 1)).containsExactly("18446744073709551615-70001");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void aKeyMayLastForCenturies(int partitions) {
        IdempotencyStore group = group(partitions, Duration.ofDays(365_000));

        finish(group, 0, 1);

        assertThat(duplicates(group, 0, 2)).isOne();
    }

    private IdempotencyStore group(int partitions, Duration ttl) {
        return new IdempotencyStore(app.context().getBean(Redis.class), stream, partitions, "billing", ttl);
    }

    private static IdempotencyKey key(int number) {
        return new IdempotencyKey(null, "key " + number);
    }

    private static void finish(IdempotencyStore group, int from, int count) {
        group.finish(
                IntStream.range(from, from + count).mapToObj(KeyTableTest::key).toList(), Map.of());
    }

    private static int duplicates(IdempotencyStore group, int from, int count) {
        Map<IdempotencyKey, String> holders = new HashMap<>();
        IntStream.range(from, from + count).forEach(number -> holders.put(key(number), "1-0"));
        int duplicates = group.reserve(holders).size();
        group.finish(List.of(), holders);
        return duplicates;
    }

    private List<String> send(int from, int count) {
        List<OutgoingMessage> messages = IntStream.range(from, from + count)
                .mapToObj(number -> OutgoingMessage.of("").idempotencyKey("key " + number))
                .toList();
        return app.streams().sendAll(stream, messages);
    }

    private static void startAtOneBucket(String index) {
        redis.redis().set(index, redis.redis().time().get(0) + " 0 0 0");
    }

    private static void age(Duration time) {
        List.of("*:handled:*", "*:sent*", "*}:spread:*")
                .forEach(pattern -> lua(AGE, pattern, String.valueOf(time.toSeconds())));
    }

    private static long bytesOf(String table) {
        return lua(MEASURE, table + "*");
    }

    private static long lua(String script, String... arguments) {
        return redis.redis().<Long>eval(script, ScriptOutputType.INTEGER, new String[0], arguments);
    }
}
