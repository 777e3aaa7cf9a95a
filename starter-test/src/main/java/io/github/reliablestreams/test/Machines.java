package io.github.reliablestreams.test;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses where this JVM's servers run. */
final class Machines {

    private static @Nullable Machine shared;

    private Machines() {}

    static synchronized Machine shared() {
        if (shared == null) {
            shared = findBinary(System.getenv(), DockerMachine::isAvailable)
                    .<Machine>map(LocalMachine::new)
                    .orElseGet(DockerMachine::new);
        }
        return shared;
    }

    /** The binary to run, or none if servers are to run in Docker. Throws if neither is possible. */
    static Optional<Path> findBinary(Map<String, String> environment, BooleanSupplier dockerAnswers) {
        String path = environment.getOrDefault("PATH", "");
        String named = environment.getOrDefault("REDIS_SERVER", "");
        if (!named.isBlank()) {
            Optional<Path> binary = named.contains(File.separator) ? executable("", named) : onPath(path, named);
            return Optional.of(binary.orElseThrow(() -> new IllegalStateException("REDIS_SERVER is '" + named
                    + "', which is not an executable file: set it to the full path of redis-server or valkey-server,"
                    + " or unset it.")));
        }
        Optional<Path> binary = Stream.of("redis-server", "valkey-server")
                .flatMap(name -> onPath(path, name).stream())
                .findFirst();
        if (binary.isEmpty() && !dockerAnswers.getAsBoolean()) {
            throw new IllegalStateException("Found no Redis to test with: put redis-server or valkey-server on the"
                    + " PATH (apt-get install redis-server, brew install redis), name one in REDIS_SERVER, or start"
                    + " Docker on this computer.");
        }
        return binary;
    }

    private static Optional<Path> onPath(String path, String name) {
        return Arrays.stream(path.split(File.pathSeparator))
                .flatMap(directory -> executable(directory, name).stream())
                .findFirst();
    }

    private static Optional<Path> executable(String directory, String name) {
        try {
            return Optional.of(Path.of(directory, name).toAbsolutePath())
                    .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file));
        } catch (InvalidPathException notAPath) {
            return Optional.empty();
        }
    }
}
