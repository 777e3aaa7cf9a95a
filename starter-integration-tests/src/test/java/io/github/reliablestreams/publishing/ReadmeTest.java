package io.github.reliablestreams.publishing;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.test.RedisServer;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplicationAotProcessor;
import org.springframework.util.FileSystemUtils;
import org.xml.sax.InputSource;

/** Compiles and runs the README's own example, with the README's own YAML. The manual's test of it must compile. */
class ReadmeTest {

    private static final String SHOP = "com.example.Shop";

    private static Page readme;
    private static Program example;

    @BeforeAll
    static void compile(@TempDir Path sources, @TempDir Path classes) throws IOException {
        readme = Page.at("README.md");
        Files.writeString(sources.resolve("Shop.java"), readme.block("java", "class Shop"));
        Files.writeString(
                sources.resolve("ShopTest.java"), Page.at("docs/testing.md").block("java", "class ShopTest"));
        Files.writeString(classes.resolve("application.yml"), readme.block("yaml", "reliable-streams:"));
        example = Program.compile(sources, classes);
    }

    @Test
    void theDependencyIsTheOneThatThisModuleBuilds() throws Exception {
        String dependency = readme.block("xml", "<dependency>");
        String pom = Files.readString(Path.of("../starter-autoconfigure/pom.xml"));

        assertThat(text(dependency, "groupId")).isEqualTo(text(pom, "parent", "groupId"));
        assertThat(text(dependency, "artifactId")).isEqualTo(text(pom, "artifactId"));
        assertThat(text(dependency, "version")).isEqualTo(text(pom, "parent", "version"));
    }

    @Test
    void theExampleChargesItsOrder() {
        assertCharges(example, List.of());
    }

    @Test
    void theExampleChargesItsOrderAfterAotProcessing(@TempDir Path output) throws IOException {
        Path sources = output.resolve("sources");
        Path resources = output.resolve("resources");
        Path classes = output.resolve("classes");
        List<String> arguments =
                List.of(SHOP, sources.toString(), resources.toString(), classes.toString(), "com.example", "shop");
        try (ChildJvm processor = example.run(SpringApplicationAotProcessor.class.getName(), List.of(), arguments)) {
            assertThat(processor.awaitExit(Duration.ofMinutes(3)))
                    .as("%s", processor)
                    .isZero();
        }
        FileSystemUtils.copyRecursively(example.classes(), classes);
        FileSystemUtils.copyRecursively(resources, classes);

        assertThat(resources.resolve("META-INF/native-image/com.example/shop/reachability-metadata.json"))
                .content()
                .contains("com.example.Shop$OrderPlaced", "\"charge\"", "*.lua");
        assertThat(assertCharges(Program.compile(sources, classes), List.of("-Dspring.aot.enabled=true")))
                .anyMatch(line -> line.contains("Starting AOT-processed Shop"));
    }

    private static List<String> assertCharges(Program program, List<String> jvmFlags) {
        try (RedisServer redis = RedisServer.start();
                ChildJvm shop = program.run(
                        SHOP,
                        jvmFlags,
                        List.of(
                                "--spring.data.redis.host=" + redis.host(),
                                "--spring.data.redis.port=" + redis.port()))) {
            shop.awaitLine("Charging OrderPlaced[orderId=A-1, cents=2490]", Duration.ofMinutes(3));
            assertThat(shop.lines()).noneMatch(line -> line.contains("no listener has that id"));
            return shop.lines();
        }
    }

    private static String text(String xml, String... elements) throws XPathExpressionException {
        String path =
                Stream.of(elements).map("/*[local-name()='%s']"::formatted).collect(Collectors.joining("", "/*", ""));
        String text = XPathFactory.newInstance().newXPath().evaluate(path, new InputSource(new StringReader(xml)));
        assertThat(text).as(path).isNotBlank();
        return text;
    }
}
