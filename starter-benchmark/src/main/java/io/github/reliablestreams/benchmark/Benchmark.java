package io.github.reliablestreams.benchmark;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.test.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Runs scenarios on a Redis of its own. Progress goes to standard error, and the table to output. */
public final class Benchmark {

    /** These take about ten minutes together. The others run only when they are named. */
    private static final List<String> USUAL = List.of(
            "drain",
            "idempotent",
            "slow",
            "ordered",
            "ordered-slow",
            "send",
            "bulk",
            "latency",
            "footprint",
            "outbox",
            "outbox-latency",
            "inbox");

    private static final Map<String, BiConsumer<Server, Report>> SCENARIOS = new LinkedHashMap<>();

    static {
        SCENARIOS.put("drain", (server, report) -> new Drains(server, report).plain());
        SCENARIOS.put("idempotent", (server, report) -> new Drains(server, report).idempotent());
        SCENARIOS.put("slow", (server, report) -> new Drains(server, report).slowHandler());
        SCENARIOS.put("ordered", (server, report) -> new Drains(server, report).ordered());
        SCENARIOS.put("ordered-slow", (server, report) -> new Drains(server, report).orderedWithSlowHandler());
        SCENARIOS.put("rebalance", Rebalance::measure);
        SCENARIOS.put("delay", Lateness::measure);
        SCENARIOS.put("send", (server, report) -> new Sends(server, report).oneByOne());
        SCENARIOS.put("bulk", (server, report) -> new Sends(server, report).inBulk());
        SCENARIOS.put("latency", (server, report) -> new Latency(server, report).measure());
        SCENARIOS.put("footprint", (server, report) -> new Footprint(server, report).measure());
        SCENARIOS.put("idle", Idle::measure);
        SCENARIOS.put("backlog", Backlog::measure);
        SCENARIOS.put("admin", Admin::measure);
        SCENARIOS.put("cluster", (server, report) -> Cluster.measure(report));
        SCENARIOS.put("retries", WaitingRetries::measure);
        SCENARIOS.put("stalls", Stalls::measure);
        SCENARIOS.put("net-send", Distant.scenario("net-send", Distant::sends));
        SCENARIOS.put("net-handler", Distant.scenario("net-handler", Distant::handlers));
        SCENARIOS.put("net-ordered", Distant.scenario("net-ordered", Distant::busyKeys));
        SCENARIOS.put("outbox", Outboxes::rates);
        SCENARIOS.put("outbox-latency", Outboxes::latency);
        SCENARIOS.put("inbox", Inbox::measure);
        SCENARIOS.put("outbox-idle", OutboxIdle::measure);
        SCENARIOS.put("outbox-backlog", OutboxBacklog::measure);
        SCENARIOS.put("outbox-long-transaction", LongTransaction::measure);
    }

    private Benchmark() {}

    public static void main(String[] args) throws IOException {
        if (args.length == 3 && args[0].equals(Backlog.CHILD)) {
            Backlog.runAsChild(args[1], Integer.parseInt(args[2]));
            return;
        }
        if (args.length == 3 && args[0].equals(Idle.CHILD)) {
            Idle.runAsChild(args[1], Integer.parseInt(args[2]));
            return;
        }
        if (args.length == 3 && args[0].equals(OutboxBacklog.CHILD)) {
            OutboxBacklog.runAsChild(args[1], Integer.parseInt(args[2]));
            return;
        }
        List<String> chosen = args.length == 0 ? USUAL : List.of(args);
        if (!chosen.stream().allMatch(name -> SCENARIOS.containsKey(name) || Matrix.isNamedBy(name))) {
            System.err.println("Usage: scripts/bench [scenario...]. The scenarios are " + SCENARIOS.keySet()
                    + " and matrix[:part...], whose parts are " + Matrix.parts() + ".");
            System.exit(2);
        }
        Instant start = Instant.now();
        Report report = new Report();
        try (RedisServer redis = RedisServer.start();
                Server server = new Server(redis.host(), redis.port())) {
            for (String scenario : chosen) {
                if (Matrix.isNamedBy(scenario)) {
                    new Matrix(scenario, report).measure(server);
                } else {
                    requireNonNull(SCENARIOS.get(scenario)).accept(server, report);
                }
                server.clearTemplates();
            }
            System.out.printf("%n%s%n%s%n", report.markdown(), setting(server, start));
        }
        Path chart = Files.writeString(Path.of("performance.svg"), Chart.svg(report.rows()));
        System.err.println("The chart is in " + chart.toAbsolutePath());
    }

    /** Starts this program again in a JVM of its own with a 256 MB heap, to do one part of a scenario. */
    static Process startChild(String part, Server server) throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-jar",
                        System.getProperty("java.class.path"),
                        part,
                        server.host(),
                        String.valueOf(server.port()))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    private static String setting(Server server, Instant start) {
        String valkey = server.info("valkey_version");
        return "%s, %sJava %s, %d cores, %s %s; %d s in all."
                .formatted(
                        valkey.isEmpty() ? "Redis " + server.info("redis_version") : "Valkey " + valkey,
                        Database.version()
                                .map(version -> "PostgreSQL " + version + ", ")
                                .orElse(""),
                        System.getProperty("java.version"),
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("os.name"),
                        System.getProperty("os.arch"),
                        Duration.between(start, Instant.now()).toSeconds());
    }
}
