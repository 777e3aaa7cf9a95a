package io.github.reliablestreams.listening;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.internal.config.ConfigurationException;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.context.support.PropertySourcesPlaceholderConfigurer;
import org.springframework.context.support.SimpleThreadScope;
import org.springframework.core.annotation.AliasFor;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.web.context.request.RequestScope;

/** However a listener is declared, it listens, or the application is told why not. */
@ExtendWith(OutputCaptureExtension.class)
@SuppressWarnings("unused") // The starter calls the listeners.
class FindingListenersTest extends ListenerTestBase {

    private static final String ORDER = "{\"orderId\":\"1\"}";

    record Order(String orderId) {}

    private final Inbox inbox = new Inbox();

    @Test
    void eachComposedAnnotationListensUnlessAnOverrideReplacesIt() {
        orders.add("payload", "a");

        try (App app = app(new Composed()).start()) {
            awaitDrained(app);

            assertThat(groups(app)).containsExactlyInAnyOrder("audit", "a", "b", "c", "new", "private", "static");
            assertThat(app.deliveries("success")).isEqualTo(7);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {OnClass.class, OnInterface.class})
    void anAnnotationOnATypeIsRefused(Class<?> bean) {
        assertThatThrownBy(() -> app(bean).start().close())
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("@Audited", bean.getSimpleName(), "to the method");
    }

    @Test
    void beansThatAreLazyScopedOrBehindAnInterfaceListen() {
        orders.add("payload", ORDER);

        try (App app = app(Declarations.class, inbox).start()) {
            awaitDrained(app);

            assertThat(inbox.received()).containsExactlyInAnyOrder("lazy", "made", "prototype", "thread", "factory");
            assertThat(app.context().getBeanFactory().containsSingleton("unrelated"))
                    .isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {SpringProxy.class, PlainProxy.class})
    void aJdkProxyPassesCallsOnThroughAGenericInterface(Class<?> proxying) {
        orders.add("payload", ORDER);

        drain(app(proxying, LazyHandler.class, inbox));

        assertThat(inbox.received()).containsExactly("advice", "lazy");
    }

    @ParameterizedTest
    @ValueSource(classes = {InRequest.class, InRequestBehindProxy.class})
    void aBeanWhoseScopeIsNotActiveIsRefused(Class<?> bean) {
        BeanFactoryPostProcessor scope = beans -> beans.registerScope("request", new RequestScope());

        assertThatThrownBy(() -> app(scope, bean).start().close())
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll(bean.getSimpleName(), "scope 'request'", "singleton");
    }

    @Test
    void aLazyBeanThatHidesItsClassIsReportedWhenItIsCreated(CapturedOutput output) {
        try (App app = app(Hidden.class, inbox).start()) {
            app.context().getBean("hidden");

            assertThat(output).contains("'hidden'", "does not listen", "return type");
        }
    }

    @Test
    void aListOrPatternOfStreamsIsWarnedOf(CapturedOutput output) {
        Object listener = new Object() {
            @StreamListener(STREAM + ",returns")
            void list() {}

            @StreamListener(STREAM + ":*")
            void pattern() {}

            @StreamListener(stream = STREAM + " ", group = "a,b", type = "Order*")
            void others() {}
        };

        app(listener).start().close();

        assertThat(output.getAll().lines().filter(line -> line.contains("WARN") && line.contains("exactly as written")))
                .satisfiesExactlyInAnyOrder(
                        line -> assertThat(line).contains(",returns'", "list them"),
                        line -> assertThat(line).contains(":*'", "a ListenerDefinition for each"),
                        line -> assertThat(line).contains(orders.name() + " '", "Remove the space"),
                        line -> assertThat(line).contains("'a,b'", "repeat the annotation"),
                        line -> assertThat(line).contains("'Order*'", "List the types"));
    }

    @Test
    void placeholdersComeFromTheApplicationsOwnConfigurer() {
        Properties own = new Properties();
        own.setProperty("my.stream", orders.name());
        List.of("group", "id", "type", "header", "default").forEach(name -> own.setProperty("my." + name, name));
        own.setProperty("my.concurrency", "1");
        own.setProperty("my.key", "payload");
        PropertySourcesPlaceholderConfigurer configurer = new PropertySourcesPlaceholderConfigurer();
        configurer.setProperties(own);
        orders.add("payload", "a", "_type", "type", "header", "first");
        orders.add("payload", "a", "_type", "type", "header", "repeat");
        orders.add("payload", "b", "_type", "type");
        Object listener = new Object() {
            @StreamListener(
                    stream = "${my.stream:fallback}",
                    group = "${my.group}",
                    id = "${my.id}",
                    concurrency = "${my.concurrency}",
                    type = "${my.type}",
                    idempotencyKey = "${my.key}")
            void on(@Header(name = "${my.header}", defaultValue = "${my.default}") String header) {
                inbox.note(header);
            }
        };

        try (App app = app(configurer, listener).start()) {
            assertThat(app.listeners().ids()).containsExactly("id");
            orders.awaitDrained("group");
        }

        assertThat(inbox.received()).containsExactly("first", "default");
    }

    private List<String> groups(App app) {
        return app.listeners().ids().stream()
                .map(id -> id.substring(orders.name().length() + 1))
                .toList();
    }

    @Retention(RetentionPolicy.RUNTIME)
    @StreamListener(stream = STREAM, group = "audit")
    @interface Audited {}

    @Retention(RetentionPolicy.RUNTIME)
    @Repeatable(InGroups.class)
    @StreamListener(STREAM)
    @interface InGroup {
        @AliasFor(annotation = StreamListener.class, attribute = "group")
        String value();
    }

    @Retention(RetentionPolicy.RUNTIME)
    @interface InGroups {
        InGroup[] value();
    }

    interface Overridden {
        @InGroup("old")
        void overridden();
    }

    static class Composed implements Overridden {
        @Audited
        @InGroup("a")
        void two() {}

        @InGroup("b")
        @InGroup("c")
        void repeated() {}

        @Override
        @InGroup("new")
        public void overridden() {}

        @InGroup("private")
        private void hidden() {}

        @InGroup("static")
        static void shared() {}
    }

    @Audited
    static class OnClass {}

    @Audited
    interface Marked {}

    static class OnInterface implements Marked {}

    public interface Handler<T> {
        void handle(T payload);
    }

    record Lazily(Inbox inbox) implements Handler<Order> {
        @Override
        @InGroup("lazy")
        public void handle(Order order) {
            inbox.note("lazy");
        }
    }

    record Made(Inbox inbox) implements Handler<Order> {
        static Handler<Order> of(Inbox inbox) {
            return new Made(inbox);
        }

        @Override
        @InGroup("made")
        public void handle(Order order) {
            inbox.note("made");
        }
    }

    record Prototype(Inbox inbox) implements Handler<Order> {
        @Override
        @InGroup("prototype")
        public void handle(Order order) {
            inbox.note("prototype");
        }
    }

    record PerThread(Inbox inbox) implements Handler<Order> {
        @Override
        @InGroup("thread")
        public void handle(Order order) {
            inbox.note("thread");
        }
    }

    record Factory(Inbox inbox) implements FactoryBean<String> {
        @InGroup("factory")
        void on() {
            inbox.note("factory");
        }

        @Override
        public String getObject() {
            return "product";
        }

        @Override
        public Class<?> getObjectType() {
            return String.class;
        }
    }

    static class Declarations {
        @Bean
        static BeanFactoryPostProcessor threadScope() {
            return beans -> beans.registerScope("thread", new SimpleThreadScope());
        }

        @Bean
        @Lazy
        Handler<Order> lazy(Inbox inbox) {
            return new Lazily(inbox);
        }

        @Bean
        @Lazy
        Object made(Inbox inbox) {
            return Made.of(inbox);
        }

        @Bean
        @Scope("prototype")
        Handler<Order> prototype(Inbox inbox) {
            return new Prototype(inbox);
        }

        @Bean
        @Scope(value = "thread", proxyMode = ScopedProxyMode.INTERFACES)
        Handler<Order> thread(Inbox inbox) {
            return new PerThread(inbox);
        }

        @Bean
        Factory factory(Inbox inbox) {
            return new Factory(inbox);
        }

        @Bean
        @Lazy
        Handler<Order> unrelated() {
            return order -> {};
        }
    }

    static class LazyHandler {
        @Bean
        Handler<Order> handler(Inbox inbox) {
            return new Lazily(inbox);
        }
    }

    static class SpringProxy implements BeanPostProcessor {
        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (!(bean instanceof Lazily handler)) {
                return bean;
            }
            ProxyFactory proxy = new ProxyFactory(handler);
            proxy.addAdvice((MethodInterceptor) call -> {
                handler.inbox().note("advice");
                return call.proceed();
            });
            return proxy.getProxy();
        }
    }

    static class PlainProxy implements BeanPostProcessor {
        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (!(bean instanceof Lazily handler)) {
                return bean;
            }
            return Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {Handler.class}, (proxy, method, arguments) -> {
                        if (method.getName().equals("handle")) {
                            handler.inbox().note("advice");
                        }
                        return method.invoke(handler, arguments);
                    });
        }
    }

    @Scope("request")
    static class InRequest {
        @Audited
        void on() {}
    }

    @Scope(value = "request", proxyMode = ScopedProxyMode.TARGET_CLASS)
    static class InRequestBehindProxy extends InRequest {}

    static class Hidden {
        @Bean
        @Lazy
        Object hidden(Inbox inbox) {
            Supplier<Object> elsewhere = () -> new Lazily(inbox);
            return elsewhere.get();
        }
    }
}
