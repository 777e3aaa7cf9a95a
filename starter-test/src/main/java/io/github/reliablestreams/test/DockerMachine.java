package io.github.reliablestreams.test;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.DockerImageName;

/**
 * Runs servers as processes in one idle container, which Testcontainers removes when the JVM ends.
 *
 * <p>Each port is published under its own number, so a loopback address means the same inside and outside. Sentinel
 * and Cluster rely on that, since they tell clients the addresses at which the servers see each other.
 */
final class DockerMachine extends Machine {

    private static final String IMAGE = "redis:8.2-alpine";

    // Docker publishes ports only when it creates a container.
    private static final int PORTS = 32;

    private final Deque<Integer> freePorts = new ArrayDeque<>();
    private final GenericContainer<?> container = new GenericContainer<>(DockerImageName.parse(IMAGE));

    DockerMachine() {
        // Published ports arrive on the container's own interface, not on its loopback.
        super("redis-server", List.of("--bind", "0.0.0.0", "--protected-mode", "no"), "/data");
        while (freePorts.size() < PORTS) {
            freePorts.add(Ports.reserve());
        }
        container.setPortBindings(freePorts.stream()
                .map(port -> Ports.LOOPBACK + ":" + port + ":" + port)
                .toList());
        container.withCreateContainerCmdModifier(create -> create.withEntrypoint("tail"));
        container.setCommand("-f", "/dev/null");
        container.setWaitStrategy(Wait.forSuccessfulCommand("redis-server --version"));
        container.start();
    }

    /** Whether an engine answers, and publishes its ports on this computer. */
    static boolean isAvailable() {
        DockerClientFactory docker = DockerClientFactory.instance();
        return docker.isDockerAvailable()
                && List.of("localhost", Ports.LOOPBACK).contains(docker.dockerHostIpAddress());
    }

    @Override
    synchronized int reservePort() {
        if (freePorts.isEmpty()) {
            throw new IllegalStateException(
                    "In Docker, " + PORTS + " Redis servers can be open at once; close those that are done with.");
        }
        return freePorts.removeFirst();
    }

    @Override
    synchronized void releasePort(int port) {
        freePorts.addLast(port);
    }

    @Override
    String run(List<String> command) {
        try {
            ExecResult result = container.execInContainer(command.toArray(String[]::new));
            String output = result.getStdout() + result.getStderr();
            if (result.getExitCode() != 0) {
                throw new IllegalStateException("Could not control the Redis server in Docker: " + output.strip());
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while controlling the Redis server in Docker.", e);
        }
    }
}
