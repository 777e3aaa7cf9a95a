package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.ListenerDefinition;
import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TestStream;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.logging.LogFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Listeners come and go, each on a stream that is never used again, and leave nothing in the JVM. */
class ListenerChurnTest {

    /** The property {@code churn.full} makes it ten rounds of 1,000 listeners. */
    private static final boolean FULL = Boolean.getBoolean("churn.full");

    private static final int ROUNDS = FULL ? 10 : 3;
    private static final int LISTENERS = FULL ? 1000 : 100;

    /** The timer and the few shared threads that the application's own checks use now and then. */
    private static final int SPARE_THREADS = 4;

    /** Hash tables and buffer pools keep the size that they grew to. */
    private static final long SPARE_HEAP = 16 << 20;

    @AutoClose
    private final RedisNode redis = RedisNode.start();

    @AutoClose
    private final App app =
            App.on(redis.properties()).streamDefault("max-length", 100).start();

    /** Whatever still holds a listener holds its handler, and whatever is kept by stream holds the stream's name. */
    private final Queue<Reference<Object>> removed = new ConcurrentLinkedQueue<>();

    @AutoClose("shutdownNow")
    private final ExecutorService callers = Executors.newFixedThreadPool(10);

    private final AtomicInteger calls = new AtomicInteger();
    private final Queue<String> broadcasts = new ConcurrentLinkedQueue<>();

    @Test
    void threadsConnectionsMetersAndHeapEndWhereTheyBegan() {
        app.admin().stats("opens the shared connection");
        Usage before = usage();
        Set<Meter.Id> meters = meters();

        String trimming = registerAndAwaitTrimming();
        for (int round = 0; round < ROUNDS; round++) {
            String[] ids = registerAll(round);
            assertThat(connections()).isGreaterThan(LISTENERS / 2);
            forEachListener(number ->
                    assertThat(app.listeners().unregister(ids[number])).isTrue());
        }
        app.listeners().unregister(trimming);

        await("the meters are gone").untilAsserted(() -> assertThat(meters()).isEqualTo(meters));
        assertThat(app.admin().streams()).isEmpty();
        await("the connections are closed")
                .untilAsserted(() -> assertThat(connections()).isLessThanOrEqualTo(before.connections()));
        await("the threads have ended")
                .untilAsserted(() -> assertThat(threads()).isLessThanOrEqualTo(before.threads() + SPARE_THREADS));
        await("the heap is free").untilAsserted(() -> {
            assertThat(heap()).isLessThan(before.heap() + SPARE_HEAP);
            assertThat(removed.stream().filter(each -> each.get() != null).map(Reference::get))
                    .isEmpty();
        });
        removed.clear();
        LogFactory.getLog(getClass()).info("Before: " + before + ". After: " + usage());
    }

    /** The sender keeps something for the stream of a broadcast listener too, once it has trimmed it. */
    private String registerAndAwaitTrimming() {
        TestStream prices = streamOf(-1, 0);
        for (int i = 0; i < 300; i++) {
            prices.add("payload", "price");
        }
        String id = app.listeners().register(definition(prices, 0));
        await("it is trimmed").until(() -> prices.length() < 300);
        return id;
    }

    private String[] registerAll(int round) {
        calls.set(0);
        String[] ids = new String[LISTENERS];
        forEachListener(number -> {
            TestStream stream = streamOf(round, number);
            ids[number] = app.listeners().register(definition(stream, number));
            stream.add("payload", "1");
        });
        // A tenth are broadcast listeners, which miss their message if they are slow to connect, and so don't count.
        await("they have run").until(() -> calls.get() >= LISTENERS * 9 / 10);
        await("broadcast listeners have run too").until(() -> !broadcasts.isEmpty());
        if (round == 0) {
            Gauge unsampled = app.meters().get("reliable.streams.unsampled").gauge();
            await("each stream has gauges").until(() -> app.meters().getMeters().size() > 20 * LISTENERS);
            await("most have been sampled").until(() -> unsampled.value() < LISTENERS / 2.0);
        }
        return ids;
    }

    private void forEachListener(IntConsumer task) {
        CompletableFuture.allOf(IntStream.range(0, LISTENERS)
                        .mapToObj(number -> CompletableFuture.runAsync(() -> task.accept(number), callers))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    private TestStream streamOf(int round, int number) {
        TestStream stream = new TestStream(redis, "tenant:" + round + ":" + number);
        removed.add(new WeakReference<>(stream.name()));
        return stream;
    }

    private ListenerDefinition definition(TestStream stream, int number) {
        String name = stream.name();
        ListenerDefinition plain = ListenerDefinition.of(name, "billing", String.class, payload -> count());
        ListenerDefinition definition = switch (number % 10) {
            case 0 ->
                ListenerDefinition.of(name, null, String.class, broadcasts::add).broadcast();
            case 1 -> plain.ordered();
            case 2 -> plain.idempotencyKey("payload");
            case 3 -> ListenerDefinition.ofBatches(name, "billing", String.class, (all, failures) -> count());
            case 4 ->
                ListenerDefinition.ofAsync(
                        name, "billing", String.class, message -> CompletableFuture.completedFuture(count()));
            case 5 ->
                ListenerDefinition.of(name, "billing", String.class, payload -> {
                    throw new NonRetryableException("call " + count());
                });
            default -> plain;
        };
        removed.add(new WeakReference<>(definition.handler()));
        return definition;
    }

    private int count() {
        return calls.incrementAndGet();
    }

    private Usage usage() {
        return new Usage(threads(), connections(), meters().size(), heap());
    }

    private Set<Meter.Id> meters() {
        return app.meters().getMeters().stream().map(Meter::getId).collect(Collectors.toSet());
    }

    private long connections() {
        return redis.redis().clientList().lines().count();
    }

    private static long threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("streams-"))
                .count();
    }

    private static long heap() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    private record Usage(long threads, long connections, int meters, long heap) {}
}
