package io.github.reliablestreams.benchmark;

import static java.util.Objects.requireNonNull;

import io.lettuce.core.RedisFuture;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.XAddArgs;
import io.lettuce.core.XReadArgs;
import io.lettuce.core.api.StatefulRedisConnection;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** The limit: raw, pipelined Lettuce, with no retries, leases or anything else. */
final class LettucePeer implements Listening, AutoCloseable {

    private static final int BATCH = 500;
    private static final int BATCHES_IN_FLIGHT = 4;

    private final StatefulRedisConnection<String, byte[]> reads;
    private final StatefulRedisConnection<String, byte[]> writes;

    LettucePeer(Server server) {
        this.reads = server.connect();
        this.writes = server.connect();
        writes.setAutoFlushCommands(false);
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

    void send(int messages) {
        XAddArgs trim = XAddArgs.Builder.maxlen(Server.FULL_LENGTH).approximateTrimming();
        Deque<RedisFuture<String>> inFlight = new ArrayDeque<>();
        for (int i = 1; i <= messages; i++) {
            RedisFuture<String> added = writes.async()
                    .xadd(Order.STREAM, trim, Order.FIELD, Order.numbered(i).encode());
            if (i % BATCH == 0 || i == messages) {
                writes.flushCommands();
                inFlight.add(added);
            }
            if (inFlight.size() > BATCHES_IN_FLIGHT) {
                Waiting.on(inFlight.remove());
            }
        }
        inFlight.forEach(Waiting::on);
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
                        XReadArgs.Builder.count(BATCH).block(200),
                        XReadArgs.StreamOffset.lastConsumed(Order.STREAM));
    }
}
