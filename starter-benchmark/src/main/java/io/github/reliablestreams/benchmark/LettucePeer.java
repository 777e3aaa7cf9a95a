package io.github.reliablestreams.benchmark;

import static java.util.Objects.requireNonNull;

import io.lettuce.core.Limit;
import io.lettuce.core.Range;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.XAddArgs;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The limit: raw, pipelined Lettuce, with no retries, leases or anything else. */
final class LettucePeer implements Listening, AutoCloseable {

    private static final int BATCH = 500;
    private static final int BYTES_IN_A_BATCH = 2_000_000;
    private static final int BATCHES_IN_FLIGHT = 4;

    private final StatefulRedisConnection<String, byte[]> reads;
    private final StatefulRedisConnection<String, byte[]> writes;

    private int batch = BATCH;

    LettucePeer(Server server) {
        this(server, server.port());
    }

    LettucePeer(Server server, int port) {
        this.reads = server.connect(port);
        this.writes = server.connect(port);
        writes.setAutoFlushCommands(false);
    }

    /** Large messages go in smaller batches, so that Redis and the JVM still work at the same time. */
    LettucePeer tunedFor(Traffic traffic) {
        batch = Math.min(BATCH, BYTES_IN_A_BATCH / traffic.bytes());
        return this;
    }

    /** Reads a page of entries, and returns where the next begins. */
    @Nullable
    String page(@Nullable String from, int size) {
        int count = Math.min(size, batch);
        List<StreamMessage<String, byte[]>> entries = reads.sync()
                .xrange(Order.STREAM, Range.create(from == null ? "-" : "(" + from, "+"), Limit.from(count));
        return entries.size() < count ? null : entries.get(count - 1).getId();
    }

    /** The next read is always on its way while a batch is handled. */
    @Override
    public Runnable start(Consumer<Order> handler) {
        Deque<RedisFuture<List<StreamMessage<String, byte[]>>>> inFlight = new ArrayDeque<>(List.of(read()));
        Runnable stop = Loop.start(() -> {
            List<StreamMessage<String, byte[]>> entries = Waiting.on(inFlight.remove());
            inFlight.add(read());
            String[] ids = new String[entries.size()];
            for (int i = 0; i < ids.length; i++) {
                handler.accept(
                        Order.decode(requireNonNull(entries.get(i).getBody().get(Order.FIELD))));
                ids[i] = entries.get(i).getId();
            }
            if (ids.length > 0) {
                Loop.inBackground(writes.async().xack(Order.STREAM, Order.GROUP, ids));
                writes.flushCommands();
            }
        });
        return () -> {
            stop.run();
            inFlight.forEach(Waiting::on);
        };
    }

    /** One WAIT at the end vouches for all of the messages. */
    void send(Traffic traffic, boolean awaitsReplica) {
        int messages = traffic.count();
        XAddArgs trim = XAddArgs.Builder.maxlen(Server.FULL_LENGTH).approximateTrimming();
        Deque<RedisFuture<String>> inFlight = new ArrayDeque<>();
        for (int i = 1; i <= messages; i++) {
            RedisFuture<String> added = writes.async()
                    .xadd(Order.STREAM, trim, Order.FIELD, traffic.order(i).encode());
            if (i % batch == 0 || i == messages) {
                writes.flushCommands();
                inFlight.add(added);
            }
            if (inFlight.size() > BATCHES_IN_FLIGHT) {
                Waiting.on(inFlight.remove());
            }
        }
        inFlight.forEach(Waiting::on);
        if (awaitsReplica) {
            RedisFuture<Long> replicas = writes.async().waitForReplication(1, 0);
            writes.flushCommands();
            Waiting.on(replicas);
        }
    }

    @Override
    public void close() {
        reads.close();
        writes.close();
    }

    @SuppressWarnings("unchecked") // Lettuce takes the offsets as generic varargs.
    private RedisFuture<List<StreamMessage<String, byte[]>>> read() {
        return reads.async()
                .xreadgroup(
                        io.lettuce.core.Consumer.from(Order.GROUP, "consumer"),
                        XReadArgs.Builder.count(batch).block(200),
                        XReadArgs.StreamOffset.lastConsumed(Order.STREAM));
    }
}
