package io.github.reliablestreams.internal.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.client.RedisFailure.Kind;
import io.lettuce.core.api.StatefulRedisConnection;
import io.micrometer.core.instrument.Clock;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One socket to one server. It never reconnects or replays, because a replayed {@code WAIT} would vouch for a write
 * that its server lacks. A disconnect, a missed deadline or an answer from the wrong server ends it for good.
 */
public final class Connection {

    /** After a pause of this JVM the reply may have arrived, and the I/O thread needs a moment to read it. */
    private static final long SECOND_LOOK = MILLISECONDS.toNanos(100);

    private final Node node;
    private final StatefulRedisConnection<byte[], byte[]> channel;
    private final ConnectionPool pool;
    private final Clock clock;
    private final long openedAt;
    private final AtomicBoolean closed = new AtomicBoolean();

    private volatile long heardAt;

    // Only a connection's borrower sets these.
    private @Nullable Request trailer;
    private @Nullable Call<Reply> lastTrailer;

    Connection(
            Node node,
            StatefulRedisConnection<byte[], byte[]> channel,
            long openedAt,
            ConnectionPool pool,
            Clock clock) {
        this.clock = clock;
        this.node = node;
        this.channel = channel;
        this.openedAt = openedAt;
        this.pool = pool;
        this.heardAt = clock.monotonicTime();
    }

    public Node node() {
        return node;
    }

    public long openedAt() {
        return openedAt;
    }

    boolean isSilentSince(long time) {
        return heardAt - time < 0;
    }

    /** Returns the server's time in microseconds since the epoch. It asks the server only now and then. */
    public long serverMicros() {
        return pool.clockOf(node).micros(openedAt, () -> {
            Reply time = call(new Request("TIME"));
            return Long.parseLong(time.text(0)) * 1_000_000 + Long.parseLong(time.text(1));
        });
    }

    public Reply call(Request request) {
        return call(request, Reply.output());
    }

    public <T> T call(Request request, Output<T> output) {
        return send(request, output).await();
    }

    /** Sends a request for each item at once, passes on the replies that are not errors, and returns the first failure. */
    public <T> @Nullable RedisFailure callForEach(
            List<T> items, Function<T, Request> request, BiConsumer<T, Reply> onReply) {
        List<Call<Reply>> calls = items.stream()
                .map(item -> send(request.apply(item), Reply.output()))
                .toList();
        RedisFailure firstFailure = null;
        for (int i = 0; i < calls.size(); i++) {
            try {
                onReply.accept(items.get(i), calls.get(i).await());
            } catch (RedisFailure failure) {
                firstFailure = Objects.requireNonNullElse(firstFailure, failure);
            }
        }
        return firstFailure;
    }

    /** Passes the reply or the failure to a callback, which must not block. */
    public void callWithoutWaiting(Request request, Consumer<Reply> onReply, Consumer<RedisFailure> onFailure) {
        try {
            Call<Reply> call = send(request, Reply.output());
            call.whenDone(() -> {
                try {
                    onReply.accept(call.await());
                } catch (RedisFailure failure) {
                    onFailure.accept(failure);
                }
            });
        } catch (RedisFailure lost) {
            onFailure.accept(lost);
        }
    }

    public <T> Call<T> send(Request request, Output<T> output) {
        if (!isOpen()) {
            throw RedisFailure.unavailable("The connection to Redis at " + node + " was lost");
        }
        var command = request.command(output);
        if (trailer != null && request.isScript()) {
            Output<Reply> trailersOutput = Reply.output();
            var trailing = trailer.command(trailersOutput);
            channel.dispatch(List.of(command, trailing));
            lastTrailer = new Call<>(trailing, trailersOutput, trailer.patience());
        } else {
            channel.dispatch(command);
            if (trailer != null) {
                lastTrailer = null;
            }
        }
        return new Call<>(command, output, request.patience());
    }

    /** Sends a request right behind each script, until {@link #endTrailing}. The connection must be a borrowed one. */
    public void trailScriptsWith(Request request) {
        trailer = request;
    }

    /** Returns the request that followed the last script, unless anything was sent after it. */
    public @Nullable Call<Reply> endTrailing() {
        Call<Reply> last = lastTrailer;
        trailer = null;
        lastTrailer = null;
        return last;
    }

    public boolean isOpen() {
        if (!channel.isOpen()) {
            condemn();
        }
        return !closed.get();
    }

    /** Closes this connection and makes the next one start with a fresh lookup. */
    public void condemn() {
        if (close()) {
            pool.broken(node);
        }
    }

    /** Closes this connection, failing the commands in flight, and tells whether it was open. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing depends on when the socket is released.
    public boolean close() {
        boolean first = closed.compareAndSet(false, true);
        if (first) {
            channel.closeAsync();
        }
        return first;
    }

    /** A command in flight. */
    public final class Call<T> {

        private final CompletableFuture<T> future;
        private final Output<T> output;
        private final long patience;

        private Call(CompletableFuture<T> future, Output<T> output, long patience) {
            this.future = future;
            this.output = output;
            this.patience = patience;
        }

        public boolean isDone() {
            return future.isDone();
        }

        @SuppressWarnings("FutureReturnValueIgnored") // The caller gets the result from await.
        public void whenDone(Runnable quickTask) {
            future.whenComplete((reply, failure) -> quickTask.run());
        }

        public T await() {
            long seen = 0;
            long wait = patience;
            while (true) {
                try {
                    T reply = future.get(wait, NANOSECONDS);
                    heardAt = clock.monotonicTime();
                    return reply;
                } catch (TimeoutException silence) {
                    boolean arriving = output.progress() != seen;
                    if (!arriving && wait == SECOND_LOOK) {
                        RedisFailure failure =
                                lost("did not answer within " + NANOSECONDS.toSeconds(patience) + " s", null);
                        pool.silent(clock.monotonicTime() - Request.USUAL_PATIENCE);
                        throw failure;
                    }
                    seen = output.progress();
                    wait = arriving ? patience : SECOND_LOOK;
                } catch (ExecutionException | CancellationException failure) {
                    throw output.isRefused() ? refused() : lost("closed the connection", failure);
                } catch (InterruptedException interrupt) {
                    Thread.currentThread().interrupt();
                    throw new RedisFailure(Kind.UNCONFIRMED, "Interrupted while waiting for Redis", interrupt);
                }
            }
        }

        private RedisFailure lost(String what, @Nullable Exception cause) {
            condemn();
            return new RedisFailure(Kind.UNCONFIRMED, "Redis at " + node + " " + what, cause);
        }

        private RedisFailure refused() {
            RedisFailure failure = RedisFailure.answered(node, output.getError());
            if (failure.condemnsConnection()) {
                condemn();
            }
            return failure;
        }
    }
}
