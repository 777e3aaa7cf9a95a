package io.github.reliablestreams.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.StreamListener;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.springframework.beans.factory.BeanRegistrar;
import org.springframework.beans.factory.BeanRegistry;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.util.Assert;

/** What listeners cost while nothing is sent. They run in a JVM of their own, so that all it uses is theirs. */
final class Idle {

    static final String CHILD = "--idle-child";

    private static final int LISTENERS = 200;
    private static final int SETTLING_SECONDS = 10;
    private static final int MEASURED_SECONDS = 15;
    private static final int SENDS = 10;

    private final Server server;
    private final Process child;

    private Idle(Server server, Process child) {
        this.server = server;
        this.child = child;
    }

    static void measure(Server server, Report report) {
        System.err.println("idle");
        server.clear();
        try {
            Process child = Benchmark.startChild(CHILD, server);
            try {
                new Idle(server, child).run(report);
            } finally {
                Waiting.on(child.destroyForcibly().onExit());
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Answers each line of input with the most threads that it has had since the line before. */
    static void runAsChild(String host, int port) throws IOException {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (Starter unused =
                new Starter(host, port, Application.class, "reliable-streams.defaults.listener.auto-startup=true")) {
            while (input.readLine() != null) {
                System.out.println(threads.getPeakThreadCount());
                threads.resetPeakThreadCount();
            }
        }
    }

    private void run(Report report) {
        // The first answer comes when the application has started.
        peakThreads();
        Waiting.until(() -> streams().size() == LISTENERS);
        Waiting.sleepUntil(System.nanoTime() + SECONDS.toNanos(SETTLING_SECONDS));

        peakThreads();
        long start = System.nanoTime();
        Duration processorBefore = processorTime();
        long commandsBefore = server.commands();
        Waiting.sleepUntil(start + SECONDS.toNanos(MEASURED_SECONDS));
        long commands = server.commands() - commandsBefore - 1;
        Duration processor = processorTime().minus(processorBefore);
        double nanos = (double) (System.nanoTime() - start);

        String name = LISTENERS + " idle listeners: ";
        report.atMost(name + "threads", "%,.0f", peakThreads(), 80);
        report.atMost(name + "share of a core", "%.1f%%", 100 * processor.toNanos() / nanos, 5);
        report.atMost(name + "commands a second for each", "%.2f", commands * 1e9 / nanos / LISTENERS, 2);
        report.within(
                name + "from a send to its handler", Series.of(streams().subList(0, SENDS), this::millisToHandler), 1);
    }

    private List<String> streams() {
        return server.keys("idle-*");
    }

    private double millisToHandler(String stream) {
        long start = System.nanoTime();
        server.append(stream, Order.numbered(0));
        Assert.state(nextLine().equals("handled"), "The idle listeners' JVM printed something else");
        return (System.nanoTime() - start) / 1e6;
    }

    private int peakThreads() {
        new PrintStream(child.getOutputStream(), true, UTF_8).println();
        return Integer.parseInt(nextLine());
    }

    private Duration processorTime() {
        return child.info().totalCpuDuration().orElseThrow();
    }

    private String nextLine() {
        return Waiting.on(CompletableFuture.supplyAsync(() -> child.inputReader(UTF_8)
                .lines()
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The idle listeners' JVM has ended"))));
    }

    @Import(Listeners.class)
    static class Application extends Starter.Application {}

    static class Listeners implements BeanRegistrar {
        @Override
        public void register(BeanRegistry registry, Environment environment) {
            IntStream.range(0, LISTENERS).forEach(number -> registry.registerBean("idle" + number, Listener.class));
        }
    }

    /** Each bean of this class listens to a stream of its own. */
    static class Listener {
        @StreamListener(stream = "idle-${random.uuid}", group = Order.GROUP)
        void on(Order order) {
            System.out.println("handled");
        }
    }
}
