package io.github.reliablestreams.container;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamListenerRegistry;
import io.github.reliablestreams.fixture.App;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.Subscription;

/** Where applications get the container from, and when they start and stop it. */
class ContainerLifecycleTest extends ContainerTestBase {

    private final Registrar registrar = container -> container.receiveAutoAck(CONSUMER, unread, this::noteAndFailFirst);

    @ParameterizedTest
    @ValueSource(classes = {InAConstructor.class, AfterConstruction.class, NeverStarting.class, ReturnedAsABean.class})
    void aListenerThatABeanRegistersRunsBesideTheAnnotatedMethods(Class<?> bean) {
        try (App app = app(bean).start()) {
            orders.add("n", "1");
            orders.awaitDrained(GROUP);
            orders.awaitDrained("audit");

            assertThat(seen).containsExactly("1", "1");
            assertThat(app.listeners().ids()).containsExactlyInAnyOrder(id, "audit");
        }
    }

    @Test
    void anEarlyStartDoesNotStartTheAnnotatedMethodsBeforeOtherBeans() {
        try (App app = app(InAConstructor.class, EarlierPhase.class).start()) {
            assertThat(app.context().getBean(EarlierPhase.class).runningAtStart).containsExactly(id);
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aRunnersListenerHasThePropertiesOfItsId(CapturedOutput output) {
        try (App app = app(InARunner.class)
                .property("reliable-streams.listeners." + id + ".retry.max-attempts", 1)
                .property("reliable-streams.listeners.misspelt.concurrency", 2)
                .start()) {
            orders.add("n", "1");
            orders.awaitDrained(GROUP);

            assertThat(orders.deadLetters().length()).isOne();
            assertThat(app.listeners().isRunning(id)).isTrue();
            assertThat(output.getAll().lines().filter(line -> line.contains("no listener has that id")))
                    .singleElement()
                    .asString()
                    .contains("'misspelt'");
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {OwnContainer.class, OwnRawContainer.class, OwnWildcardContainer.class})
    void theApplicationsOwnContainerIsInjectedAndAnnotatedMethodsStillRun(Class<?> own) {
        try (App app = app(own, Injected.class).start()) {
            Injected injected = app.context().getBean(Injected.class);
            assertThat(List.<Object>of(injected.exact, injected.raw, injected.wildcard, containerOf(app)))
                    .containsOnly(app.context().getBean("own"));

            orders.add("n", "1");
            orders.awaitDrained("audit");
        }
    }

    @Test
    void aRestartResumesEverySubscriptionButThoseRemoved() throws InterruptedException {
        try (App app = app(Injected.class).start()) {
            Injected injected = app.context().getBean(Injected.class);
            var container = injected.exact;
            assertThat(List.<Object>of(injected.raw, injected.wildcard)).containsOnly(container);
            Subscription inGroup = container.receiveAutoAck(CONSUMER, unread, this::note);
            Subscription plain = container.receive(StreamOffset.fromStart(orders.name()), this::note);
            Subscription cancelled = container.receiveAutoAck(CONSUMER, unread, this::note);
            Subscription removed = container.receiveAutoAck(CONSUMER, unread, this::note);
            cancelled.cancel();
            container.remove(removed);
            orders.add("n", "1");
            await("both have it").until(() -> seen.size() == 2);

            container.stop();
            Subscription late = container.receiveAutoAck(CONSUMER, unread, this::note);
            assertThat(container.isRunning()).isFalse();
            assertThat(List.of(inGroup, plain, cancelled, late)).noneMatch(Subscription::isActive);
            assertThat(late.await(Duration.ZERO)).isFalse();
            assertThat(app.listeners().isRunning("audit")).isFalse();
            orders.add("n", "2");

            container.start();
            assertThat(late.await(PATIENCE)).isTrue();
            await("both go on").untilAsserted(() -> assertThat(seen).containsExactly("1", "1", "2", "2"));
            assertThat(List.of(inGroup, plain, cancelled, late)).allMatch(Subscription::isActive);
            assertThat(removed.isActive()).isFalse();
            orders.awaitDrained("audit");
        }
    }

    @Test
    void oneThreadKeepsTheJvmAliveWhileAnyListenerRuns() {
        Set<Thread> earlier = Thread.getAllStackTraces().keySet();
        try (App app = app(NeverStarting.class).start()) {
            app.listeners().stop("audit");
            assertThat(keepAliveThreadsSince(earlier)).singleElement().matches(thread -> !thread.isDaemon());

            app.listeners().stop(id);
            await("the thread ends").until(() -> keepAliveThreadsSince(earlier).isEmpty());
        }
    }

    @Test
    void aContextThatFailsAfterAnEarlyStartLeavesNothingRunning() {
        Set<Thread> earlier = Thread.getAllStackTraces().keySet();
        SmartInitializingSingleton failing = () -> {
            throw new IllegalStateException("A later bean fails");
        };

        assertThatThrownBy(app(InAConstructor.class, failing)::start).hasMessageContaining("A later bean fails");

        assertThat(orders.consumers(GROUP)).isEmpty();
        await("the JVM may exit").until(() -> keepAliveThreadsSince(earlier).isEmpty());
    }

    private static List<Thread> keepAliveThreadsSince(Set<Thread> earlier) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !earlier.contains(thread) && thread.getName().contains("keep-alive"))
                .toList();
    }

    private App.Builder app(Object... beans) {
        return newApp().listeningTo(orders, GROUP).with(registrar, new Audit()).with(beans);
    }

    interface Registrar {
        Subscription registerWith(StreamMessageListenerContainer<String, MapRecord<String, String, String>> container);
    }

    static class Audit {

        @StreamListener(stream = "${test.stream}", group = "audit", id = "audit")
        void on() {}
    }

    static class InAConstructor {

        InAConstructor(
                StreamMessageListenerContainer<String, MapRecord<String, String, String>> container,
                Registrar registrar)
                throws InterruptedException {
            Subscription subscription = registrar.registerWith(container);
            container.start();
            assertThat(subscription.await(PATIENCE)).isTrue();
        }
    }

    static class AfterConstruction {

        @Autowired
        StreamMessageListenerContainer<String, MapRecord<String, String, String>> container;

        @Autowired
        Registrar registrar;

        @PostConstruct
        void listen() {
            container.start();
            registrar.registerWith(container);
        }

        @PreDestroy
        void stop() {
            container.stop();
        }
    }

    static class NeverStarting {

        @Bean
        Subscription billing(
                StreamMessageListenerContainer<String, MapRecord<String, String, String>> container,
                Registrar registrar) {
            return registrar.registerWith(container);
        }
    }

    static class ReturnedAsABean {

        @Bean(initMethod = "start", destroyMethod = "stop")
        StreamMessageListenerContainer<String, MapRecord<String, String, String>> container(
                StreamMessageListenerContainer<String, MapRecord<String, String, String>> container,
                Registrar registrar) {
            registrar.registerWith(container);
            return container;
        }
    }

    static class InARunner {

        @Bean
        ApplicationRunner billing(
                StreamMessageListenerContainer<String, MapRecord<String, String, String>> container,
                Registrar registrar) {
            return arguments -> {
                container.start();
                registrar.registerWith(container);
            };
        }
    }

    static class OwnContainer {

        @Bean
        StreamMessageListenerContainer<String, MapRecord<String, String, String>> own(RedisConnectionFactory factory) {
            return StreamMessageListenerContainer.create(factory);
        }
    }

    static class OwnRawContainer {

        @Bean
        @SuppressWarnings("rawtypes")
        StreamMessageListenerContainer own(RedisConnectionFactory factory) {
            return StreamMessageListenerContainer.create(factory);
        }
    }

    static class OwnWildcardContainer {

        @Bean
        StreamMessageListenerContainer<String, ?> own(RedisConnectionFactory factory) {
            return StreamMessageListenerContainer.create(factory);
        }
    }

    static class Injected {

        @Autowired
        StreamMessageListenerContainer<String, MapRecord<String, String, String>> exact;

        @Autowired
        @SuppressWarnings("rawtypes")
        StreamMessageListenerContainer raw;

        @Autowired
        StreamMessageListenerContainer<?, ?> wildcard;
    }

    static class EarlierPhase implements SmartLifecycle {

        @Autowired
        StreamListenerRegistry registry;

        List<String> runningAtStart = List.of();

        @Override
        public void start() {
            runningAtStart = registry.ids().stream().filter(registry::isRunning).toList();
        }

        @Override
        public void stop() {}

        @Override
        public boolean isRunning() {
            return false;
        }

        @Override
        public int getPhase() {
            return DEFAULT_PHASE - 1;
        }
    }
}
