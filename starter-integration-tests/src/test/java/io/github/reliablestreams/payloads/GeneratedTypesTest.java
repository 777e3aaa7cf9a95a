package io.github.reliablestreams.payloads;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles random payload types, with a listener for each, and sends random values of them in both forms. */
class GeneratedTypesTest {

    private static final long SEED = Long.getLong("seed", 1);
    private static final int TYPES = 60;
    private static final int VALUES = 3;

    private static final String PROGRAM = """
            import com.fasterxml.jackson.annotation.*;
            import io.github.reliablestreams.*;
            import java.math.*;
            import java.time.*;
            import java.util.*;
            import tools.jackson.databind.PropertyNamingStrategies;
            import tools.jackson.databind.annotation.*;

            public class Generated {
                public final List<OutgoingMessage> sent = new ArrayList<>();
                public final Map<String, Object> received = new java.util.concurrent.ConcurrentHashMap<>();
                %s
                %s
            }
            """;

    private static final String LISTENER = """
            @StreamListener(stream = "${%1$s}", group = "billing", type = "%2$s")
            public void %1$s%2$s(StreamMessage<%2$s> message) {
                received.put(message.stream() + message.id(), message.payload());
            }
            """;

    @Test
    @SuppressWarnings("unchecked")
    void aPayloadComesBackEqualFromJsonAndFromAFlatEntry(@TempDir Path folder) throws Exception {
        TestStream json = TestStream.on(Deployment.STANDALONE.shared());
        TestStream flat = TestStream.on(Deployment.STANDALONE.shared());
        try (URLClassLoader loader = compile(program(), folder)) {
            Object listener = loader.loadClass("Generated").getConstructor().newInstance();
            List<OutgoingMessage> sent =
                    (List<OutgoingMessage>) listener.getClass().getField("sent").get(listener);
            Map<String, Object> received = (Map<String, Object>)
                    listener.getClass().getField("received").get(listener);
            assertThat(sent).hasSize(TYPES * VALUES);
            try (App app = App.on(json.topology().properties())
                    .property("json", json.name())
                    .property("flat", flat.name())
                    .property("reliable-streams.streams." + flat.name() + ".payload-field", "")
                    .with(listener)
                    .start()) {
                for (TestStream stream : List.of(json, flat)) {
                    List<String> ids = sent.stream()
                            .map(message -> app.streams().send(stream.name(), message))
                            .toList();
                    stream.awaitDrained("billing");

                    assertThat(stream.deadLetters().entries())
                            .extracting(letter -> letter.get("error_reason"))
                            .isEmpty();
                    List<Map<String, String>> entries = stream.entries();
                    for (int i = 0; i < sent.size(); i++) {
                        assertThat(received.get(stream.name() + ids.get(i)))
                                .as("%s", entries.get(i))
                                .usingRecursiveComparison()
                                .isEqualTo(sent.get(i).payload());
                    }
                }
            }
        }
    }

    private static String program() {
        TypeGenerator generator = new TypeGenerator(SEED);
        StringBuilder members = new StringBuilder();
        for (int i = 0; i < TYPES; i++) {
            TypeGenerator.Shape payload = generator.payload();
            members.append(LISTENER.formatted("json", payload.type()))
                    .append(LISTENER.formatted("flat", payload.type()));
            for (int j = 0; j < VALUES; j++) {
                members.append("{ sent.add(OutgoingMessage.of(%s).type(\"%s\")); }%n"
                        .formatted(payload.value().get(), payload.type()));
            }
        }
        return PROGRAM.formatted(generator.declarations(), members);
    }

    private static URLClassLoader compile(String program, Path folder) throws IOException {
        Path source = Files.writeString(folder.resolve("Generated.java"), program);
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, errors, errors, "-proc:none", "-parameters", "-encoding", "UTF-8", source.toString());
        assertThat(status).as("%s", errors).isZero();
        return new URLClassLoader(new URL[] {folder.toUri().toURL()}, GeneratedTypesTest.class.getClassLoader());
    }
}
