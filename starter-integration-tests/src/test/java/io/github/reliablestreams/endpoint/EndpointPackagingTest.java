package io.github.reliablestreams.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.autoconfigure.endpoint.StreamsEndpointAutoConfiguration;
import io.github.reliablestreams.fixture.AheadOfTime;
import io.github.reliablestreams.fixture.App;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.boot.actuate.autoconfigure.endpoint.EndpointAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointAutoConfiguration;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.boot.web.context.reactive.AnnotationConfigReactiveWebApplicationContext;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.type.filter.AssignableTypeFilter;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.json.JsonMapper;

/** What the endpoint tells an IDE and a native image. */
class EndpointPackagingTest {

    private static final Path CLASSES = Path.of("../starter-autoconfigure/target/classes");
    private static final String PACKAGE = StreamsEndpointAutoConfiguration.class.getPackageName();

    @Test
    void theMetadataHasItsPropertiesWithTheirDefaults() {
        Map<String, String> defaults = JsonMapper.shared()
                .readTree(CLASSES.resolve("META-INF/spring-configuration-metadata.json"))
                .get("properties")
                .valueStream()
                .filter(property -> property.hasNonNull("description"))
                .collect(Collectors.toMap(
                        property -> property.get("name").asString(),
                        property -> property.path("defaultValue").asString("")));

        assertThat(defaults).containsEntry(WebApp.ACCESS, "read_only").containsEntry(WebApp.SHOW_PAYLOADS, "false");
    }

    @Test
    void aNativeImageKeepsThePagesFilesAndEveryResponse(@TempDir Path output) throws IOException {
        RuntimeHints hints = processAheadOfTime(output);

        try (Stream<Path> files = Files.list(CLASSES.resolve(PACKAGE.replace('.', '/') + "/dashboard"))) {
            assertThat(files.map(file -> CLASSES.relativize(file).toString()))
                    .isNotEmpty()
                    .allMatch(file -> resource().forResource(file).test(hints));
        }
        assertThat(responses()).isNotEmpty().allSatisfy(type -> assertWritable(type, hints));
        List.of(StreamStats.Consumer.class, StreamAdmin.Unfinished.class, type(PACKAGE + ".MessageView.Field"))
                .forEach(nested -> assertWritable(nested, hints));
    }

    private static RuntimeHints processAheadOfTime(Path output) {
        var context = new AnnotationConfigReactiveWebApplicationContext();
        TestPropertyValues.of(WebApp.EXPOSE + "=streams").applyTo(context);
        context.register(App.Starter.class, Actuator.class);
        return AheadOfTime.hintsFor(context, output);
    }

    private static List<Class<?>> responses() {
        var scanner = new ClassPathScanningCandidateComponentProvider(false);
        scanner.addIncludeFilter(new AssignableTypeFilter(OperationResponseBody.class));
        return scanner.findCandidateComponents(PACKAGE).stream()
                .<Class<?>>map(found -> type(found.getBeanClassName()))
                .toList();
    }

    private static Class<?> type(String name) {
        return ClassUtils.resolveClassName(name, null);
    }

    private static void assertWritable(Class<?> type, RuntimeHints hints) {
        assertThat(type.getRecordComponents())
                .as("%s", type)
                .allMatch(part ->
                        reflection().onMethodInvocation(part.getAccessor()).test(hints));
    }

    @ImportAutoConfiguration({
        EndpointAutoConfiguration.class,
        WebEndpointAutoConfiguration.class,
        StreamsEndpointAutoConfiguration.class
    })
    static class Actuator {}
}
