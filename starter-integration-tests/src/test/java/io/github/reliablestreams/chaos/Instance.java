package io.github.reliablestreams.chaos;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.Conditions;
import io.github.reliablestreams.fixture.RedisNode;
import io.github.reliablestreams.fixture.TcpProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One JVM that runs an application, with its journal and its own proxy to each Redis server. */
final class Instance implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofMinutes(3);

    /** A round starts two dozen JVMs, and each starts sooner for not verifying its classes. */
    private static final List<String> JVM_FLAGS = List.of(
            "-Xmx256m", "-XX:-UsePerfData", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote");

    private static final int RECORDS_OF_WORK = 400;
    private static final int EXIT_ON_SIGTERM = 143;

    private final String name;
    private final Path go;
    private final Path stop;
    private final Journal.Reader journal;
    private final List<TcpProxy> proxies = new ArrayList<>();
    private final ChildJvm jvm;
    private CompletableFuture<Void> thawed = CompletableFuture.completedFuture(null);

    Instance(String name, Class<?> program, Servers servers, Path directory, String... options) {
        Path journalFile = directory.resolve(name + ".journal");
        this.name = name;
        this.go = directory.resolve(name + ".go");
        this.stop = directory.resolve(name + ".stop");
        this.journal = new Journal.Reader(name, journalFile);
        List<String> args =
                new ArrayList<>(List.of("--name=" + name, "--journal=" + journalFile, "--go=" + go, "--stop=" + stop));
        args.addAll(List.of(options));
        servers.topology().properties().forEach((key, value) -> args.add("--" + key + "=" + value));
        for (RedisNode node : servers.nodes()) {
            // The run breaks only whole connections, so it spares the proxy the work of reading the protocol.
            TcpProxy proxy = TcpProxy.toDatabase(node.port());
            proxies.add(proxy);
            args.add("--proxy-" + node.port() + "=" + proxy.port());
        }
        this.jvm = ChildJvm.start(JVM_FLAGS, program, args);
    }

    String name() {
        return name;
    }

    long pid() {
        return jvm.pid();
    }

    Journal.Reader journal() {
        return journal;
    }

    List<String> output() {
        return jvm.lines();
    }

    void awaitStarted() {
        jvm.awaitLine(Application.READY, PATIENCE);
    }

    /** Waits until it has started and is not frozen. */
    void awaitRunning() {
        awaitStarted();
        thawed.join();
        if (!jvm.isAlive()) {
            throw new IllegalStateException(name + " ended by itself: " + jvm);
        }
    }

    void awaitStandingBy() {
        jvm.awaitLine(Application.STANDING_BY, PATIENCE);
    }

    /** Lets a consumer start its listeners, or the sender send. */
    void go() throws IOException {
        Files.createFile(go);
    }

    /** Has a producer place no more orders, and waits for its last. It goes on running. */
    void stopProducing() throws IOException {
        awaitRunning();
        Files.delete(go);
        jvm.awaitLine(PaymentsApplication.LAST_ORDER, PATIENCE);
    }

    /** Whether it is well into its work. A fault that hits it sooner catches nothing. */
    boolean isAtWork() {
        return journal.records() > RECORDS_OF_WORK;
    }

    boolean isFrozen() {
        return !thawed.isDone();
    }

    /** Waits for new work, since a consumer that has just thawed holds no message. */
    void awaitAtWork() {
        awaitWork(RECORDS_OF_WORK);
    }

    /** Waits until it has written that many more records to its journal. */
    void awaitWork(int records) {
        awaitRunning();
        long enough = journal.records() + records;
        Conditions.await(name + " gets to work").atMost(PATIENCE).until(() -> journal.records() > enough);
    }

    /** Returns at once, and tells when the freeze is over. */
    void freeze(long millis, Runnable over) {
        jvm.freeze();
        thawed = CompletableFuture.runAsync(
                () -> {
                    jvm.thaw();
                    over.run();
                },
                CompletableFuture.delayedExecutor(millis, MILLISECONDS));
    }

    void cutConnections() {
        proxies.forEach(TcpProxy::cutConnections);
    }

    void blackholeConnections() {
        proxies.forEach(TcpProxy::blackholeOpenConnections);
    }

    /** Holds back its traffic with Redis until {@link #releaseTraffic}. */
    void holdTraffic() {
        proxies.forEach(TcpProxy::stall);
    }

    void releaseTraffic() {
        proxies.forEach(TcpProxy::restore);
    }

    /** Sends SIGSTOP ahead of a kill. */
    void halt() {
        jvm.freeze();
    }

    /** Lets it finish what it has begun, and waits for its exit. */
    void stop() throws IOException {
        awaitRunning();
        Files.createFile(stop);
        awaitExit(0);
    }

    /** Sends SIGTERM as a deploy does, and waits for its exit. */
    void terminate() {
        awaitRunning();
        jvm.requestShutdown();
        awaitExit(EXIT_ON_SIGTERM);
        close();
    }

    /** Sends SIGKILL. */
    @Override
    public void close() {
        jvm.kill();
        proxies.forEach(TcpProxy::close);
    }

    private void awaitExit(int expected) {
        if (jvm.awaitExit(PATIENCE) != expected) {
            throw new IllegalStateException(name + " did not stop in good order: " + jvm);
        }
    }
}
