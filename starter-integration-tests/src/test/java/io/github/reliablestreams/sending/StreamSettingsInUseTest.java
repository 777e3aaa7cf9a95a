package io.github.reliablestreams.sending;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import io.github.reliablestreams.fixture.Topology;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings as they are written in {@code application.yml}, seen in what the running application does. */
class StreamSettingsInUseTest {

    @TempDir
    Path folder;

    private final Topology server = Deployment.STANDALONE.shared();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void streamsWithSimilarNamesGetTheirOwnSettings(boolean brackets) throws IOException {
        String order = TestStream.on(server).name();
        List<String> names = List.of(order + ":events", order + ".events", order + "Events");
        StringBuilder yaml = new StringBuilder("reliable-streams:\n  streams:\n");
        for (String name : names) {
            String key = brackets ? "\"[" + name + "]\"" : name;
            yaml.append("    %s: { payload-field: body%d }\n".formatted(key, names.indexOf(name)));
        }
        try (App app = configuredBy(yaml.toString()).start()) {
            for (String name : names) {
                app.streams().send(name, "a");

                assertThat(new TestStream(server, name).entries())
                        .containsExactly(Map.of("body" + names.indexOf(name), "a"));
            }
        }
    }

    @Test
    void aMisspeltPropertyStopsStartUp() throws IOException {
        App.Builder app = configuredBy("reliable-streams.streams.orders: { max-lenght: 5 }");

        assertThatThrownBy(app::start).rootCause().hasMessageContainingAll("max-lenght", "max-length");
    }

    @Test
    void aLeaseWithNoUnitStopsStartUp() throws IOException {
        App.Builder app = configuredBy("reliable-streams.defaults.listener: { lease: 15 }");

        assertThatThrownBy(app::start).hasStackTraceContaining("reliable-streams.defaults.listener.lease");
    }

    private App.Builder configuredBy(String yaml) throws IOException {
        Path file = Files.writeString(folder.resolve("application.yml"), yaml);
        return App.on(server.properties()).property("spring.config.location", file.toUri());
    }
}
