package io.github.reliablestreams.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamAdmin.Browse;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How long the starter's work in bulk holds Redis at a time, during which an application's cache has to wait. */
final class Stalls {

    private static final List<Traffic> SIZES = List.of(
            Traffic.of(10_000), Traffic.of(2000).sized(20_000), Traffic.of(40).sized(1_000_000));
    private static final int TRIES = 3;
    private static final int GOAL_MILLIS = 5;

    private static final String LISTENER = "reliable-streams.defaults.listener.";
    private static final String DUE = "{" + Order.STREAM + "}:due:" + Order.GROUP;
    private static final String PARKED = "rs:parked";

    /** Appends entries and gives the first so many to an owner, in one step, so that no listener gets them. */
    private static final String STAGE = """
            local count, payload, group, owner, owned = unpack(ARGV)
            redis.call('XTRIM', KEYS[1], 'MAXLEN', 0)
            for i = 1, count do
              local id = redis.call('XADD', KEYS[1], '*', 'payload', payload, '_key', i % 1000, '_type', 'Order')
              if i <= tonumber(owned) then
                redis.call('XGROUP', 'SETID', KEYS[1], group, id)
                redis.call('XCLAIM', KEYS[1], group, owner, 0, id, 'FORCE', 'JUSTID')
                if owner == 'rs:parked' then redis.call('ZADD', KEYS[2], 1, id) end
              end
            end""";

    private final Server server;
    private final Report report;
    private final RedisCommands<String, byte[]> redis;

    private Stalls(Server server, Report report, RedisCommands<String, byte[]> redis) {
        this.server = server;
        this.report = report;
        this.redis = redis;
    }

    static void measure(Server server, Report report) {
        try (StatefulRedisConnection<String, byte[]> connection = server.connect()) {
            Stalls stalls = new Stalls(server, report, connection.sync());
            stalls.failures();
            stalls.claims();
            stalls.renewals();
            stalls.trimming();
            stalls.sends();
            stalls.pages();
            server.clear();
        }
    }

    private void failures() {
        try (Starter starter =
                starter(Starter.Plain.class, LISTENER + "retry.initial-delay=1h", LISTENER + "retry.max-delay=1h")) {
            // Until it is compiled, the JVM takes Redis's core from it.
            starter.drain(server, 100_000);
            time("Fail and park", server::prepareBacklog, traffic -> {
                RuntimeException failure = new IllegalStateException("HTTP 503");
                listen(starter, order -> raise(failure), () -> redis.zcard(DUE) == traffic.count());
            });
            time("Write dead letters", server::prepareBacklog, traffic -> {
                RuntimeException failure = new NonRetryableException("Declined");
                listen(starter, order -> raise(failure), () -> redis.xlen(Order.STREAM + ":dlq") == traffic.count());
            });
        }
    }

    private void claims() {
        try (Starter starter = starter(Starter.Ordered.class)) {
            time("List and claim parked messages in order", this::stageParked, traffic -> handleAll(starter, traffic));
        }
        try (Starter starter = starter(Starter.Plain.class, LISTENER + "foreign-lease=1s")) {
            time("Claim due retries", this::stageParked, traffic -> handleAll(starter, traffic));

            // A listener takes nothing over in its first seconds, so this one runs through all tries.
            Runnable stop = starter.start(order -> {});
            time(
                    "Take over from a dead consumer",
                    traffic -> stage(traffic, "dead", traffic.count()),
                    traffic -> Waiting.patientlyUntil(
                            () -> redis.xpending(Order.STREAM, Order.GROUP).getCount() == 0));
            stop.run();
        }
    }

    /** The handler waits with a batch as large as the listener can hold. */
    private void renewals() {
        try (Starter starter = starter(Starter.Batch.class, LISTENER + "lease=1s", LISTENER + "max-batch-size=2000")) {
            Semaphore running = new Semaphore(0);
            List<Runnable> endings = new ArrayList<>();
            time(
                    "Renew leases",
                    traffic -> {
                        server.prepareBacklog(traffic);
                        CompletableFuture<Boolean> renewed = new CompletableFuture<>();
                        running.drainPermits();
                        endings.add(() -> renewed.complete(true));
                        endings.add(starter.start(order -> {
                            running.release();
                            renewed.join();
                        }));
                        running.acquireUninterruptibly();
                    },
                    traffic -> Waiting.sleepUntil(System.nanoTime() + 300_000_000),
                    () -> {
                        endings.forEach(Runnable::run);
                        endings.clear();
                    });
        }
    }

    private void trimming() {
        try (Starter starter = starter(Starter.SenderOnly.class, "reliable-streams.defaults.stream.max-length=10")) {
            List<Order> some = Collections.nCopies(300, Order.numbered(0));
            // Sends are what starts the trimming.
            Consumer<Traffic> trim = traffic -> {
                do {
                    starter.streams().sendAll(Order.STREAM, some);
                } while (server.length() > 400);
            };
            time("Trim", traffic -> stageFinished(traffic, 0), trim);
            time("Trim behind a waiting retry", traffic -> stageFinished(traffic, 1), trim);
        }
    }

    private void sends() {
        try (Starter starter = starter(Starter.SenderOnly.class)) {
            timeSends(starter, "sendAll", (message, id) -> message);
            timeSends(starter, "sendAll with idempotency keys", OutgoingMessage::idempotencyKey);
            timeSends(starter, "sendAll with a delay", (message, id) -> message.delay(Duration.ofHours(1)));
            timeSends(
                    starter,
                    "sendAll with schedule ids",
                    (message, id) -> message.delay(Duration.ofHours(1)).scheduleId(id));
            time(
                    "Append delayed messages that fall due together",
                    traffic -> {
                        server.clear();
                        Instant due = Instant.now().plusMillis(600);
                        send(starter, traffic, (message, id) -> message.deliverAt(due));
                    },
                    traffic -> server.awaitLength(traffic.count()));
        }
    }

    private void pages() {
        try (Starter starter = starter(Starter.SenderOnly.class)) {
            time(
                    "Read a page for an operator",
                    server::prepareBacklog,
                    traffic -> starter.admin().entries(Order.STREAM, Browse.newest(100)));
        }
    }

    private void timeSends(Starter starter, String name, BiFunction<OutgoingMessage, String, OutgoingMessage> options) {
        time(name, traffic -> server.clear(), traffic -> send(starter, traffic, options));
    }

    private static void send(
            Starter starter, Traffic traffic, BiFunction<OutgoingMessage, String, OutgoingMessage> options) {
        List<OutgoingMessage> messages = IntStream.range(0, traffic.count())
                .mapToObj(traffic::order)
                .map(order -> options.apply(OutgoingMessage.of(order), order.orderId()))
                .toList();
        starter.streams().sendAll(Order.STREAM, messages);
    }

    private Starter starter(Class<? extends Starter.Application> application, String... properties) {
        server.clear();
        Stream<String> quiet = Stream.of("logging.level.io.github.reliablestreams=off");
        return new Starter(
                server, application, Stream.concat(quiet, Stream.of(properties)).toArray(String[]::new));
    }

    private static void handleAll(Starter starter, Traffic traffic) {
        AtomicInteger seen = new AtomicInteger();
        listen(starter, order -> seen.incrementAndGet(), () -> seen.get() == traffic.count());
    }

    private static void listen(Starter starter, Consumer<Order> handler, BooleanSupplier done) {
        Runnable stop = starter.start(handler);
        Waiting.patientlyUntil(done);
        stop.run();
    }

    private static void raise(RuntimeException failure) {
        throw failure;
    }

    private void stageParked(Traffic traffic) {
        server.prepareQuietStream();
        stage(traffic, PARKED, traffic.count());
    }

    /** Leaves a group that has finished all that is sent, but for the first so many entries. */
    private void stageFinished(Traffic traffic, int waiting) {
        server.prepareQuietStream();
        stage(traffic, PARKED, waiting);
        redis.xgroupSetid(XReadArgs.StreamOffset.from(Order.STREAM, "99999999999999-0"), Order.GROUP);
    }

    private void stage(Traffic traffic, String owner, int owned) {
        redis.eval(
                STAGE,
                ScriptOutputType.VALUE,
                new String[] {Order.STREAM, DUE},
                bytes(traffic.count()),
                traffic.order(0).encode(),
                bytes(Order.GROUP),
                bytes(owner),
                bytes(owned));
    }

    private static byte[] bytes(Object value) {
        return value.toString().getBytes(UTF_8);
    }

    private void time(String name, Consumer<Traffic> prepare, Consumer<Traffic> work) {
        time(name, prepare, work, () -> {});
    }

    private void time(String name, Consumer<Traffic> prepare, Consumer<Traffic> work, Runnable end) {
        List<Series> longest = new ArrayList<>();
        for (Traffic traffic : SIZES) {
            List<Double> millis = new ArrayList<>();
            for (int i = 0; i < TRIES; i++) {
                prepare.accept(traffic);
                millis.add(server.longestCommandDuring(() -> work.accept(traffic)));
                end.run();
            }
            longest.add(new Series(millis));
            System.err.printf(
                    "stalls       %s, %,d bytes: longest command %s ms%n",
                    name, traffic.bytes(), describe(new Series(millis)));
        }
        report.figure(
                name + ": longest command with 200 B, 20 KB and 1 MB",
                longest.stream().map(Stalls::describe).collect(Collectors.joining(", ")) + " ms; goal of at most "
                        + GOAL_MILLIS + " ms: "
                        + (longest.stream().allMatch(each -> each.median() <= GOAL_MILLIS) ? "met" : "**missed**"));
    }

    private static String describe(Series millis) {
        return String.format(Locale.ROOT, "%.1f (%.1f to %.1f)", millis.median(), millis.min(), millis.max());
    }
}
