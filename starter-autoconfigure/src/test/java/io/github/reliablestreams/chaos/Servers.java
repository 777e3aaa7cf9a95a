package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Schedule.Step;
import io.github.reliablestreams.fixture.ClusterRedis;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.SentinelRedis;
import io.github.reliablestreams.fixture.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One deployment's Redis, and the way to break it.
 *
 * @param nodes every server that a client may connect to
 */
record Servers(Topology topology, List<RedisNode> nodes, Fault.Kind fault, Breaker breaker) {

    interface Breaker {
        /** Kills a primary, tells when a primary serves again, and returns once every server is back. */
        void strike(Step step, Runnable serving) throws InterruptedException;
    }

    /**
     * How long a primary may be silent between failovers. A busy machine can starve one for seconds, and a failover
     * that the run didn't cause is in no ledger. Two in a row promote a stale server, and then Redis itself forgets.
     */
    private static final String CALM_TIMEOUT = "60000";

    static Servers standalone() {
        // Frequent rewrites keep the file quick to load, so that a restart lasts about as long as the schedule says.
        RedisNode node = RedisNode.start(
                "--appendonly", "yes",
                "--appendfsync", "always",
                "--auto-aof-rewrite-min-size", "8mb",
                "--auto-aof-rewrite-percentage", "50");
        return new Servers(node, List.of(node), Fault.Kind.RESTART, (step, serving) -> {
            node.kill();
            Thread.sleep(step.millis());
            node.restart();
            serving.run();
        });
    }

    static Servers sentinel() {
        SentinelRedis redis = SentinelRedis.start();
        List<RedisNode> nodes = new ArrayList<>(List.of(redis.primary(), redis.replica()));
        nodes.addAll(redis.sentinels());
        Consumer<String> failOverAfter = millis -> redis.sentinels()
                .forEach(sentinel ->
                        sentinel.command("SENTINEL SET " + redis.properties().get("spring.data.redis.sentinel.master")
                                + " down-after-milliseconds " + millis));
        failOverAfter.accept(CALM_TIMEOUT);
        return new Servers(redis, nodes, Fault.Kind.FAILOVER, (step, serving) -> {
            RedisNode killed = redis.killPrimary();
            failOverAfter.accept("1000");
            redis.awaitFailover();
            serving.run();
            Thread.sleep(step.millis());
            redis.rejoin(killed);
            failOverAfter.accept(CALM_TIMEOUT);
        });
    }

    static Servers cluster() {
        ClusterRedis redis = ClusterRedis.startWithReplicas();
        // Every primary has partitions of the events. The slot of their stream's name has who reads which.
        List<String> keys = List.of(Workload.ORDERS, Books.deadLettersOf(Workload.ORDERS), Workload.EVENTS);
        Consumer<String> failOverAfter = millis -> redis.nodes().stream()
                .filter(RedisNode::isRunning)
                .forEach(node -> node.redis().configSet("cluster-node-timeout", millis));
        failOverAfter.accept(CALM_TIMEOUT);
        return new Servers(redis, redis.nodes(), Fault.Kind.FAILOVER, (step, serving) -> {
            RedisNode killed = redis.killPrimaryOf(keys.get(step.target()));
            failOverAfter.accept("1500");
            redis.awaitFailover();
            serving.run();
            Thread.sleep(step.millis());
            redis.rejoin(killed);
            failOverAfter.accept(CALM_TIMEOUT);
        });
    }
}
