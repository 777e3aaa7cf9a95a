package io.github.reliablestreams.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.CopyArgs;
import io.lettuce.core.LettuceFutures;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisURI;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.codec.StringCodec;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.springframework.util.Assert;

/** The Redis under test, as the referee sees it: it sets each turn up, and checks how it ended. */
final class Server implements AutoCloseable {

    static final int FULL_LENGTH = 100_000;

    private static final int FILL_BATCH = 1000;

    private final String host;
    private final int port;
    private final RedisClient client;
    private final RedisCommands<String, byte[]> redis;

    /** Backlogs are built once in another database, and copied for each turn. */
    private final StatefulRedisConnection<String, byte[]> templates;

    Server(String host, int port) {
        this.host = host;
        this.port = port;
        this.client = RedisClient.create(RedisURI.create(host, port));
        this.redis = connect().sync();
        this.templates = connect();
        templates.sync().select(1);
    }

    String host() {
        return host;
    }

    int port() {
        return port;
    }

    StatefulRedisConnection<String, byte[]> connect() {
        return client.connect(RedisCodec.of(StringCodec.UTF8, ByteArrayCodec.INSTANCE));
    }

    /** Leaves nothing but a stream of this many orders, with a group that has read none. */
    void prepareBacklog(int messages, boolean keyed) {
        copyBacklog(messages, keyed);
        redis.xgroupCreate(XReadArgs.StreamOffset.from(Order.STREAM, "0"), Order.GROUP);
    }

    /** Leaves a stream at full length, whose group is ahead of all that will be sent, so that all may be trimmed. */
    void prepareFullStream() {
        copyBacklog(FULL_LENGTH, false);
        redis.xgroupCreate(XReadArgs.StreamOffset.from(Order.STREAM, "99999999999999-0"), Order.GROUP);
    }

    /** Leaves a stream whose group has read all of it. */
    void prepareQuietStream() {
        copyBacklog(1, false);
        redis.xgroupCreate(XReadArgs.StreamOffset.latest(Order.STREAM), Order.GROUP);
    }

    void awaitNothingPending() {
        Waiting.until(() -> redis.xpending(Order.STREAM, Order.GROUP).getCount() == 0);
    }

    void checkTrimmed() {
        long length = redis.xlen(Order.STREAM);
        Assert.state(length < FULL_LENGTH * 1.05, () -> "The stream was not trimmed: it has " + length + " entries");
    }

    void clear() {
        redis.flushdb();
    }

    void clearTemplates() {
        templates.sync().flushdb();
    }

    String info(String name) {
        return redis.info()
                .lines()
                .filter(line -> line.startsWith(name + ":"))
                .map(line -> line.substring(name.length() + 1))
                .findFirst()
                .orElse("");
    }

    /** Includes the commands inside scripts. */
    long commands() {
        return Long.parseLong(info("total_commands_processed"));
    }

    List<String> keys(String pattern) {
        return redis.keys(pattern);
    }

    void append(String stream, Order order) {
        redis.xadd(stream, fields(order, false));
    }

    long usedMemory() {
        return Long.parseLong(info("used_memory"));
    }

    @Override
    public void close() {
        client.shutdown();
    }

    private void copyBacklog(int messages, boolean keyed) {
        String template = (keyed ? "keyed-" : "backlog-") + messages;
        if (templates.sync().exists(template) == 0) {
            fill(template, messages, keyed);
        }
        clear();
        templates.sync().copy(template, Order.STREAM, CopyArgs.Builder.destinationDb(0));
    }

    private void fill(String template, int messages, boolean keyed) {
        for (int from = 0; from < messages; from += FILL_BATCH) {
            RedisFuture<?>[] added = IntStream.range(from, Math.min(from + FILL_BATCH, messages))
                    .mapToObj(i -> templates.async().xadd(template, fields(Order.numbered(i), keyed)))
                    .toArray(RedisFuture<?>[]::new);
            Assert.state(LettuceFutures.awaitAll(Waiting.LIMIT, added), "Filling the stream took too long");
        }
    }

    private static Map<String, byte[]> fields(Order order, boolean keyed) {
        Map<String, byte[]> fields = new LinkedHashMap<>();
        fields.put(Order.FIELD, order.encode());
        if (keyed) {
            fields.put("_key", order.key().getBytes(UTF_8));
        }
        fields.put("_type", "Order".getBytes(UTF_8));
        return fields;
    }
}
