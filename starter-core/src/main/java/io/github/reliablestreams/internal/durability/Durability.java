package io.github.reliablestreams.internal.durability;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.ConnectionPool;
import io.github.reliablestreams.internal.client.Node;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.RedisFailure.Kind;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.client.ServerInfo;
import io.github.reliablestreams.internal.config.SendSettings;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Waits until a write is where the settings want it: on replicas, and in the append-only file. */
public final class Durability {

    private static final Log log = LogFactory.getLog(Durability.class);

    /** A wait is cut into slices so that it can end early, and so that a dead connection shows. */
    private static final long SLICE_MILLIS = 250;

    /** How long sends go without {@code WAIT} after a server has refused it, before they try it again. */
    private static final long REFUSAL_STANDS = SECONDS.toNanos(3);

    private final ConnectionPool pool;
    private final SendSettings settings;
    private final Map<Node, ReplicaQuorum> quorums = new ConcurrentHashMap<>();
    private final Map<Node, Long> waitRefusedAt = new ConcurrentHashMap<>();

    public Durability(ConnectionPool pool, SendSettings settings) {
        this.pool = pool;
        this.settings = settings;
    }

    /**
     * Confirms all that was written on this connection, or throws. It must be the connection that wrote: on any other,
     * {@code WAIT} reports success at once.
     */
    public void confirm(Connection writer, BooleanSupplier stillWanted) {
        try {
            while (!isReplicated(writer)) {
                giveUpUnless(stillWanted, writer, "too few replicas have confirmed it");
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

    /** Confirms within the time that a send may take. */
    public void confirm(Connection writer) {
        long deadline = System.nanoTime() + settings.timeout().toNanos();
        confirm(writer, () -> System.nanoTime() - deadline < 0);
    }

    /** Notes whether a primary has replicas, so that one that vanishes between writes is missed. */
    void observe(Connection primary) {
        if (settings.waitForReplicas() == null && !waitRefusedAt.containsKey(primary.node())) {
            quorumAt(primary).observe(primary);
        }
    }

    synchronized void goWithoutWait(Node node) {
        boolean first = waitRefusedAt.isEmpty();
        waitRefusedAt.put(node, System.nanoTime());
        if (first) {
            log.warn("Redis at " + node + " refuses the WAIT command, so sends don't wait for a replica and a"
                    + " failover may lose the latest. Allow WAIT, or set reliable-streams.send.wait-for-replicas=0.");
        }
    }

    private boolean isReplicated(Connection writer) {
        Integer wanted = settings.waitForReplicas();
        if (wanted != null) {
            return wanted == 0 || writer.call(waitFor(wanted)).number() >= wanted;
        }
        Long refusedAt = waitRefusedAt.get(writer.node());
        if (refusedAt != null && System.nanoTime() - refusedAt < REFUSAL_STANDS) {
            return true;
        }
        try {
            if (refusedAt != null) {
                tryWaitAgain(writer);
            }
            return quorumAt(writer).isReached(writer, replicas ->
                    (int) writer.call(waitFor(replicas)).number());
        } catch (RedisFailure failure) {
            // A refused INFO is not thrown, so this one is about WAIT.
            if (!ServerInfo.isLastingRefusal(failure)) {
                throw failure;
            }
            goWithoutWait(writer.node());
            return true;
        }
    }

    private void tryWaitAgain(Connection writer) {
        writer.call(waitFor(0));
        if (waitRefusedAt.remove(writer.node()) != null) {
            log.info("Redis at " + writer.node() + " allows WAIT again, so sends wait for its replicas.");
        }
    }

    private boolean isOnDisk(Connection writer) {
        Request request = new Request("WAITAOF").add(1).add(0).add(SLICE_MILLIS).allow(SLICE_MILLIS);
        return writer.call(request).get(0).number() >= 1;
    }

    private static Request waitFor(int replicas) {
        return new Request("WAIT").add(replicas).add(SLICE_MILLIS).allow(SLICE_MILLIS);
    }

    private ReplicaQuorum quorumAt(Connection primary) {
        return quorums.computeIfAbsent(primary.node(), node -> new ReplicaQuorum(pool, node));
    }

    private void giveUpUnless(BooleanSupplier stillWanted, Connection writer, String state) {
        if (pool.topology().hasReplaced(writer.node())) {
            throw new RedisFailure(Kind.UNCONFIRMED, "Redis at " + writer.node() + " is no longer the primary", null);
        }
        if (!stillWanted.getAsBoolean()) {
            throw new RedisFailure(
                    Kind.UNCONFIRMED, "Redis at " + writer.node() + " has the write, but " + state, null);
        }
    }
}
