package io.github.reliablestreams.internal.durability;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.ConnectionPool;
import io.github.reliablestreams.internal.client.Node;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.RedisFailure.Kind;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.client.ServerInfo;
import io.github.reliablestreams.internal.config.SendSettings;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** Waits until a write is where the settings want it: on replicas, and in the append-only file. */
public final class Durability {

    private static final Log log = LogFactory.getLog(Durability.class);

    /** A wait is cut into slices so that it can end early, and so that a dead connection shows. */
    private static final long SLICE_MILLIS = 250;

    /** A proxy may answer {@code WAIT} at once, and must not be asked as fast as it can answer. */
    private static final long BETWEEN_SLICES = MILLISECONDS.toNanos(10);

    /** How long sends go without {@code WAIT} after a server has refused it, before they try it again. */
    private static final long REFUSAL_STANDS = SECONDS.toNanos(3);

    private final ConnectionPool pool;
    private final SendSettings settings;
    private final Clock clock;
    private final Map<Node, Replicas> replicas = new ConcurrentHashMap<>();
    private final Map<Node, Long> waitRefusedAt = new ConcurrentHashMap<>();

    /**
     * How many replicas each primary's last {@code WAIT} asked for, or 0 if it didn't get them. It is only a guess at what
     * the next write will need, and has no say in whether that is confirmed.
     */
    private final Map<Node, Integer> lastReached = new ConcurrentHashMap<>();

    public Durability(ConnectionPool pool, SendSettings settings, Clock clock) {
        this.clock = clock;
        this.pool = pool;
        this.settings = settings;
    }

    /**
     * Writes on a borrowed connection and confirms that, or throws. While replicas keep up, a {@code WAIT} goes out right
     * behind each script, which saves a round trip. It counts only if the write succeeds and sends nothing after it.
     */
    public <T> T write(Connection writer, Function<Connection, T> write, BooleanSupplier stillWanted) {
        return writeAndConfirm(writer, write, () -> stillWanted);
    }

    /** Takes a time limit, which begins after the write. */
    public <T> T write(Connection writer, Function<Connection, T> write, Duration limit) {
        return writeAndConfirm(writer, write, () -> within(limit));
    }

    /**
     * Confirms all that was written on this connection, or throws. It must be the connection that wrote: on any other,
     * {@code WAIT} reports success at once.
     */
    public void confirm(Connection writer, Duration limit) {
        confirm(writer, EarlyWait.NONE, within(limit));
    }

    private <T> T writeAndConfirm(
            Connection writer, Function<Connection, T> write, Supplier<BooleanSupplier> stillWanted) {
        int guess = lastReached.getOrDefault(writer.node(), 0);
        if (guess > 0) {
            writer.trailScriptsWith(waitFor(guess));
        }
        T result;
        EarlyWait early;
        try {
            result = write.apply(writer);
        } finally {
            // Also after a refusal, or the connection's next borrower would find it blocked.
            early = awaitEarlyWait(writer, guess);
        }
        confirm(writer, early, stillWanted.get());
        return result;
    }

    /** It never throws, since what became of this {@code WAIT} must not hide what became of the write. */
    private EarlyWait awaitEarlyWait(Connection writer, int asked) {
        Connection.Call<Reply> call = writer.endTrailing();
        if (call == null) {
            return EarlyWait.NONE;
        }
        try {
            if (!call.isDone() && !writer.isOpen()) {
                throw RedisFailure.unconfirmed("The connection to Redis at " + writer.node() + " was lost");
            }
            return new EarlyWait(asked, noteAnswer(writer, asked, call.await()), null);
        } catch (RedisFailure failure) {
            lastReached.remove(writer.node());
            // The WAIT that takes its place shows whether a refusal lasts.
            return failure.kind() == Kind.REFUSED ? EarlyWait.NONE : new EarlyWait(0, 0, failure);
        }
    }

    private void confirm(Connection writer, EarlyWait early, BooleanSupplier stillWanted) {
        try {
            if (early.failure() != null) {
                throw early.failure();
            }
            for (EarlyWait first = early; !isReplicated(writer, first); first = EarlyWait.NONE) {
                giveUpUnless(
                        stillWanted,
                        writer,
                        "too few replicas have confirmed it for reliable-streams.send.wait-for-replicas");
                LockSupport.parkNanos(BETWEEN_SLICES);
            }
            while (settings.waitForAof() && !isOnDisk(writer)) {
                giveUpUnless(stillWanted, writer, "it has not reached the append-only file");
            }
        } catch (RedisFailure failure) {
            String advice = failure.kind() == Kind.REFUSED
                    ? ". It has the write, but can't confirm it as reliable-streams.send.wait-for-replicas"
                            + (settings.waitForAof() ? " or wait-for-aof" : "") + " asks"
                    : "";
            // Whatever went wrong, it did so after the write.
            throw new RedisFailure(Kind.UNCONFIRMED, failure.getMessage() + advice, failure.getCause());
        }
    }

    private BooleanSupplier within(Duration limit) {
        long deadline = clock.monotonicTime() + limit.toNanos();
        return () -> clock.monotonicTime() - deadline < 0;
    }

    /** Notes whether a primary has replicas, so that one that vanishes between writes is missed. */
    void observe(Connection primary) {
        if (settings.waitForReplicas() == null && !waitRefusedAt.containsKey(primary.node())) {
            Replicas known = replicasOf(primary);
            if (known.quorum().isOutdated(primary.openedAt())) {
                primary.close();
            } else {
                int online = known.quorum()
                        .refresh(() -> known.census().take(primary))
                        .online();
                lastReached.computeIfPresent(primary.node(), (node, count) -> Math.min(count, online));
            }
        }
    }

    synchronized void goWithoutWait(Node node) {
        boolean first = waitRefusedAt.isEmpty();
        waitRefusedAt.put(node, clock.monotonicTime());
        if (first) {
            log.warn("Redis at " + node + " refuses the WAIT command, so sends don't wait for a replica and a"
                    + " failover may lose the latest. Allow WAIT, or set reliable-streams.send.wait-for-replicas=0.");
        }
    }

    private boolean isReplicated(Connection writer, EarlyWait early) {
        Integer wanted = settings.waitForReplicas();
        if (wanted != null) {
            return wanted == 0 || awaitReplicas(writer, wanted, early) >= wanted;
        }
        Long refusedAt = waitRefusedAt.get(writer.node());
        if (refusedAt != null && clock.monotonicTime() - refusedAt < REFUSAL_STANDS) {
            return true;
        }
        try {
            if (refusedAt != null) {
                tryWaitAgain(writer);
            }
            return hasQuorum(writer, early);
        } catch (RedisFailure failure) {
            // A refused INFO is not thrown, so this one is about WAIT.
            if (!ServerInfo.isLastingRefusal(failure)) {
                throw failure;
            }
            goWithoutWait(writer.node());
            return true;
        }
    }

    private boolean hasQuorum(Connection writer, EarlyWait early) {
        Replicas known = replicasOf(writer);
        ReplicaQuorum.Verdict verdict = known.quorum()
                .await(
                        writer.openedAt(),
                        () -> known.census().take(writer),
                        count -> awaitReplicas(writer, count, early));
        if (verdict == ReplicaQuorum.Verdict.RECONNECT) {
            writer.condemn();
            throw RedisFailure.unconfirmed(
                    "Redis at " + writer.node() + " lost a replica, which may be the primary by now");
        }
        return verdict == ReplicaQuorum.Verdict.REACHED;
    }

    /** Waits for one slice, unless the early wait was that slice, and returns how many replicas have confirmed. */
    private int awaitReplicas(Connection writer, int count, EarlyWait early) {
        return count <= Math.max(early.asked(), early.confirmed())
                ? early.confirmed()
                : noteAnswer(writer, count, writer.call(waitFor(count)));
    }

    private int noteAnswer(Connection writer, int asked, Reply answer) {
        int confirmed = (int) answer.number();
        lastReached.put(writer.node(), confirmed >= asked ? asked : 0);
        return confirmed;
    }

    private void tryWaitAgain(Connection writer) {
        writer.call(waitFor(0));
        if (waitRefusedAt.remove(writer.node()) != null) {
            log.info("Redis at " + writer.node() + " allows WAIT again, so sends wait for its replicas.");
        }
    }

    private boolean isOnDisk(Connection writer) {
        Request request = new Request("WAITAOF", 1, 0, SLICE_MILLIS).allow(SLICE_MILLIS);
        return writer.call(request).number(0) >= 1;
    }

    private static Request waitFor(int count) {
        return new Request("WAIT", count, SLICE_MILLIS).allow(SLICE_MILLIS);
    }

    private Replicas replicasOf(Connection primary) {
        return replicas.computeIfAbsent(
                primary.node(), node -> new Replicas(new ReplicaCensus(pool, node, clock), new ReplicaQuorum(clock)));
    }

    private void giveUpUnless(BooleanSupplier stillWanted, Connection writer, String state) {
        if (pool.topology().hasReplaced(writer.node())) {
            throw RedisFailure.unconfirmed("Redis at " + writer.node() + " is no longer the primary");
        }
        if (!stillWanted.getAsBoolean()) {
            throw RedisFailure.unconfirmed("Redis at " + writer.node() + " has the write, but " + state);
        }
    }

    /** What became of the {@code WAIT} that went out behind a write. */
    private record EarlyWait(
            int asked, int confirmed, @Nullable RedisFailure failure) {
        static final EarlyWait NONE = new EarlyWait(0, 0, null);
    }

    private record Replicas(ReplicaCensus census, ReplicaQuorum quorum) {}
}
