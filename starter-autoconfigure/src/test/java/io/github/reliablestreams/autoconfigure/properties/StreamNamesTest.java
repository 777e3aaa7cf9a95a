package io.github.reliablestreams.autoconfigure.properties;

import static io.github.reliablestreams.autoconfigure.properties.TestEnvironment.given;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.internal.config.Settings;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.env.PropertiesPropertySource;

class StreamNamesTest {

    private static final List<String> NAMES = List.of(
            "order:events",
            "order.events",
            "orderEvents",
            "order-events",
            "order_events",
            "Orders",
            "orders",
            "订单",
            "发票",
            "{shop}:orders",
            "a/b",
            "2024",
            "orders.max-length");

    @ParameterizedTest
    @ValueSource(strings = {"'%s'", "\"[%s]\""})
    void eachNameGetsItsOwnSettingsInYaml(String key) {
        String yaml =
                "reliable-streams:\n  streams:\n" + String.join("\n", lines("    " + key + ":\n      max-length: %d"));

        assertEachHasItsOwn(given().yaml(yaml));
    }

    @ParameterizedTest
    @ValueSource(strings = {".%s", "[%s]", ".[%s]"})
    void eachNameGetsItsOwnSettingsInTheFlatFormats(String key) {
        String property = "reliable-streams.streams" + key + ".max-length=%d";
        Properties system = new Properties();
        lines(property).forEach(line -> system.put(line.split("=", 2)[0], line.split("=", 2)[1]));

        assertEachHasItsOwn(given().source(new PropertiesPropertySource("systemProperties", system)));
        assertEachHasItsOwn(given().arguments(lines("--" + property).toArray(String[]::new)));
        assertEachHasItsOwn(
                given().propertiesFile(String.join("\n", lines(property)).replace(":", "\\:")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"order:events", "[order:events]"})
    void anUnquotedYamlKeyIsTheName(String key) {
        Settings settings = given().yaml("reliable-streams:\n  streams:\n    " + key + ":\n      max-length: 5")
                .settings();

        assertThat(settings.namedStreams()).containsExactly("order:events");
    }

    @Test
    void aPropertiesFileMayBeLatin1OrEscapedOrStartWithAByteOrderMark() {
        String text = "reliable-streams.streams.café.max-length=5";

        assertThat(given().propertiesFile(text.getBytes(ISO_8859_1)).settings().namedStreams())
                .containsExactly("café");
        assertThat(given().propertiesFile("\uFEFF" + text).settings().namedStreams())
                .containsExactly("café");
        assertThat(given().propertiesFile(text.replace("café", "\\u8ba2\\u5355"))
                        .settings()
                        .namedStreams())
                .containsExactly("订单");
    }

    @ParameterizedTest
    @ValueSource(strings = {".order:events", "[order:events]"})
    void anUnescapedColonInAPropertiesFileIsRefusedWithTheEscape(String key) {
        given().propertiesFile("reliable-streams.streams" + key + ".max-length=5")
                .isRefused()
                .withMessageContainingAll("application.properties", "events", "'\\:'");
    }

    @Test
    void sourcesOverrideEachOtherHoweverTheySpellTheProperty() {
        Settings settings = given().arguments("--reliableStreams.streams[order:events].maxLength=1")
                .propertiesFile("""
                        reliable_streams.streams.order\\:events.max_length=2
                        reliable_streams.streams.order\\:events.MAX_BACKLOG=2
                        """)
                .yaml("reliable-streams.streams.order:events: { max-length: 3, max-backlog: 3, type-field: kind }")
                .settings();

        assertThat(settings.stream("order:events").maxLength()).isEqualTo(1);
        assertThat(settings.stream("order:events").maxBacklog()).isEqualTo(2);
        assertThat(settings.stream("order:events").typeField()).isEqualTo("kind");
    }

    @Test
    void aNameMayBeAPlaceholder() {
        Settings settings = given().yaml("""
                shop.stream: order:events
                reliable-streams.streams:
                  "[${shop.stream}]": { max-length: 5 }
                """).settings();

        assertThat(settings.namedStreams()).containsExactly("order:events");
        assertThat(settings.stream("order:events").maxLength()).isEqualTo(5);
    }

    @Test
    void aNameWhosePlaceholderIsEmptySetsNothing() {
        Settings settings =
                given().properties("streams[${shop.stream:}].max-length=5").settings();

        assertThat(settings.namedStreams()).isEmpty();
        assertThat(settings.stream("orders").maxLength()).isEqualTo(100_000);
    }

    @Test
    void aPartitionsKeyIsNoStreamUnderADefaultCountEither() {
        Settings settings = given().properties("defaults.stream.partitions=4", "streams.tenant.partitions=1")
                .settings();

        assertThatThrownBy(() -> settings.stream("orders:3"))
                .hasMessageContainingAll(
                        "one of the 4 partitions of 'orders'", "reliable-streams.streams.orders.partitions to 1");
        assertThat(List.of("orders:4", "tenant:3"))
                .allMatch(name -> settings.stream(name).partitions() == 4);
    }

    @Test
    void anyListenerIdWorksInBrackets() {
        Random random = new Random(7);
        List<String> parts = List.of(".", ":", "-", "_", "[0]", " ", "%s", "$", "\\", "订", "A", "retry", "lease");
        for (int i = 0; i < 200; i++) {
            String id =
                    "x" + random.ints(6, 0, parts.size()).mapToObj(parts::get).collect(joining());
            Settings settings = given().properties(
                            "listeners[" + id + "].concurrency=9",
                            "listeners[" + id + "].retry.non-retryable[0]=java.lang.Error")
                    .settings();

            assertThat(settings.listener(id).concurrency()).as(id).isEqualTo(9);
            assertThat(settings.listener(id).retry().nonRetryable()).as(id).containsExactly(Error.class);
        }
    }

    private static List<String> lines(String format) {
        return IntStream.range(0, NAMES.size())
                .mapToObj(i -> format.formatted(NAMES.get(i), i + 1))
                .toList();
    }

    private static void assertEachHasItsOwn(TestEnvironment environment) {
        Settings settings = environment.settings();
        assertThat(settings.namedStreams()).containsExactlyInAnyOrderElementsOf(NAMES);
        for (String name : NAMES) {
            assertThat(settings.stream(name).maxLength()).as(name).isEqualTo(NAMES.indexOf(name) + 1);
        }
        assertThat(settings.stream("orderevents").maxLength()).isEqualTo(100_000);
    }
}
