package io.github.reliablestreams.internal.redis;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Remembers where the primaries are, and looks them up afresh after any sign that this has changed. */
final class Topology {

    private final Discovery discovery;
    private final Function<Node, Connection> connections;
    private final ReentrantLock lookup = new ReentrantLock();

    /** The nodes to ask, in order. One that failed, or whose answer did, goes to the back. */
    private final Deque<Node> informants;

    private volatile @Nullable Primaries known;
    private @Nullable RedisFailure lastFailure;
    private long failedAt;

    Topology(Discovery discovery, Function<Node, Connection> connections) {
        this.discovery = discovery;
        this.connections = connections;
        this.informants = new ArrayDeque<>(discovery.seeds());
    }

    Node primaryOf(byte[] key) {
        Primaries primaries = known;
        Node node = (primaries != null ? primaries : lookUp(true)).of(key);
        if (node == null) {
            forget();
            throw new RedisFailure(RedisFailure.Kind.UNAVAILABLE, "No Cluster node serves the stream's slot", null);
        }
        return node;
    }

    /** Looks the primaries up although nothing has failed: one that was replaced doesn't always know it. */
    Set<Node> refresh() {
        return lookUp(false).all();
    }

    /** Tells whether the latest lookup no longer names this node. */
    boolean hasReplaced(Node primary) {
        Primaries primaries = known;
        return primaries != null && !primaries.bySlot().contains(primary);
    }

    void forget() {
        known = null;
    }

    private Primaries lookUp(boolean onlyIfUnknown) {
        long askedAt = System.nanoTime();
        lookup.lock();
        try {
            Primaries primaries = known;
            if (primaries != null && onlyIfUnknown) {
                return primaries;
            }
            if (lastFailure != null && failedAt - askedAt > 0) {
                throw lastFailure;
            }
            Function<Connection, Primaries> question = discovery.question();
            primaries = question == null ? Primaries.only(informants.element()) : ask(question, primaries == null);
            known = primaries;
            return primaries;
        } finally {
            lookup.unlock();
        }
    }

    private Primaries ask(Function<Connection, Primaries> question, boolean distrustLastAnswer) {
        long deadline = System.nanoTime() + Connector.TIMEOUT.toNanos();
        if (distrustLastAnswer) {
            informants.add(informants.remove());
        }
        for (int left = informants.size() - 1; ; left--) {
            try {
                Primaries primaries = question.apply(connections.apply(informants.element()));
                learn(primaries.members());
                return primaries;
            } catch (RedisFailure failure) {
                if (left == 0 || System.nanoTime() - deadline > 0) {
                    throw failed(failure);
                }
                informants.add(informants.remove());
            }
        }
    }

    private void learn(Set<Node> members) {
        informants.removeIf(
                node -> !members.contains(node) && !discovery.seeds().contains(node));
        members.stream().filter(node -> !informants.contains(node)).forEach(informants::add);
    }

    private RedisFailure failed(RedisFailure cause) {
        RedisFailure failure = new RedisFailure(
                RedisFailure.Kind.UNAVAILABLE, "Could not find the primary. " + cause.getMessage(), cause);
        lastFailure = failure;
        failedAt = System.nanoTime();
        return failure;
    }
}
