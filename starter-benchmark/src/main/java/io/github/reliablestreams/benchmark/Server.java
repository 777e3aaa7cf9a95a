package io.github.reliablestreams.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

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
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.springframework.util.Assert;

/** The Redis under test, as the referee sees it: it sets each turn up, and checks how it ended. */
final class Server implements AutoCloseable {

    static final int FULL_LENGTH = 100_000;

    private static final int FILL_BATCH = 1000;
    private static final RedisCodec<String, byte[]> CODEC = RedisCodec.of(StringCodec.UTF8, ByteArrayCodec.INSTANCE);

    private final String host;
    private final int port;
    private final RedisClient client;
    private final RedisCommands<String, byte[]> redis;

    /** Backlogs are built once in another database, and copied for each turn. */
    private final StatefulRedisConnection<String, byte[]> templates;

    Server(String host, int port) {
        this.host = host;
        this.port = port;
        this.client = RedisClient.create();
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
        return connect(port);
    }

    /** Takes the server's own port, or that of a {@link Link} to it. */
    StatefulRedisConnection<String, byte[]> connect(int throughPort) {
        return client.connect(CODEC, RedisURI.create(host, throughPort));
    }

    /** Leaves nothing but a stream of these orders, with a group that has read none. */
    void prepareBacklog(Traffic traffic) {
        prepare(traffic, "0");
    }

    /** Leaves a stream at full length, whose group is ahead of all that will be sent, so that all may be trimmed. */
    void prepareFullStream() {
        prepare(Traffic.of(FULL_LENGTH), "99999999999999-0");
    }

    /** Leaves a stream whose group has read all of it. */
    void prepareQuietStream() {
        prepare(Traffic.of(1), "$");
    }

    /** By default a primary waits 5 s for more replicas before it syncs the first. */
    void syncReplicasPromptly() {
        redis.configSet("repl-diskless-sync-delay", "0");
    }

    /** Waits until Redis has exactly so many replicas, and they have all that the referee has written. */
    void awaitReplicas(int count) {
        Waiting.patientlyUntil(() -> replicas() == count && redis.waitForReplication(count, 1000) == count);
    }

    void awaitNothingPending() {
        Waiting.until(() -> redis.xpending(Order.STREAM, Order.GROUP).getCount() == 0);
    }

    void checkTrimmed() {
        long length = length();
        Assert.state(length < FULL_LENGTH * 1.05, () -> "The stream was not trimmed: it has " + length + " entries");
    }

    void clear() {
        redis.flushdb();
    }

    void clearTemplates() {
        templates.sync().flushdb();
    }

    String info(String name) {
        return field(redis.info(), name);
    }

    /** Reads the processor time that a server has used from its {@code INFO}. */
    static double cpuSeconds(String info) {
        return Double.parseDouble(field(info, "used_cpu_sys")) + Double.parseDouble(field(info, "used_cpu_user"));
    }

    private static String field(String info, String name) {
        return info.lines()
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
        redis.xadd(stream, fields(order, Traffic.Keys.NONE));
    }

    /** Appends the fields that our own send would. */
    void appendKeyed(Order order) {
        redis.xadd(Order.STREAM, fields(order, Traffic.Keys.THOUSAND_AT_RANDOM));
    }

    long length() {
        return redis.xlen(Order.STREAM);
    }

    /** Returns the stream's length once it is at least this. */
    long awaitLength(int entries) {
        Waiting.patientlyUntil(() -> length() >= entries);
        return length();
    }

    /** Passes each order in the stream to the reader as soon as it is there, and returns the way to stop. */
    @SuppressWarnings("unchecked") // XREAD takes its offsets as generic varargs.
    Runnable follow(Consumer<Order> reader) {
        StatefulRedisConnection<String, byte[]> connection = connect();
        AtomicReference<String> last = new AtomicReference<>("0");
        Runnable stop = Loop.start(() -> connection
                .sync()
                .xread(XReadArgs.Builder.block(100), XReadArgs.StreamOffset.from(Order.STREAM, last.get()))
                .forEach(entry -> {
                    reader.accept(Order.decode(requireNonNull(entry.getBody().get(Order.FIELD))));
                    last.set(entry.getId());
                }));
        return () -> {
            stop.run();
            connection.close();
        };
    }

    /** Meanwhile Redis answers no write and no script. */
    void whileWritesHang(Runnable work) {
        client("PAUSE", String.valueOf(Waiting.LIMIT.toMillis()), "WRITE");
        try {
            work.run();
        } finally {
            client("UNPAUSE");
        }
    }

    /** Does some work, and returns the milliseconds of the longest command meanwhile, by {@code SLOWLOG}. */
    double longestCommandDuring(Runnable work) {
        redis.configSet("slowlog-log-slower-than", "200");
        redis.configSet("slowlog-max-len", "100000");
        redis.slowlogReset();
        work.run();
        redis.configSet("slowlog-log-slower-than", "10000");
        return redis.slowlogGet(100_000).stream()
                .mapToDouble(entry -> (Long) ((List<?>) entry).get(2) / 1000.0)
                .max()
                .orElse(0);
    }

    long usedMemory() {
        return Long.parseLong(info("used_memory"));
    }

    @Override
    public void close() {
        client.shutdown();
    }

    private void client(String... arguments) {
        CommandArgs<String, byte[]> args = new CommandArgs<>(CODEC);
        List.of(arguments).forEach(args::add);
        redis.dispatch(CommandType.CLIENT, new StatusOutput<>(CODEC), args);
    }

    private int replicas() {
        return Integer.parseInt(info("connected_slaves"));
    }

    private void prepare(Traffic traffic, String groupsPosition) {
        String template = traffic.toString();
        if (templates.sync().exists(template) == 0) {
            fill(template, traffic);
        }
        clear();
        templates.sync().copy(template, Order.STREAM, CopyArgs.Builder.destinationDb(0));
        redis.xgroupCreate(XReadArgs.StreamOffset.from(Order.STREAM, groupsPosition), Order.GROUP);
        awaitReplicas(replicas());
    }

    private void fill(String template, Traffic traffic) {
        for (int from = 0; from < traffic.count(); from += FILL_BATCH) {
            RedisFuture<?>[] added = IntStream.range(from, Math.min(from + FILL_BATCH, traffic.count()))
                    .mapToObj(i -> templates.async().xadd(template, fields(traffic.order(i), traffic.keys())))
                    .toArray(RedisFuture<?>[]::new);
            Assert.state(LettuceFutures.awaitAll(Waiting.LIMIT, added), "Filling the stream took too long");
        }
    }

    private static Map<String, byte[]> fields(Order order, Traffic.Keys keys) {
        Map<String, byte[]> fields = new LinkedHashMap<>();
        fields.put(Order.FIELD, order.encode());
        String key = keys.of(order);
        if (key != null) {
            fields.put("_key", key.getBytes(UTF_8));
        }
        fields.put("_type", "Order".getBytes(UTF_8));
        return fields;
    }
}
