package io.github.reliablestreams.internal.client;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.cluster.SlotHash;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Remembers where the primaries are. Once a node has failed, its keys wait for a fresh lookup; those of other nodes
 * carry on, even while no lookup is possible.
 */
public final class Topology {

    public static final int SLOTS = SlotHash.SLOT_COUNT;

    /** A node that failed this recently is asked only when the others have no answer. */
    private static final long RECENTLY = SECONDS.toNanos(15);

    private final Discovery discovery;
    private final Function<Node, Connection> connections;
    private final Clock clock;
    private final Map<Node, Long> failures = new ConcurrentHashMap<>();
    private final ReentrantLock lookup = new ReentrantLock();

    /** The nodes to ask, in order. One whose answer has failed goes to the back. */
    private final Deque<Node> informants;

    private volatile @Nullable Known known;
    private @Nullable RedisFailure lastFailure;
    private long failedAt;

    Topology(Discovery discovery, Function<Node, Connection> connections, Clock clock) {
        this.clock = clock;
        this.discovery = discovery;
        this.connections = connections;
        this.informants = new ArrayDeque<>(discovery.seeds());
    }

    /** Returns the Cluster slot of a key. */
    public static int slotOf(byte[] key) {
        return SlotHash.getSlot(key);
    }

    public Node primaryOf(byte[] key) {
        Node node = trustedPrimaryOf(key);
        return node != null ? node : lookUpPrimaryOf(key);
    }

    /** Looks the primaries up although nothing has failed: one that was replaced doesn't always know it. */
    public Set<Node> refresh() {
        long askedAt = clock.monotonicTime();
        lookup.lock();
        try {
            return lookUp(askedAt).all();
        } finally {
            lookup.unlock();
        }
    }

    /** Tells whether the latest lookup no longer names this node. */
    public boolean hasReplaced(Node primary) {
        Known current = known;
        return current != null && !current.primaries().bySlot().contains(primary);
    }

    void distrust(Node node) {
        failures.put(node, clock.monotonicTime());
    }

    /** Returns the primary from the latest lookup, unless it has failed since. It never blocks. */
    @Nullable
    Node trustedPrimaryOf(byte[] key) {
        Known current = known;
        Node node = current == null ? null : current.primaries().of(key);
        return current == null || node == null || hasFailedSince(node, current.askedAt()) ? null : node;
    }

    private boolean hasFailedSince(Node node, long time) {
        Long at = failures.get(node);
        return at != null && at - time >= 0;
    }

    private Node lookUpPrimaryOf(byte[] key) {
        long askedAt = clock.monotonicTime();
        lookup.lock();
        try {
            Node node = trustedPrimaryOf(key);
            if (node == null) {
                informants.add(informants.remove());
                node = lookUp(askedAt).of(key);
            }
            if (node == null) {
                throw RedisFailure.unavailable("No Cluster node serves the stream's slot");
            }
            return node;
        } finally {
            lookup.unlock();
        }
    }

    private Primaries lookUp(long waitingSince) {
        // Callers that queued behind a lookup share its failure, or each would take a timeout of its own.
        if (lastFailure != null && failedAt - waitingSince > 0) {
            throw lastFailure;
        }
        long askedAt = clock.monotonicTime();
        Function<Connection, Primaries> question = discovery.question();
        Primaries primaries = question == null ? Primaries.only(informants.element()) : ask(question, askedAt);
        known = new Known(primaries, askedAt);
        failures.values().removeIf(at -> askedAt - at > RECENTLY);
        return primaries;
    }

    private Primaries ask(Function<Connection, Primaries> question, long now) {
        Map<Node, Long> failed = Map.copyOf(failures);
        Iterator<Node> candidates = informants.stream()
                .sorted(Comparator.comparingLong(
                        node -> Math.max(failed.getOrDefault(node, now - RECENTLY) - now, -RECENTLY)))
                .iterator();
        while (true) {
            try {
                Primaries primaries = question.apply(connections.apply(candidates.next()));
                learn(primaries.members());
                return primaries;
            } catch (RedisFailure failure) {
                if (!candidates.hasNext() || clock.monotonicTime() - now > Connector.TIMEOUT.toNanos()) {
                    throw failed(failure);
                }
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
        failedAt = clock.monotonicTime();
        return failure;
    }

    private record Known(Primaries primaries, long askedAt) {}
}
