package io.github.reliablestreams.internal.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.micrometer.core.instrument.Clock;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * The connections of one start-to-stop run. Quick commands share one connection to each primary. A command that
 * blocks gets a connection to itself, so that nothing waits behind it.
 */
public final class ConnectionPool {

    /** How Lettuce words a peer that accepts and hangs up depends on timing, and each new wording would be logged. */
    private static final Pattern HUNG_UP =
            Pattern.compile("closed prematurely|Connection reset|Broken pipe|ClosedChannel");

    private static final String CLOSED = "it closed the connection";

    private final Connector connector;
    private final Topology topology;
    private final Clock clock;
    private final Map<Node, ServerClock> serverClocks = new ConcurrentHashMap<>();
    private final Map<Node, CompletableFuture<Connection>> shared = new ConcurrentHashMap<>();
    private final Map<Node, Deque<Connection>> idle = new ConcurrentHashMap<>();

    /** Why connecting has failed, for each node since it last worked. */
    private final Map<Node, String> lastReasons = new ConcurrentHashMap<>();

    private volatile boolean closed;

    public ConnectionPool(ServerDescription server, Clock clock) {
        this.clock = clock;
        this.connector = new Connector(server, clock);
        this.topology = new Topology(server.discovery(), this::shared, clock);
    }

    public Topology topology() {
        return topology;
    }

    public Connection shared(Node node) {
        CompletableFuture<Connection> current = shared.get(node);
        if (current == null || isSpent(current)) {
            current =
                    shared.compute(node, (same, latest) -> latest == null || isSpent(latest) ? connect(node) : latest);
        }
        return await(node, requireNonNull(current));
    }

    /** Returns the shared connection to a key's primary, or null if that would take a lookup or a new connection. */
    public @Nullable Connection sharedIfReady(byte[] key) {
        Node primary = topology.trustedPrimaryOf(key);
        CompletableFuture<Connection> current = primary == null ? null : shared.get(primary);
        return current == null || !current.isDone() || isSpent(current) ? null : current.join();
    }

    /** Returns a connection for the caller alone, who closes it or gives it back. */
    public Connection borrow(Node node) {
        Deque<Connection> spare = idle(node);
        for (Connection connection = spare.poll(); connection != null; connection = spare.poll()) {
            if (connection.isOpen()) {
                return connection;
            }
        }
        return await(node, connect(node));
    }

    public void giveBack(Connection connection) {
        // An interrupted borrower may have left a command in flight.
        if (Thread.currentThread().isInterrupted()) {
            connection.close();
        } else if (connection.isOpen()) {
            idle(connection.node()).push(connection);
        }
    }

    /** Closes up to so many idle connections to each node, the longest unused first. */
    public void closeSpare(int most) {
        for (Deque<Connection> spare : idle.values()) {
            Stream.generate(spare::pollLast)
                    .limit(most)
                    .takeWhile(Objects::nonNull)
                    .forEach(Connection::close);
        }
    }

    public void close() {
        closed = true;
        connector.close();
    }

    ServerClock clockOf(Node node) {
        return serverClocks.computeIfAbsent(node, same -> new ServerClock(clock));
    }

    private Deque<Connection> idle(Node node) {
        return idle.computeIfAbsent(node, same -> new ConcurrentLinkedDeque<>());
    }

    private static boolean isSpent(CompletableFuture<Connection> connection) {
        return connection.isCompletedExceptionally()
                || (connection.isDone() && !connection.join().isOpen());
    }

    private CompletableFuture<Connection> connect(Node node) {
        if (closed) {
            throw RedisFailure.stopped();
        }
        return connector.connect(node, this).thenApply(connection -> {
            lastReasons.remove(node);
            return connection;
        });
    }

    /** What broke one connection has likely broken the idle ones, and each would take a timeout to show it. */
    void broken(Node node) {
        topology.distrust(node);
        Deque<Connection> spare = idle(node);
        for (Connection connection = spare.poll(); connection != null; connection = spare.poll()) {
            connection.close();
        }
    }

    /**
     * What silenced one connection, such as a firewall that lost its state, may have silenced those to other nodes. A
     * lookup would then take a timeout for each node that it asks, so all that haven't shown a sign of life go now.
     */
    void silent(long since) {
        for (CompletableFuture<Connection> connection : shared.values()) {
            if (connection.isDone()
                    && !connection.isCompletedExceptionally()
                    && connection.join().isSilentSince(since)) {
                connection.join().close();
            }
        }
        for (Deque<Connection> spare : idle.values()) {
            for (Connection connection : List.copyOf(spare)) {
                if (connection.isSilentSince(since) && spare.remove(connection)) {
                    connection.close();
                }
            }
        }
    }

    private Connection await(Node node, CompletableFuture<Connection> connecting) {
        try {
            return connecting
                    .orTimeout(connector.patience().toMillis(), MILLISECONDS)
                    .join();
        } catch (CompletionException | CancellationException failure) {
            topology.distrust(node);
            Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
            throw new RedisFailure(
                    RedisFailure.Kind.UNAVAILABLE,
                    "Could not connect to Redis at " + node + ": " + why(node, cause),
                    cause);
        }
    }

    private String why(Node node, Throwable cause) {
        String text =
                Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName());
        // Lettuce says this of a handshake that failed before it looked, as for a wrong password, and loses the cause.
        if (text.contains("not registered")) {
            return lastReasons.getOrDefault(node, CLOSED);
        }
        String reason = HUNG_UP.matcher(text).find() ? CLOSED : text;
        lastReasons.put(node, reason);
        return reason;
    }
}
