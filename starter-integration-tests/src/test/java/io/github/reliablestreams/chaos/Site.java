package io.github.reliablestreams.chaos;

import static io.github.reliablestreams.fixture.Conditions.await;

import io.github.reliablestreams.chaos.Schedule.Step;
import io.github.reliablestreams.fixture.RedisNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;

/** The run on one deployment: its servers, a sender, three consumers, and the faults that hit them. */
final class Site {

    static final String SENDER = "sender";

    static final Duration DRAIN_TIMEOUT = Duration.ofMinutes(2);

    private static final String ARCHIVE = "archive.journal";

    private final String name;
    private final Supplier<Servers> deployment;
    private final Path directory;
    private final Report report;
    private final List<Instance> everStarted = new CopyOnWriteArrayList<>();
    private final List<Instance> consumers = new ArrayList<>();
    private final Queue<Instance> spares = new ArrayDeque<>();
    private Ledger ledger = new Ledger();
    private Servers servers;
    private Books books;
    private Archive archive;
    private volatile Instance sender;

    Site(String name, Supplier<Servers> deployment, Path parent, Report report) {
        this.name = name;
        this.deployment = deployment;
        this.directory = parent.resolve(name);
        this.report = report;
    }

    String name() {
        return name;
    }

    /** Strikes for the given time, and for one whole round at least. */
    void run(SplittableRandom random, Duration length) throws IOException, InterruptedException {
        Files.createDirectories(directory);
        servers = deployment.get();
        books = new Books(servers.topology());
        try (Journal copies = new Journal(directory.resolve(ARCHIVE))) {
            while (consumers.size() < Schedule.CONSUMERS) {
                consumers.add(startConsumer());
            }
            sender = start(SENDER, "--rate=" + Workload.messagesPerSecond(length));
            // Sending starts once the groups exist, since only then is each message promised to all of its stream's.
            everStarted.forEach(Instance::awaitRunning);
            archive = books.archiveTo(copies);
            sender.go();
            long earliestEnd = System.currentTimeMillis() + Workload.leastMillis(length);
            everStarted.forEach(Instance::awaitAtWork);
            follow(new Schedule(random, servers.fault()), length);
            sleepUntil(earliestEnd);
            drain();
        } finally {
            everStarted.forEach(Instance::close);
            servers.topology().close();
        }
    }

    /** Reads the journals, and forgets them again. Call it while no site runs, since it pauses this JVM and its proxies. */
    Verdict judge() {
        Ledger whole = ledger;
        ledger = new Ledger();
        everStarted.forEach(instance -> instance.journal().finishInto(whole));
        new Journal.Reader(name, directory.resolve(ARCHIVE)).finishInto(whole);
        return whole.close();
    }

    /** Goes by the journals' sizes. A run takes two records. */
    void showProgress() {
        long sends = sender == null ? 0 : sender.journal().records();
        long all = everStarted.stream()
                .mapToLong(instance -> instance.journal().records())
                .sum();
        report.progress("So far on %s: about %s sends and %s handler runs, %d faults"
                .formatted(name, Report.number(sends), Report.number((all - sends) / 2), ledger.faults()));
    }

    Stream<String> output() {
        return everStarted.stream()
                .flatMap(instance -> instance.output().stream().map(line -> name + " " + instance.name() + " " + line));
    }

    private void follow(Schedule schedule, Duration length) throws IOException, InterruptedException {
        long end = System.nanoTime() + length.toNanos();
        for (boolean first = true; ; first = false) {
            for (Step step : schedule.nextRound()) {
                if (!first && System.nanoTime() - end > 0) {
                    return;
                }
                // Ahead of the rolling restart, to keep that short, and one at a time, to spread the load.
                if (spares.size() < Schedule.CONSUMERS) {
                    spares.add(startSpare());
                }
                strike(step);
                long next = System.currentTimeMillis() + step.pause();
                archive.copySettled();
                sleepUntil(next);
            }
        }
    }

    private static void sleepUntil(long time) throws InterruptedException {
        Thread.sleep(Math.max(0, time - System.currentTimeMillis()));
    }

    private void strike(Step step) throws IOException, InterruptedException {
        switch (step.kind()) {
            case KILL -> kill(step);
            case SHORT_FREEZE, LONG_FREEZE -> {
                // Waiting for a frozen target to thaw would hold up the faults.
                Instance target = atWork(step)
                        .filter(consumer -> !consumer.isFrozen())
                        .findFirst()
                        .orElseGet(() -> target(step));
                target.awaitRunning();
                target.freeze(step.millis(), begin(step, target.name()));
            }
            case CUT -> breakConnections(step, Instance::cutConnections);
            case BLACKHOLE -> breakConnections(step, Instance::blackholeConnections);
            case ROLLING_RESTART -> restartInTurn(step);
            case RESTART, FAILOVER -> breakServer(step);
            case FULL_SERVER -> fillServer(step);
            case DATABASE_CUT, DATABASE_RESTART -> throw new IllegalArgumentException(name + " has no database");
        }
    }

    private void breakServer(Step step) throws InterruptedException {
        long start = announce(step, null);
        AtomicLong serving = new AtomicLong();
        servers.breaker().strike(step, () -> serving.set(System.currentTimeMillis()));
        ledger.add(new Fault(step.kind(), null, start, serving.get(), System.currentTimeMillis()));
    }

    private void fillServer(Step step) throws InterruptedException {
        archive.copyAll();
        RedisNode primary = servers.primary().apply(step.target());
        Runnable end = begin(step, null);
        Servers.fill(primary, step.millis());
        end.run();
    }

    private void breakConnections(Step step, Consumer<Instance> how) {
        Instance target = target(step);
        Runnable end = begin(step, target.name());
        how.accept(target);
        end.run();
    }

    private void kill(Step step) throws IOException, InterruptedException {
        consumers.forEach(Instance::awaitAtWork);
        Instance victim = consumers.get(step.target());
        long start = System.currentTimeMillis();
        victim.close();
        report.progress(name + ": kill of " + victim.name());
        // Redis goes on serving a blocked read until it sees that the connection has closed.
        Thread.sleep(500);
        ledger.addKill(new Fault(step.kind(), victim.name(), start, start), books.heldBy(victim.pid()));
        consumers.set(step.target(), startConsumer());
    }

    /** Each replacement is at work before the next consumer stops. */
    private void restartInTurn(Step step) throws IOException {
        while (spares.size() < Schedule.CONSUMERS) {
            spares.add(startSpare());
        }
        spares.forEach(Instance::awaitStandingBy);
        Runnable end = begin(step, null);
        for (Instance old : consumersFrom(step.target())) {
            old.terminate();
            Instance replacement = spares.remove();
            consumers.set(consumers.indexOf(old), replacement);
            replacement.go();
            replacement.awaitAtWork();
        }
        end.run();
    }

    /** Notes a fault's start, and returns what notes its end. */
    private Runnable begin(Step step, String instance) {
        long start = announce(step, instance);
        return () -> ledger.add(new Fault(step.kind(), instance, start, System.currentTimeMillis()));
    }

    /** Returns the fault's start. */
    private long announce(Step step, String instance) {
        report.progress(name + ": " + Fault.describe(step.kind(), instance));
        return System.currentTimeMillis();
    }

    private void drain() throws IOException {
        consumers.forEach(Instance::awaitRunning);
        sender.stop();
        report.progress(name + ": sending has ended");
        try {
            await("the groups finish")
                    .atMost(DRAIN_TIMEOUT)
                    .pollInterval(Duration.ofMillis(250))
                    .until(books::isDrained);
        } catch (ConditionTimeoutException stuck) {
            report.progress(name + ": the groups did not finish within " + DRAIN_TIMEOUT.toMinutes()
                    + " minutes. What is not handled counts as lost");
        }
        for (Instance consumer : consumers) {
            consumer.stop();
        }
        archive.copyAll();
        books.readInto(ledger);
    }

    private Instance target(Step step) {
        return step.target() == Schedule.SENDER
                ? sender
                : atWork(step).findFirst().orElseThrow();
    }

    /** The next consumer stands in for one that is still starting, which takes long on a busy machine. */
    private Stream<Instance> atWork(Step step) {
        return consumersFrom(step.target()).stream().filter(Instance::isAtWork);
    }

    private List<Instance> consumersFrom(int first) {
        List<Instance> inTurn = new ArrayList<>(consumers);
        Collections.rotate(inTurn, -first);
        return inTurn;
    }

    private Instance startConsumer() throws IOException {
        Instance consumer = startSpare();
        consumer.go();
        return consumer;
    }

    private Instance startSpare() {
        return start("consumer-" + (everStarted.size() + (sender == null ? 1 : 0)));
    }

    private Instance start(String instanceName, String... options) {
        Instance instance = new Instance(instanceName, Application.class, servers, directory, options);
        everStarted.add(instance);
        return instance;
    }
}
