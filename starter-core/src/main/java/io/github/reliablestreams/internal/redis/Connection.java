package io.github.reliablestreams.internal.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.reliablestreams.internal.redis.RedisFailure.Kind;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One socket to one server. It never reconnects or replays, because a replayed {@code WAIT} would vouch for a write
 * that its server lacks. A disconnect, a missed deadline or an answer from the wrong server ends it for good.
 */
final class Connection {

    private final Node node;
    private final StatefulRedisConnection<byte[], byte[]> channel;
    private final Consumer<Node> onBroken;
    private final long openedAt;
    private final AtomicBoolean closed = new AtomicBoolean();

    Connection(Node node, StatefulRedisConnection<byte[], byte[]> channel, long openedAt, Consumer<Node> onBroken) {
        this.node = node;
        this.channel = channel;
        this.openedAt = openedAt;
        this.onBroken = onBroken;
    }

    Node node() {
        return node;
    }

    long openedAt() {
        return openedAt;
    }

    Reply call(Request request) {
        return call(request, Reply.output());
    }

    <T> T call(Request request, Output<T> output) {
        return send(request, output).await();
    }

    <T> Call<T> send(Request request, Output<T> output) {
        if (!isOpen()) {
            throw new RedisFailure(Kind.UNAVAILABLE, "The connection to Redis at " + node + " was lost", null);
        }
        var command = new AsyncCommand<>(new Command<>(request.name(), output, request.arguments()));
        channel.dispatch(command);
        return new Call<>(command, output, request.patience());
    }

    boolean isOpen() {
        if (!channel.isOpen()) {
            condemn();
        }
        return !closed.get();
    }

    /** Closes this connection and makes the next one start with a fresh lookup. */
    void condemn() {
        if (close()) {
            onBroken.accept(node);
        }
    }

    /** Closes this connection, failing the commands in flight, and tells whether it was open. */
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing depends on when the socket is released.
    boolean close() {
        boolean first = closed.compareAndSet(false, true);
        if (first) {
            channel.closeAsync();
        }
        return first;
    }

    /** A command in flight. */
    final class Call<T> {

        private final CompletableFuture<T> future;
        private final Output<T> output;
        private final long patience;

        private Call(CompletableFuture<T> future, Output<T> output, long patience) {
            this.future = future;
            this.output = output;
            this.patience = patience;
        }

        boolean isDone() {
            return future.isDone();
        }

        T await() {
            long seen = 0;
            while (true) {
                try {
                    return future.get(patience, NANOSECONDS);
                } catch (TimeoutException silence) {
                    if (output.progress() == seen) {
                        throw lost("did not answer within " + NANOSECONDS.toSeconds(patience) + " s", null);
                    }
                    seen = output.progress();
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
