package io.github.reliablestreams.benchmark;

import static java.util.stream.Collectors.joining;

import io.github.reliablestreams.test.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.cluster.SlotHash;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** How evenly a partitioned drain with idempotency keys loads the primaries of a Cluster. */
final class Cluster implements AutoCloseable {

    private static final int PRIMARIES = 3;
    private static final int PARTITIONS = 12;
    private static final int MESSAGES = 120_000;

    private final RedisClient client = RedisClient.create();
    private final List<RedisServer> servers = new ArrayList<>();
    private final List<RedisCommands<String, String>> nodes = new ArrayList<>();

    private int sent;

    static void measure(Report report) {
        try (Cluster cluster = new Cluster()) {
            cluster.form();
            cluster.drain(report);
        }
    }

    @Override
    public void close() {
        client.shutdown();
        servers.forEach(RedisServer::close);
    }

    private void form() {
        for (int i = 0; i < PRIMARIES; i++) {
            RedisServer server = RedisServer.start("--cluster-enabled", "yes", "--cluster-announce-ip", "127.0.0.1");
            RedisCommands<String, String> node = client.connect(RedisURI.create(server.host(), server.port()))
                    .sync();
            node.clusterAddSlots(
                    IntStream.range(SlotHash.SLOT_COUNT * i / PRIMARIES, SlotHash.SLOT_COUNT * (i + 1) / PRIMARIES)
                            .toArray());
            node.clusterSetConfigEpoch(i + 1);
            servers.forEach(earlier -> node.clusterMeet(earlier.host(), earlier.port()));
            servers.add(server);
            nodes.add(node);
        }
        Waiting.patientlyUntil(
                () -> nodes.stream().allMatch(node -> node.clusterInfo().contains("cluster_state:ok")));
    }

    private void drain(Report report) {
        RedisServer first = servers.get(0);
        try (Starter starter = new Starter(
                first.host(),
                first.port(),
                Starter.Idempotent.class,
                "spring.data.redis.cluster.nodes=" + first,
                "reliable-streams.streams." + Order.STREAM + ".partitions=" + PARTITIONS)) {
            Rounds<Turn> rounds = new Rounds<>("cluster", Turn::toString);
            List<Turn> turns = rounds.add("ours", () -> turn(starter));
            rounds.run(2, 5);
            String work = PARTITIONS + " partitions with idempotency keys on three primaries";
            report.atMost(
                    work + ": the busiest node's share of Redis's CPU time",
                    "%.1f%%",
                    Series.of(turns, Turn::largestShare).median(),
                    40);
            report.figure("Partitions on each of those nodes", partitionsOnEachNode());
            report.figure(
                    "The last of those drains", turns.get(turns.size() - 1).toString());
        }
    }

    /** Only the drain counts, and not the sends that come before it. */
    private Turn turn(Starter starter) {
        starter.streams()
                .sendAll(
                        Order.STREAM,
                        IntStream.range(sent, sent + MESSAGES)
                                .mapToObj(Order::numbered)
                                .toList());
        sent += MESSAGES;
        double[] before = cpuSeconds();
        Sample sample = Sample.of(MESSAGES, () -> {
            AtomicInteger handled = new AtomicInteger();
            Runnable stop = starter.start(order -> handled.incrementAndGet());
            Waiting.patientlyUntil(() -> handled.get() >= MESSAGES);
            stop.run();
        });
        double[] used = cpuSeconds();
        Arrays.setAll(used, node -> used[node] - before[node]);
        double total = Arrays.stream(used).sum();
        return new Turn(
                sample, Arrays.stream(used).mapToObj(own -> 100 * own / total).toList());
    }

    private double[] cpuSeconds() {
        return nodes.stream()
                .mapToDouble(node -> Server.cpuSeconds(node.info()))
                .toArray();
    }

    private String partitionsOnEachNode() {
        return nodes.stream()
                .map(node -> String.valueOf(node.keys(Order.STREAM + ":[0-9]*").size()))
                .collect(joining(", "));
    }

    private record Turn(Sample sample, List<Double> percentages) {

        double largestShare() {
            return new Series(percentages).max();
        }

        @Override
        public String toString() {
            return percentages.stream()
                    .map(share -> String.format(Locale.ROOT, "%.1f%%", share))
                    .collect(joining(", ", Report.rate(sample.perSecond()) + ", with shares of ", ""));
        }
    }
}
