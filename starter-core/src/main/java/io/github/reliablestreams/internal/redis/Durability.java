package io.github.reliablestreams.internal.redis;

import io.github.reliablestreams.internal.config.SendSettings;
import io.github.reliablestreams.internal.redis.RedisFailure.Kind;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Waits until a write is where the settings want it: on replicas, and in the append-only file. */
final class Durability {

    private static final Log log = LogFactory.getLog(Durability.class);

    /** A wait is cut into slices so that it can end early, and so that a dead connection shows. */
    private static final long SLICE_MILLIS = 250;

    private final Redis redis;
    private final SendSettings settings;
    private final Map<Node, ReplicaQuorum> quorums = new ConcurrentHashMap<>();
    private final AtomicBoolean withoutWait = new AtomicBoolean();

    Durability(Redis redis, SendSettings settings) {
        this.redis = redis;
        this.settings = settings;
    }

    /**
     * Confirms all that was written on this connection, or throws. It must be the connection that wrote: on any other,
     * {@code WAIT} reports success at once.
     */
    void confirm(Connection writer, BooleanSupplier stillWanted) {
        try {
            while (!isReplicated(writer)) {
                giveUpUnless(stillWanted, writer, "too few replicas have confirmed it");
            }
            while (settings.waitForAof() && !isOnDisk(writer)) {
                giveUpUnless(stillWanted, writer, "it has not reached the append-only file");
            }
        } catch (RedisFailure failure) {
            // Whatever went wrong, it did so after the write.
            throw new RedisFailure(Kind.UNCONFIRMED, String.valueOf(failure.getMessage()), failure.getCause());
        }
    }

    /** Confirms within the time that a send may take. */
    void confirm(Connection writer) {
        long deadline = System.nanoTime() + settings.timeout().toNanos();
        confirm(writer, () -> System.nanoTime() - deadline < 0);
    }

    /** Notes whether a primary has replicas, so that one that vanishes between writes is missed. */
    void observe(Connection primary) {
        if (settings.waitForReplicas() == null && !withoutWait.get()) {
            quorumAt(primary).observe(primary);
        }
    }

    void goWithoutWait(Node node) {
        if (withoutWait.compareAndSet(false, true)) {
            log.warn("Redis at " + node + " refuses the WAIT command, so sends don't wait for a replica and a"
                    + " failover may lose the latest. Allow WAIT, or set reliable-streams.send.wait-for-replicas=0.");
        }
    }

    private boolean isReplicated(Connection writer) {
        Integer wanted = settings.waitForReplicas();
        if (wanted != null) {
            return wanted == 0 || writer.call(waitFor(wanted)).number() >= wanted;
        }
        return withoutWait.get()
                || quorumAt(writer)
                        .isReached(
                                writer,
                                replicas -> ServerInfo.ifAllowed(writer, waitFor(replicas))
                                        .map(confirmed -> (int) confirmed.number())
                                        .orElseGet(() -> {
                                            goWithoutWait(writer.node());
                                            return replicas;
                                        }));
    }

    private boolean isOnDisk(Connection writer) {
        Request request = new Request("WAITAOF").add(1).add(0).add(SLICE_MILLIS).allow(SLICE_MILLIS);
        return writer.call(request).get(0).number() >= 1;
    }

    private static Request waitFor(int replicas) {
        return new Request("WAIT").add(replicas).add(SLICE_MILLIS).allow(SLICE_MILLIS);
    }

    private ReplicaQuorum quorumAt(Connection primary) {
        return quorums.computeIfAbsent(primary.node(), node -> new ReplicaQuorum(redis, node));
    }

    private void giveUpUnless(BooleanSupplier stillWanted, Connection writer, String state) {
        if (redis.pool().topology().hasReplaced(writer.node())) {
            throw new RedisFailure(Kind.UNCONFIRMED, "Redis at " + writer.node() + " is no longer the primary", null);
        }
        if (!stillWanted.getAsBoolean()) {
            throw new RedisFailure(
                    Kind.UNCONFIRMED, "Redis at " + writer.node() + " has the write, but " + state, null);
        }
    }
}
