package io.github.reliablestreams.autoconfigure.properties;

import static io.github.reliablestreams.autoconfigure.properties.TestEnvironment.given;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds the IDE metadata true to what is read, and the reference in the docs true to the metadata. */
class MetadataTest {

    private static final JsonNode METADATA = withoutActuatorProperties(
            new JsonMapper().readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json")));
    private static final String MAX_SIZE = "defaults.stream.max-size";
    private static final Path REFERENCE = Path.of("../docs/configuration.md");

    @Test
    void theMetadataListsExactlyThePropertiesThatAreAccepted() {
        assertThat(paths())
                .containsExactlyInAnyOrderElementsOf(
                        Setting.ALL.stream().map(Setting::path).toList());
        assertThat(METADATA.get("properties")).allMatch(property -> property.hasNonNull("description"));
    }

    @ParameterizedTest
    @MethodSource("paths")
    void aPropertyIsReadAndItsListedDefaultIsTheRealOne(String path) {
        // A max-length turns the default max-size off whatever its value, so that default is spelt out beside it.
        Stream<String> spelt = path.endsWith(".max-length") ? Stream.of(path, MAX_SIZE) : Stream.of(path);
        String[] properties =
                spelt.map(name -> name + "=" + defaults().get(name)).toArray(String[]::new);

        assertThat(everything(given().properties(properties))).isEqualTo(everything(given()));
        // Only a property that is read has its placeholders resolved.
        given().properties(path + "=${missing}").isRefused().withMessageContainingAll(path, "placeholder");
    }

    @ParameterizedTest
    @CsvSource({"streams, defaults.stream.", "listeners, defaults.listener."})
    void aMapsValueTypeOffersEveryDefault(String map, String prefix) throws ClassNotFoundException {
        String type = METADATA.get("properties")
                .valueStream()
                .filter(property -> path(property).equals(map))
                .findFirst()
                .orElseThrow()
                .get("type")
                .asString();
        Class<?> valueType = Class.forName(type.replaceFirst("java.util.Map<java.lang.String,(.+)>", "$1"));

        assertThat(Setting.declaredBy(valueType, "", prefix))
                .extracting(Setting::name)
                .containsExactlyInAnyOrderElementsOf(
                        paths().stream().filter(path -> path.startsWith(prefix)).toList());
    }

    @Test
    void everyHintedValueIsAccepted() {
        assertThat(METADATA.get("hints")).isNotEmpty().allSatisfy(hint -> {
            assertThat(paths()).contains(path(hint));
            assertThat(hint.path("values")
                            .valueStream()
                            .map(value -> everything(given().properties(path(hint) + "="
                                    + value.get("value").asString()))))
                    .doesNotHaveDuplicates();
        });
    }

    @Test
    void theReferenceHasEveryPropertyWithItsDefault() throws IOException {
        Pattern heading = Pattern.compile("^### .*?(?:`(defaults\\.\\w+\\.)\\*`)?$");
        Pattern row = Pattern.compile("^\\| `([a-z][a-z.-]*)` \\| (?:`(.+?)`|none) \\|");
        Map<String, String> documented = new TreeMap<>();
        String prefix = "";
        for (String line : Files.readAllLines(REFERENCE)) {
            var section = heading.matcher(line);
            var property = row.matcher(line);
            if (section.matches()) {
                prefix = section.group(1) == null ? "" : section.group(1);
            } else if (property.find()) {
                documented.put(prefix + property.group(1), property.group(2) == null ? "" : property.group(2));
            }
        }

        assertThat(documented).isEqualTo(defaults());
    }

    @Test
    void theReferencesExamplesAreAccepted() throws IOException {
        List<String> examples = Pattern.compile("(?s)```yaml\\R(.*?)```")
                .matcher(Files.readString(REFERENCE))
                .results()
                .map(example -> example.group(1))
                .toList();

        assertThat(examples)
                .isNotEmpty()
                .allSatisfy(yaml ->
                        assertThat(given().yaml(yaml).settings().namedStreams()).isNotEmpty());
    }

    static List<String> paths() {
        return List.copyOf(defaults().keySet());
    }

    private static Map<String, String> defaults() {
        Map<String, String> defaults = new TreeMap<>();
        for (JsonNode property : METADATA.get("properties")) {
            if (!property.get("type").asString().startsWith("java.util.Map")) {
                defaults.put(
                        path(property),
                        property.path("defaultValue").asString("").replaceFirst("\\.0$", ""));
            }
        }
        return defaults;
    }

    private static JsonNode withoutActuatorProperties(JsonNode metadata) {
        metadata.withArrayProperty("properties")
                .removeIf(property -> property.get("name").asString().startsWith("management."));
        return metadata;
    }

    private static String path(JsonNode item) {
        return item.get("name").asString().substring("reliable-streams.".length());
    }

    private static List<Object> everything(TestEnvironment environment) {
        Settings settings = environment.settings();
        return Arrays.asList(
                settings.keyPrefix(),
                settings.server(),
                settings.allowEviction(),
                settings.send(),
                settings.stream("a"),
                settings.listener("a"));
    }
}
