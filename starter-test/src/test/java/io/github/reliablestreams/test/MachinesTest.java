package io.github.reliablestreams.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MachinesTest {

    @TempDir
    Path first;

    @TempDir
    Path second;

    @Test
    void theNamedBinaryComesBeforeThePath() throws IOException {
        executable(first, "redis-server");
        Path named = executable(second, "my server");

        assertThat(Machines.findBinary(environment(named.toString()), () -> true))
                .contains(named);
    }

    @Test
    void aBareNameIsLookedUpOnThePath() throws IOException {
        executable(first, "redis-server");
        Path valkey = executable(second, "valkey-server");

        assertThat(Machines.findBinary(environment("valkey-server"), () -> true))
                .contains(valkey);
    }

    @Test
    void aWrongNameIsAnErrorAndNeverAnotherServer() throws IOException {
        executable(first, "redis-server");

        for (Path wrong : new Path[] {second.resolve("missing"), second}) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> Machines.findBinary(environment(wrong.toString()), () -> true))
                    .withMessageContainingAll("REDIS_SERVER", wrong.toString(), "unset it");
        }
    }

    @Test
    void redisComesBeforeValkeyAndBothBeforeDocker() throws IOException {
        Path valkey = executable(first, "valkey-server");
        assertThat(Machines.findBinary(environment(""), () -> true)).contains(valkey);

        Path redis = executable(second, "redis-server");
        assertThat(Machines.findBinary(environment(""), () -> true)).contains(redis);
    }

    @Test
    void dockerIsUsedWhenThereIsNoBinary() {
        assertThat(Machines.findBinary(environment(""), () -> true)).isEmpty();
    }

    @Test
    void withNothingToRunOneLineNamesEveryFix() {
        assertThatIllegalStateException()
                .isThrownBy(() -> Machines.findBinary(environment(""), () -> false))
                .withMessageContainingAll("PATH", "REDIS_SERVER", "Docker")
                .withMessageNotContaining("\n");
    }

    private Map<String, String> environment(String redisServer) {
        return Map.of("PATH", first + File.pathSeparator + second, "REDIS_SERVER", redisServer);
    }

    private static Path executable(Path directory, String name) throws IOException {
        Path file = Files.createFile(directory.resolve(name));
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return file;
    }
}
