package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Schedule.Step;
import io.github.reliablestreams.fixture.ClusterRedis;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.SentinelRedis;
import io.github.reliablestreams.fixture.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * One deployment's Redis, and the way to break it.
 *
 * @param nodes every server that a client may connect to
 * @param primary finds the primary that a step's target stands for
 */
record Servers(
        Topology topology, List<RedisNode> nodes, IntFunction<RedisNode> primary, Fault.Kind fault, Breaker breaker) {

    /** Less than an empty server uses, so that trimming can't end the fault. */
    private static final String TOO_LITTLE_MEMORY = "512kb";

    interface Breaker {
        /** Kills a primary, tells when a primary serves again, and returns once every server is back. */
        void strike(Step step, Runnable serving) throws InterruptedException;
    }

    /** Keeps a server over its {@code maxmemory} for that long. */
    static void fill(RedisNode server, long millis) throws InterruptedException {
        server.redis().configSet("maxmemory-policy", "noeviction");
        server.redis().configSet("maxmemory", TOO_LITTLE_MEMORY);
        Thread.sleep(millis);
        if (server.statistic("used_memory") <= server.statistic("maxmemory")) {
            throw new IllegalStateException(server + " is not over its maxmemory");
        }
        server.redis().configSet("maxmemory", "0");
    }

    static Servers standalone() {
        // Frequent rewrites keep the file quick to load, so that a restart lasts about as long as the schedule says.
        RedisNode node = RedisNode.start(
                "--appendonly", "yes",
                "--appendfsync", "always",
                "--auto-aof-rewrite-min-size", "8mb",
                "--auto-aof-rewrite-percentage", "50");
        return new Servers(node, List.of(node), target -> node, Fault.Kind.RESTART, (step, serving) -> {
            node.kill();
            Thread.sleep(step.millis());
            node.restart();
            serving.run();
        });
    }

    static Servers sentinel() {
        return sentinel(SentinelRedis.start());
    }

    static Servers sentinel(SentinelRedis redis) {
        List<RedisNode> nodes = new ArrayList<>(List.of(redis.primary(), redis.replica()));
        nodes.addAll(redis.sentinels());
        return new Servers(
                redis,
                nodes,
                target -> redis.primary(),
                Fault.Kind.FAILOVER,
                (step, serving) -> failOver(redis, step.millis(), serving));
    }

    /** Kills the primary, tells when its successor serves, and brings it back as the replica that much later. */
    static void failOver(SentinelRedis redis, long millis, Runnable serving) throws InterruptedException {
        RedisNode killed = redis.killPrimary();
        redis.awaitFailover();
        serving.run();
        Thread.sleep(millis);
        redis.rejoin(killed);
    }

    static Servers cluster() {
        ClusterRedis redis = ClusterRedis.startWithReplicas();
        // Every primary has partitions of the events. The slot of their stream's name has who reads which.
        List<String> keys = List.of(Workload.ORDERS, Books.deadLettersOf(Workload.ORDERS), Workload.EVENTS);
        return new Servers(
                redis,
                redis.nodes(),
                target -> redis.primaryOf(keys.get(target)),
                Fault.Kind.FAILOVER,
                (step, serving) -> {
                    RedisNode killed = redis.killPrimaryOf(keys.get(step.target()));
                    redis.awaitFailover();
                    serving.run();
                    Thread.sleep(step.millis());
                    redis.rejoin(killed);
                });
    }
}
