package io.github.reliablestreams.chaos;

import static java.util.concurrent.TimeUnit.SECONDS;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;

/** The program behind {@code scripts/chaos}. It exits with 0 if the promise held, 1 if not, and 2 if it can't tell. */
public final class FaultRun {

    /** The time allowed beyond the faults, to start, to finish the first round and to drain. */
    static final Duration OVERTIME = Duration.ofMinutes(8);

    private static final int PROGRESS_SECONDS = 60;

    private final long seed;
    private final Report report = new Report();
    private final List<Site> sites;
    private final PaymentsSite payments;
    private final List<String> conclusions = new ArrayList<>();
    private long faults;
    private long confirmed;
    private long failed;
    private long lost;

    private FaultRun(long seed, Path journals) {
        this.seed = seed;
        this.sites = List.of(
                new Site("standalone", Servers::standalone, journals, report),
                new Site("Sentinel", Servers::sentinel, journals, report),
                new Site("Cluster", Servers::cluster, journals, report));
        this.payments = new PaymentsSite(journals, report);
    }

    /**
     * Takes the seed, the minutes of faults, the file for the instances' output, and the part to run: {@code redis},
     * {@code postgresql} or {@code both}. A fifth argument gives the PostgreSQL part minutes of its own.
     */
    public static void main(String[] args) {
        // Servers are killed on purpose, and this JVM's own client needn't remark on each.
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.ERROR);
        int status = 2;
        try {
            Path journals = Files.createTempDirectory("fault-run-");
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(() -> FileSystemUtils.deleteRecursively(journals.toFile())));
            FaultRun run = new FaultRun(Long.parseLong(args[0]), journals);
            Duration onRedis = Duration.ofMinutes(Long.parseLong(args[1]));
            Duration onPostgres = args.length > 4 ? Duration.ofMinutes(Long.parseLong(args[4])) : onRedis;
            try {
                status = run.passes(args[3], onRedis, onPostgres) ? 0 : 1;
            } finally {
                run.conclusions.forEach(System.out::println);
                Files.write(
                        Path.of(args[2]),
                        Stream.concat(run.sites.stream().flatMap(Site::output), run.payments.output())
                                .toList());
                System.out.println("The instances' logs are in " + args[2]);
            }
        } catch (Throwable failure) {
            System.out.println("ABORTED: the run did not reach a verdict.");
            failure.printStackTrace(System.out);
        }
        // The fixtures end every server and child JVM when this one ends, however it does.
        System.exit(status);
    }

    /** The parts take turns, since a starved consumer of the first would repeat messages with no fault to explain it. */
    private boolean passes(String part, Duration onRedis, Duration onPostgres)
            throws InterruptedException, ExecutionException, TimeoutException {
        long began = System.nanoTime();
        boolean passes = part.equals("postgresql") || passesOnRedis(onRedis);
        passes &= part.equals("redis") || passesOnPostgres(onPostgres);
        conclusions.add("In all: %d min, %s faults, %s confirmed sends and committed orders, %s failed sends, %s lost."
                .formatted(
                        Duration.ofNanos(System.nanoTime() - began).toMinutes(),
                        Report.number(faults),
                        Report.number(confirmed),
                        Report.number(failed),
                        Report.number(lost)));
        return passes;
    }

    private boolean passesOnRedis(Duration length) throws InterruptedException, ExecutionException, TimeoutException {
        SplittableRandom random = new SplittableRandom(seed);
        Map<String, Verdict> verdicts = new LinkedHashMap<>();
        // At the rate of a longer run, three deployments at once would starve each other on two cores.
        List<List<Site>> turns =
                length.isZero() ? List.of(sites) : sites.stream().map(List::of).toList();
        for (List<Site> turn : turns) {
            runSideBySide(turn, random, length.dividedBy(turns.size()));
            turn.forEach(site -> verdicts.put(site.name(), judge(site)));
        }
        report.ledger(verdicts);
        boolean passes = verdicts.values().stream().allMatch(Verdict::passes);
        faults += total(verdicts, Verdict::faults);
        confirmed += verdicts.values().stream().mapToInt(Verdict::confirmed).sum();
        failed += total(verdicts, Verdict::failed);
        int lostHere = total(verdicts, Verdict::lost)
                + total(verdicts, verdict -> verdict.reminders().lost());
        lost += lostHere;
        conclusions.add(
                ("%s with seed %d: %d lost, %d unexplained repeats, %d unexplained failed sends, %d out of order,"
                                + " %d early, %d appended twice, %d delivered though withdrawn or refused.")
                        .formatted(
                                passes ? "PASSED" : "FAILED",
                                seed,
                                lostHere,
                                total(verdicts, Verdict::unexplained),
                                total(verdicts, verdict -> FailedSend.unexplained(verdict.failed())),
                                total(verdicts, verdict -> verdict.order().overtakings()),
                                total(verdicts, verdict -> verdict.dueTimes().early()),
                                total(verdicts, Verdict::storedTwice)
                                        + total(
                                                verdicts,
                                                verdict -> verdict.reminders().storedTwice()),
                                total(verdicts, Verdict::storedThoughRefused)
                                        + total(
                                                verdicts,
                                                verdict -> verdict.reminders().unwanted())));
        return passes;
    }

    private Verdict judge(Site site) {
        report.progress(site.name() + ": reading the journals");
        Verdict verdict = site.judge();
        report.progress(site.name() + (verdict.passes() ? ": passed" : ": FAILED"));
        report.details(site.name(), verdict);
        // This JVM runs the proxies. Collecting a long run's ledger during the next turn would stall them for seconds.
        System.gc();
        return verdict;
    }

    private void runSideBySide(List<Site> chosen, SplittableRandom random, Duration length)
            throws InterruptedException, ExecutionException, TimeoutException {
        List<Callable<Void>> runs = new ArrayList<>();
        for (Site site : chosen) {
            SplittableRandom own = random.split();
            runs.add(() -> {
                site.run(own, length);
                return null;
            });
        }
        watch(runs, length, () -> chosen.forEach(Site::showProgress));
    }

    private boolean passesOnPostgres(Duration length)
            throws InterruptedException, ExecutionException, TimeoutException {
        PaymentsSchedule schedule = new PaymentsSchedule(new SplittableRandom(seed));
        Callable<PaymentsVerdict> run = () -> payments.run(schedule::nextRound, length);
        PaymentsVerdict verdict =
                watch(List.of(run), length, payments::showProgress).get(0);
        PaymentsReport.print(verdict, report);
        faults += verdict.faults().size();
        confirmed += verdict.committed().size();
        failed += verdict.failed().size();
        lost += PaymentsReport.orders(verdict, Tally::missing);
        conclusions.add(PaymentsReport.conclusion(verdict, seed));
        return verdict.passes();
    }

    /** Runs deployments side by side, and gives up as soon as one of them fails or is over its time. */
    private <T> List<T> watch(List<Callable<T>> runs, Duration length, Runnable showProgress)
            throws InterruptedException, ExecutionException, TimeoutException {
        report.progress("Seed " + seed + ", faults for " + length.toSeconds() + " s and one round at least");
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<T>> running = runs.stream().map(threads::submit).toList();
        threads.shutdown();
        long deadline = System.nanoTime() + length.plus(OVERTIME).toNanos();
        while (!threads.awaitTermination(PROGRESS_SECONDS, SECONDS)) {
            showProgress.run();
            for (Future<T> run : running) {
                if (run.isDone()) {
                    run.get();
                }
            }
            if (System.nanoTime() - deadline > 0) {
                throw new TimeoutException("The run is " + OVERTIME.toMinutes() + " minutes over its time");
            }
        }
        List<T> verdicts = new ArrayList<>();
        for (Future<T> run : running) {
            verdicts.add(run.get());
        }
        return verdicts;
    }

    private static int total(Map<String, Verdict> verdicts, Function<Verdict, List<?>> findings) {
        return verdicts.values().stream().map(findings).mapToInt(List::size).sum();
    }
}
