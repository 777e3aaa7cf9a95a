package io.github.reliablestreams.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs servers on this computer, from a binary that is installed on it. */
final class LocalMachine extends Machine {

    // Its input is a pipe from this JVM, which closes however the JVM ends. A shutdown hook would miss kill -9.
    private static final String REAPER = """
            trap '' HUP INT TERM
            read -r _
            for pid in "$1"/*/pid; do kill -s KILL "$(cat "$pid")"; done
            rm -rf "$1"
            """;

    LocalMachine(Path binary) {
        super(binary.toString(), List.of("--bind", Ports.LOOPBACK), temporaryDirectory(binary));
    }

    private static String temporaryDirectory(Path binary) {
        try {
            String directory = Files.createTempDirectory("reliable-streams-")
                    .toAbsolutePath()
                    .toString();
            // The JDK keeps a running process, and with it the pipe, reachable.
            new ProcessBuilder("sh", "-c", REAPER, "sh", directory)
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
            return directory;
        } catch (IOException e) {
            throw new UncheckedIOException("Running " + binary + " takes a temporary directory and sh.", e);
        }
    }

    @Override
    int reservePort() {
        return Ports.reserve();
    }

    @Override
    void releasePort(int port) {
        Ports.release(port);
    }

    @Override
    String run(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            try (InputStream stream = process.getInputStream()) {
                String output = new String(stream.readAllBytes(), UTF_8);
                // Not interruptible, so that an interrupted test still closes its server.
                if (process.onExit().join().exitValue() != 0) {
                    throw new IllegalStateException("Could not control the Redis server: " + output.strip());
                }
                return output;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
