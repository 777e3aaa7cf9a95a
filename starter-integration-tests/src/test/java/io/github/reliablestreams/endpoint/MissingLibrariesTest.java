package io.github.reliablestreams.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.TestStream;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;

/** Runs applications in JVMs whose class path lacks the optional libraries' jars. */
class MissingLibrariesTest {

    private static final String NEVER = "security|tracing|opentelemetry|brave|zipkin|prometheus|jdbc|validat|selenium";
    private static final String ACTUATOR = "actuator|spring-boot-health|spring-boot-micrometer";
    private static final String MVC = "webmvc|servlet|tomcat";
    private static final String WEBFLUX = "webflux|reactor-netty";
    private static final String WEB = MVC + "|" + WEBFLUX + "|spring-web|spring-boot-web|spring-boot-http";

    private final TestStream stream = TestStream.on(Deployment.STANDALONE.shared());

    @ParameterizedTest
    @ValueSource(strings = {ACTUATOR + "|" + WEB, WEB, ACTUATOR + "|" + MVC})
    void anApplicationWithoutActuatorOrAWebStackRuns(String missing) {
        try (ChildJvm child = startWithout(missing)) {
            child.awaitLine("Handled hello");

            assertThat(child.awaitLine("Endpoint: ")).endsWith("false");
            assertThat(child.awaitLine("Health: ")).endsWith(String.valueOf(!missing.contains(ACTUATOR)));
            assertThat(stream.entries()).containsExactly(Map.of("payload", "hello"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {MVC, WEBFLUX})
    void oneWebStackWithoutSpringSecurityIsEnoughForTheEndpoint(String missing) {
        try (ChildJvm child = startWithout(missing)) {
            child.awaitLine("Handled hello");
            Http http = new Http("http://127.0.0.1:" + child.awaitLine("Port: ").substring(6) + "/actuator/streams");

            assertThat(http.get("/dashboard").body()).contains("<title>Streams");
            assertThat(http.get("/permissions").ok().has("whyReadOnly")).isFalse();
            http.post("/resume", "stream", stream.name(), "group", "billing").ok();
        }
    }

    private ChildJvm startWithout(String missing) {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !new File(entry).getName().matches(".*(" + missing + "|" + NEVER + ").*\\.jar"))
                .collect(Collectors.joining(File.pathSeparator));
        List<String> arguments = new ArrayList<>(List.of(
                // Without the tests' own application.properties, Boot picks the web stack by the class path.
                "--spring.config.name=none",
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--" + WebApp.EXPOSE + "=*",
                "--" + WebApp.ACCESS + "=unrestricted",
                "--test.stream=" + stream.name()));
        stream.topology().properties().forEach((name, value) -> arguments.add("--" + name + "=" + value));
        return ChildJvm.start(List.of("-cp", classPath), Shop.class, arguments);
    }

    @EnableAutoConfiguration
    static class Shop {

        public static void main(String[] args) {
            ConfigurableApplicationContext context = SpringApplication.run(Shop.class, args);
            Environment environment = context.getEnvironment();
            System.out.println("Endpoint: " + context.containsBean("streamsEndpoint"));
            System.out.println("Health: " + context.containsBean("reliableStreamsHealthIndicator"));
            System.out.println("Port: " + environment.getProperty("local.server.port"));
            context.getBean(StreamTemplate.class).send(environment.getRequiredProperty("test.stream"), "hello");
        }

        @StreamListener(stream = "${test.stream}", group = "billing")
        void on(String payload) {
            System.out.println("Handled " + payload);
        }
    }
}
