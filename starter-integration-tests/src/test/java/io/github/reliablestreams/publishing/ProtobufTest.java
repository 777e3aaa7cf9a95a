package io.github.reliablestreams.publishing;

import static io.github.reliablestreams.fixture.Conditions.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Api;
import com.google.protobuf.Method;
import com.google.protobuf.Timestamp;
import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.PayloadCodec;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the codec of docs/payloads.md, with classes that Protobuf's own jar has generated. */
class ProtobufTest {

    private static final Api API = Api.newBuilder()
            .setName("billing")
            .addMethods(Method.newBuilder().setName("charge"))
            .build();

    /** Its bytes are not UTF-8. */
    private static final Timestamp TIME = Timestamp.newBuilder().setSeconds(-1).build();

    @AutoClose
    private static Recipe codec;

    private final TestStream events = TestStream.on(Deployment.STANDALONE.shared());
    private final Listeners listeners = new Listeners();
    private final App.Builder app =
            App.on(events.topology().properties()).listeningTo(events, "audit").with(listeners);

    @BeforeAll
    static void compile(@TempDir Path folder) throws IOException {
        codec = Recipe.compile(folder, Page.at("docs/payloads.md").block("java", "class ProtobufCodec"));
    }

    @Test
    void protobufAndJsonShareAStream() {
        List<Object> sent = List.of(API, new Note("hello"), TIME, Timestamp.getDefaultInstance());
        try (App running = codec.start(app, "ProtobufCodec")) {
            running.streams().sendAll(events.name(), sent);
            running.streams().send(events.name(), OutgoingMessage.of(API).header("name", "a repeat"));

            events.awaitDrained("audit");
            assertThat(listeners.received).containsExactlyElementsOf(sent);
            assertThat(running.deliveries("duplicate")).isOne();
            assertThat(events.entries().get(0)).containsEntry("payload", new String(API.toByteArray(), UTF_8));
            assertThat(events.entries().get(1)).containsEntry("payload", "{\"text\":\"hello\"}");
        }
    }

    @Test
    void bytesThatAreNoProtobufAreDeadLettered() {
        try (App running = codec.start(app, "ProtobufCodec")) {
            events.add("payload", "{\"name\":\"billing\"}", "_type", "Api");

            await("it is dead-lettered").until(() -> running.deliveries("dead_letter") == 1);
            events.awaitDrained("audit");
            assertThat(running.admin()
                            .errors(events.name(), DeadLetterFilter.all())
                            .toString())
                    .contains("decoding", "Not a com.google.protobuf.Api");
        }
    }

    @Test
    void aCodecForEveryTypeGetsOnlyWhatTheOthersLeave() {
        PayloadCodec general = new PayloadCodec() {
            @Override
            public byte[] encode(Object payload) {
                return ((Note) payload).text().getBytes(UTF_8);
            }

            @Override
            public Object decode(byte[] payload, Type type) {
                return new Note(new String(payload, UTF_8));
            }
        };
        try (App running = codec.start(app.with(general), "ProtobufCodec")) {
            running.streams().sendAll(events.name(), List.of(new Note("hello"), API));

            events.awaitDrained("audit");
            assertThat(listeners.received).containsExactly(new Note("hello"), API);
            assertThat(events.entries().get(0)).containsEntry("payload", "hello");
        }
    }

    record Note(String text) {}

    static class Listeners {

        final Queue<Object> received = new ConcurrentLinkedQueue<>();

        @StreamListener(stream = "${test.stream}", group = "${test.group}", idempotencyKey = "payload.name")
        void api(Api api) {
            received.add(api);
        }

        @StreamListener(stream = "${test.stream}", group = "${test.group}")
        void time(Timestamp time) {
            received.add(time);
        }

        @StreamListener(stream = "${test.stream}", group = "${test.group}")
        void note(Note note) {
            received.add(note);
        }
    }
}
