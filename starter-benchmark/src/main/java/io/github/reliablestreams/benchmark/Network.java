package io.github.reliablestreams.benchmark;

import io.github.reliablestreams.test.RedisServer;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Puts Redis a round trip of 1 ms from the contenders, and a replica, if any, as far from Redis. The referee stays near. */
final class Network implements AutoCloseable {

    private static final Duration ROUND_TRIP = Duration.ofMillis(1);

    private final Server server;
    private final boolean distant;
    private final Link link;
    private final @Nullable Replica replica;

    Network(Server server, boolean withReplica) {
        this(server, true, withReplica);
    }

    /** Unless it is distant, the contenders and the replica bypass the proxies. */
    Network(Server server, boolean distant, boolean withReplica) {
        this.server = server;
        this.distant = distant;
        this.link = new Link(server, ROUND_TRIP);
        this.replica = withReplica ? startReplica(server, distant) : null;
    }

    int port() {
        return distant ? link.port() : server.port();
    }

    boolean hasReplica() {
        return replica != null;
    }

    /** Returns a row's name for some work on this network. */
    String label(String work) {
        return work + (hasReplica() ? ", with a replica" : "");
    }

    Starter starter(Class<? extends Starter.Application> application, String... properties) {
        return new Starter(server.host(), port(), application, properties);
    }

    SpringDataPeer springData() {
        return new SpringDataPeer(server.host(), port());
    }

    /** Measures how many round trips fit in a second. */
    double roundTripsPerSecond() {
        return 1000 / link.ping(300).median();
    }

    /** Warms the contenders up without the delay, since with it the JIT compiler would see too few calls. */
    void rehearse(Runnable work) {
        link.withoutDelay(replica == null ? work : () -> replica.link().withoutDelay(work));
    }

    void reportRoundTrips(Report report, String scenario) {
        String ofReplica = replica == null ? "" : "; from the replica " + describe(replica.link());
        report.figure(label("Round trip in `" + scenario + "`"), describe(link) + ofReplica);
    }

    @Override
    public void close() {
        link.close();
        if (replica != null) {
            replica.redis().close();
            replica.link().close();
            server.awaitReplicas(0);
        }
    }

    private static String describe(Link link) {
        Series millis = link.ping(500);
        return String.format(Locale.ROOT, "%.3f ms (%.2f to %.2f)", millis.median(), millis.min(), millis.max());
    }

    private static Replica startReplica(Server primary, boolean distant) {
        Link link = new Link(primary, ROUND_TRIP);
        primary.clear();
        primary.syncReplicasPromptly();
        RedisServer redis = RedisServer.start(
                "--replicaof", primary.host(), String.valueOf(distant ? link.port() : primary.port()));
        primary.awaitReplicas(1);
        return new Replica(redis, link);
    }

    private record Replica(RedisServer redis, Link link) {}
}
