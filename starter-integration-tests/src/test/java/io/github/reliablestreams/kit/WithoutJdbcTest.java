package io.github.reliablestreams.kit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.test.TestStreams;
import java.io.File;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The kit names the outbox's and the inbox's classes, which need spring-jdbc, and an application may lack that. */
class WithoutJdbcTest {

    @Test
    void theKitRunsWithoutSpringJdbc() {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !new File(entry).getName().matches(".*jdbc.*\\.jar"))
                .collect(Collectors.joining(File.pathSeparator));

        // The shop sends from its constructor, so that send has to load Lettuce, which is slow on a busy machine.
        List<String> flags = List.of("-cp", classPath, "-Dreliable-streams.send.timeout=2m");

        try (ChildJvm child = ChildJvm.start(flags, OneTest.class, List.of())) {
            assertThat(child.awaitLine("The shop's log: ")).endsWith("[charged A-1]");
        }
    }

    @OnTheShop
    static class OneTest {

        public static void main(String[] args) throws Exception {
            Run run = new Run(new OneTest()).begin();
            run.bean(Shop.class).log.clear();
            run.bean(StreamTemplate.class).send("orders", "A-1");
            run.bean(TestStreams.class).deliverDelayed("orders");
            run.bean(TestStreams.class).drain("orders");
            run.end();
            System.out.println("The shop's log: " + run.bean(Shop.class).log);
        }
    }
}
