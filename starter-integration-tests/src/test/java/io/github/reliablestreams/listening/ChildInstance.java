package io.github.reliablestreams.listening;

import com.zaxxer.hikari.HikariDataSource;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;

/** An application for a child JVM. It prints each run, and its {@code test.*} properties make some runs misbehave. */
public final class ChildInstance {

    static final String WARM_UP = "warm-up ";
    static final int HALTED = 42;

    private final Environment environment;
    private final ObjectProvider<DataSource> database;

    ChildInstance(Environment environment, ObjectProvider<DataSource> database) {
        this.environment = environment;
        this.database = database;
    }

    public static void main(String[] args) {
        new SpringApplicationBuilder(
                        App.Starter.class, ChildInstance.class, Reports.class, Database.class, StopWatch.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .run(args);
        System.out.println("listening");
    }

    /** Returns the payloads of a child's successful runs. */
    static List<String> handledBy(ChildJvm child) {
        return child.lines().stream()
                .filter(line -> line.startsWith("handled "))
                .map(line -> line.substring("handled ".length()))
                .toList();
    }

    static Duration timeToStopListeners(ChildJvm child) {
        return Duration.parse(child.awaitLine("listeners stopped in ").substring("listeners stopped in ".length()));
    }

    @StreamListener(stream = "${test.stream}", group = Billing.GROUP, idempotencyKey = "${test.key:}")
    void on(String payload) throws InterruptedException {
        if (payload.startsWith(WARM_UP)) {
            return;
        }
        System.out.println("started " + payload);
        if (payload.equals(environment.getProperty("test.halt-on"))) {
            // Long enough for the application's other listener to be at work.
            Thread.sleep(300);
            Runtime.getRuntime().halt(HALTED);
        }
        if (payload.equals(environment.getProperty("test.exit-on"))) {
            Runtime.getRuntime().exit(HALTED);
        }
        if (payload.equals(environment.getProperty("test.hang-on"))) {
            String release = environment.getProperty("test.until-file");
            while (release == null || !Files.exists(Path.of(release))) {
                Thread.sleep(20);
            }
        }
        if (payload.equals(environment.getProperty("test.store"))) {
            Thread.sleep(5000);
            new JdbcTemplate(database.getObject()).update("insert into orders values (?)", payload);
        }
        System.out.println("handled " + payload);
    }

    @ConditionalOnProperty("test.reports")
    static class Reports {

        @StreamListener(stream = "${test.reports}", group = Billing.GROUP)
        void on(String payload) throws InterruptedException {
            System.out.println("started " + payload);
            Thread.sleep(2000);
            System.out.println("handled " + payload);
        }
    }

    @ConditionalOnProperty("test.database")
    static class Database {

        @Bean
        HikariDataSource dataSource(Environment environment) {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl(environment.getProperty("test.database"));
            new JdbcTemplate(pool).execute("create table orders (payload varchar)");
            return pool;
        }
    }

    /** Stops in the phase after the listeners'. */
    static class StopWatch implements SmartLifecycle, ApplicationListener<ContextClosedEvent> {

        private volatile long closedAt;

        @Override
        public void onApplicationEvent(ContextClosedEvent event) {
            closedAt = System.nanoTime();
        }

        @Override
        public void start() {}

        @Override
        public void stop() {
            System.out.println("listeners stopped in " + Duration.ofNanos(System.nanoTime() - closedAt));
        }

        @Override
        public boolean isRunning() {
            return true;
        }

        @Override
        public int getPhase() {
            return DEFAULT_PHASE - 1;
        }
    }
}
