package io.github.reliablestreams.chaos;

import static io.github.reliablestreams.chaos.PaymentsSchedule.CONSUMERS;
import static io.github.reliablestreams.chaos.PaymentsSchedule.PRODUCERS;
import static io.github.reliablestreams.fixture.Conditions.await;

import io.github.reliablestreams.chaos.Note.Event;
import io.github.reliablestreams.chaos.PaymentsSchedule.Kind;
import io.github.reliablestreams.chaos.PaymentsSchedule.Step;
import io.github.reliablestreams.fixture.Database;
import io.github.reliablestreams.fixture.DatabaseServer;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.SentinelRedis;
import io.github.reliablestreams.fixture.TcpProxy;
import io.github.reliablestreams.fixture.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/** The run on the PostgreSQL deployment: its servers, two producers, two consumers, and the faults that hit them. */
final class PaymentsSite {

    static final String NAME = "PostgreSQL";

    private static final int NUMBERS_PER_PRODUCER = 1_000_000;
    private static final int RECORDS_OF_WORK = 50;

    /** Long enough for an instance to send Redis an append or an acknowledgement, or for Redis to get those. */
    private static final long IN_FLIGHT_MILLIS = 250;

    private final Path directory;
    private final Report report;
    private final List<Instance> everStarted = new CopyOnWriteArrayList<>();
    private final List<Instance> instances = new ArrayList<>();
    private final Map<Instance, TcpProxy> databaseProxies = new HashMap<>();
    private final List<Kind> faults = new CopyOnWriteArrayList<>();
    private final List<Note> notes = new ArrayList<>();
    private final List<Fault> databaseFaults = new ArrayList<>();
    private final Map<String, List<Send>> failures = new HashMap<>();
    private PaymentsBooks books;
    private SentinelRedis redis;
    private Servers servers;
    private DatabaseServer postgres;
    private TestDatabase database;

    PaymentsSite(Path parent, Report report) {
        this.directory = parent.resolve(NAME);
        this.report = report;
    }

    /** Strikes for the given time, and for one whole round at least. */
    PaymentsVerdict run(Supplier<List<Step>> rounds, Duration length) throws IOException, InterruptedException {
        Files.createDirectories(directory);
        try (SentinelRedis ownRedis = SentinelRedis.start("--appendonly", "yes", "--appendfsync", "always");
                DatabaseServer ownPostgres = DatabaseServer.start(Database.POSTGRESQL)) {
            redis = ownRedis;
            servers = Servers.sentinel(redis);
            postgres = ownPostgres;
            database = postgres.create();
            database.jdbc().execute(PaymentsApplication.TABLES);
            while (instances.size() < PRODUCERS + CONSUMERS) {
                instances.add(start(instances.size()));
            }
            instances.forEach(Instance::awaitStarted);
            books = new PaymentsBooks(redis, database.jdbc());
            instances.forEach(instance -> instance.awaitWork(RECORDS_OF_WORK));
            follow(rounds, length);
            drain();
            return books.judge(List.copyOf(faults), catchUp(), failedSends());
        } finally {
            everStarted.forEach(Instance::close);
            databaseProxies.values().forEach(TcpProxy::close);
        }
    }

    void showProgress() {
        List<Note> soFar = catchUp();
        report.progress("So far on %s: %s committed orders, %s listener calls, %d faults"
                .formatted(
                        NAME,
                        Report.number(Note.count(soFar, Event.COMMITTED)),
                        Report.number(Note.count(soFar, Event.CALLED)),
                        faults.size()));
    }

    Stream<String> output() {
        return everStarted.stream()
                .flatMap(instance -> instance.output().stream().map(line -> NAME + " " + instance.name() + " " + line));
    }

    private synchronized List<Note> catchUp() {
        everStarted.forEach(instance -> instance.journal()
                .readInto(notes, failures.computeIfAbsent(instance.name(), name -> new ArrayList<>())));
        return List.copyOf(notes);
    }

    /** No fault of Redis explains a broken transaction, since the outbox is there to outlast those. */
    private synchronized List<FailedSend> failedSends() {
        return failures.entrySet().stream()
                .flatMap(own -> FailedSend.explain(own.getKey(), own.getValue(), databaseFaults).stream())
                .toList();
    }

    private void follow(Supplier<List<Step>> rounds, Duration length) throws IOException, InterruptedException {
        long end = System.nanoTime() + length.toNanos();
        for (boolean first = true; ; first = false) {
            for (Step step : rounds.get()) {
                if (!first && System.nanoTime() - end > 0) {
                    return;
                }
                strike(step);
                Thread.sleep(step.pause());
            }
        }
    }

    private void strike(Step step) throws IOException, InterruptedException {
        switch (step.kind()) {
            case KILL -> kill(target(step), step);
            case SHORT_FREEZE, LONG_FREEZE -> freeze(target(step), step);
            case REDIS_CUT -> target(step).cutConnections();
            case REDIS_BLACKHOLE -> target(step).blackholeConnections();
            case DATABASE_CUT -> cutDatabase(target(step));
            case REDIS_FAILOVER -> {
                begin(step, "");
                Servers.failOver(redis, step.millis(), () -> {});
            }
            case REDIS_OUTAGE -> takeRedisDown(step);
            case FULL_SERVER -> fillRedis(step);
            case DATABASE_RESTART -> restartDatabase(step);
        }
    }

    private void cutDatabase(Instance victim) {
        long start = System.currentTimeMillis();
        databaseProxies.get(victim).cutConnections();
        databaseFaults.add(new Fault(Fault.Kind.DATABASE_CUT, victim.name(), start, System.currentTimeMillis()));
    }

    private void restartDatabase(Step step) throws InterruptedException {
        // An application may refuse to start without its database.
        instances.forEach(Instance::awaitStarted);
        begin(step, "");
        long start = System.currentTimeMillis();
        postgres.kill();
        Thread.sleep(step.millis());
        postgres.restart();
        databaseFaults.add(new Fault(Fault.Kind.DATABASE_RESTART, null, start, System.currentTimeMillis()));
    }

    private void fillRedis(Step step) throws InterruptedException {
        books.archiveStreams();
        begin(step, "");
        Servers.fill(redis.primary(), step.millis());
    }

    private void kill(Instance victim, Step step) throws IOException, InterruptedException {
        catchInFlight(victim);
        if (step.requestsArrive()) {
            victim.halt();
            victim.releaseTraffic();
            Thread.sleep(IN_FLIGHT_MILLIS);
        }
        victim.close();
        instances.set(step.target(), start(step.target()));
    }

    private static void freeze(Instance victim, Step step) throws InterruptedException {
        catchInFlight(victim);
        victim.freeze(step.millis(), victim::releaseTraffic);
        if (step.requestsArrive()) {
            victim.releaseTraffic();
        }
    }

    /** A fault at a random moment would seldom fall between a commit in one server and its sequel in the other. */
    private static void catchInFlight(Instance victim) throws InterruptedException {
        victim.holdTraffic();
        Thread.sleep(IN_FLIGHT_MILLIS);
    }

    /** The Sentinel goes too, since it would otherwise begin a failover just as the servers return. */
    private void takeRedisDown(Step step) throws InterruptedException {
        RedisNode primary = redis.primary();
        RedisNode replica = redis.replica();
        begin(step, "");
        primary.kill();
        replica.kill();
        redis.sentinels().forEach(RedisNode::kill);
        Thread.sleep(step.millis());
        primary.restart();
        redis.sentinels().forEach(RedisNode::restart);
        redis.rejoin(replica);
    }

    /** Waits until the step's instance is at work, since a fault that hits it sooner catches nothing. */
    private Instance target(Step step) {
        Instance target = instances.get(step.target());
        target.awaitWork(RECORDS_OF_WORK);
        begin(step, " of " + target.name());
        return target;
    }

    private void begin(Step step, String whose) {
        report.progress(NAME + ": " + step.kind().label() + whose);
        faults.add(step.kind());
    }

    private void drain() throws IOException {
        instances.forEach(Instance::awaitRunning);
        for (Instance producer : instances.subList(0, PRODUCERS)) {
            producer.awaitWork(RECORDS_OF_WORK);
        }
        for (Instance producer : instances.subList(0, PRODUCERS)) {
            producer.stopProducing();
        }
        report.progress(NAME + ": ordering has ended");
        try {
            await("the outbox and the groups finish")
                    .atMost(Site.DRAIN_TIMEOUT)
                    .pollInterval(Duration.ofMillis(250))
                    .until(books::isDrained);
        } catch (ConditionTimeoutException stuck) {
            report.progress(NAME + ": the outbox and the groups did not finish within " + Site.DRAIN_TIMEOUT.toMinutes()
                    + " minutes. What is not in a ledger counts as missing");
        }
        for (Instance instance : instances) {
            instance.stop();
        }
    }

    private Instance start(int place) throws IOException {
        boolean producer = place < PRODUCERS;
        int serial = everStarted.size() + 1;
        TcpProxy proxy = TcpProxy.toDatabase(postgres.port());
        List<String> options = new ArrayList<>();
        database.propertiesThrough(proxy.port()).forEach((key, value) -> options.add("--" + key + "=" + value));
        if (producer) {
            options.add("--" + PaymentsApplication.FIRST_ORDER + "=" + serial * NUMBERS_PER_PRODUCER);
        }
        Instance instance = new Instance(
                (producer ? "producer-" : "consumer-") + serial,
                PaymentsApplication.class,
                servers,
                directory,
                options.toArray(String[]::new));
        everStarted.add(instance);
        databaseProxies.put(instance, proxy);
        instance.go();
        return instance;
    }
}
