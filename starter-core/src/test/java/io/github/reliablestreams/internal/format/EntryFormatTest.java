package io.github.reliablestreams.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.Fields;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import tools.jackson.databind.json.JsonMapper;

class EntryFormatTest {

    record Line(String name, BigDecimal price) {}

    record Order(String orderId, long count, BigDecimal total, Instant at, List<Line> lines, String note) {}

    private static final Formats FORMATS = new Formats(JsonMapper.shared(), List.of());

    @Property(seed = "1", tries = 200)
    void aMessageIsReadAsItWasWritten(
            @ForAll("orders") Order order, @ForAll("texts") String text, @ForAll boolean flat) {
        OutgoingMessage sent = OutgoingMessage.of(order)
                .key("k" + text)
                .type("t" + text)
                .idempotencyKey("i" + text)
                .header("h" + text, text);

        StreamMessage<Object> read = roundTrip(sent, Order.class, flat ? "" : "payload");

        assertThat(read.payload()).isEqualTo(order);
        assertThat(List.of(read.key(), read.type(), read.idempotencyKey()))
                .containsExactly(sent.key(), sent.type(), sent.idempotencyKey());
        assertThat(read.headers()).containsAllEntriesOf(sent.headers());
    }

    @Property(seed = "2", tries = 200)
    void textAndBytesAreStoredAsTheyAre(@ForAll("texts") String text, @ForAll byte[] bytes) {
        assertThat(roundTrip(OutgoingMessage.of(text), String.class, "payload").payload())
                .isEqualTo(text);
        assertThat(roundTrip(OutgoingMessage.of(text), byte[].class, "payload").payload())
                .isEqualTo(text.getBytes(UTF_8));
        assertThat(roundTrip(OutgoingMessage.of(bytes), byte[].class, "payload").payload())
                .isEqualTo(bytes);
    }

    @Provide
    Arbitrary<Order> orders() {
        Arbitrary<BigDecimal> amounts = Combinators.combine(
                        Arbitraries.longs(), Arbitraries.integers().between(-3, 20))
                .as(BigDecimal::valueOf);
        Arbitrary<Instant> instants = Arbitraries.longs().map(Instant.EPOCH::plusNanos);
        Arbitrary<List<Line>> lines =
                Combinators.combine(texts(), amounts).as(Line::new).list().ofMaxSize(3);
        return Combinators.combine(texts(), Arbitraries.longs(), amounts, instants, lines, texts().injectNull(0.3))
                .as(Order::new);
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of("a", "{", "[", "\"", "\\", " ", "\n", "\0", "null", "1", "é", "订单", "😀")
                .list()
                .ofMaxSize(5)
                .map(pieces -> String.join("", pieces));
    }

    private static StreamMessage<Object> roundTrip(OutgoingMessage message, Type type, String payloadField) {
        StreamSettings settings = new StreamSettings(
                100,
                StreamSettings.UNLIMITED,
                null,
                StreamSettings.Retention.KEEP_UNFINISHED,
                100,
                1 << 20,
                Duration.ofHours(1),
                1,
                payloadField,
                "_type");
        Fields fields =
                FORMATS.writer("orders", settings).write(message, Map.of()).fields();
        return FORMATS.reader(settings).read("orders", Entry.of("1-0", fields, 1, Entry.Past.NONE), type);
    }
}
