package io.github.reliablestreams.benchmark;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.ListenerDefinition;
import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.StreamListenerRegistry;
import io.github.reliablestreams.StreamTemplate;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.Subscription;
import org.springframework.util.Assert;
import reactor.core.publisher.Mono;

/** Our side: a Boot application with one annotated method, on default settings, with Prometheus meters on. */
final class Starter implements Listening, AutoCloseable {

    private static final String LISTENER = Order.STREAM + "-" + Order.GROUP;

    private final ConfigurableApplicationContext context;

    Starter(Server server, Class<? extends Application> application, String... properties) {
        this(server.host(), server.port(), application, properties);
    }

    Starter(String host, int port, Class<? extends Application> application, String... properties) {
        this(host, port, Library.application(application, Library.OURS), properties);
    }

    Starter(String host, int port, Database database, Class<? extends Application> application, String... properties) {
        this(
                host,
                port,
                Library.application(application, Library.OURS, Library.JDBC).properties(database.urlProperty()),
                properties);
    }

    private Starter(String host, int port, SpringApplicationBuilder application, String... properties) {
        this.context = application
                .properties(
                        "spring.data.redis.host=" + host,
                        "spring.data.redis.port=" + port,
                        // Each turn starts and stops it.
                        "reliable-streams.defaults.listener.auto-startup=false")
                .properties(properties)
                .run();
        Assert.state(context.getBeanProvider(MeterRegistry.class).getIfUnique() != null, "Meters are off");
    }

    static String concurrency(int workers) {
        return "reliable-streams.defaults.listener.concurrency=" + workers;
    }

    /** Starts the application if it is stopped, sends, and stops it. */
    void sendAndStop(Consumer<StreamTemplate> send) {
        context.start();
        send.accept(streams());
        context.stop();
    }

    StreamAdmin admin() {
        return context.getBean(StreamAdmin.class);
    }

    StreamTemplate streams() {
        return context.getBean(StreamTemplate.class);
    }

    @Override
    public Runnable start(Consumer<Order> handler) {
        context.getBean(Application.class).handler = handler;
        StreamListenerRegistry listeners = context.getBean(StreamListenerRegistry.class);
        listeners.start(LISTENER);
        return () -> listeners.stop(LISTENER);
    }

    String webPort() {
        return context.getEnvironment().getRequiredProperty("local.server.port");
    }

    /** Listens with a listener that is registered at run time. */
    Listening registered() {
        StreamListenerRegistry listeners = context.getBean(StreamListenerRegistry.class);
        return handler -> {
            String id =
                    listeners.register(ListenerDefinition.of(Order.STREAM, Order.GROUP, Order.class, handler::accept));
            return () -> listeners.unregister(id);
        };
    }

    /** Listens through the starter's container bean. */
    @SuppressWarnings("unchecked") // The bean has these type arguments.
    Listening container() {
        StreamMessageListenerContainer<String, MapRecord<String, String, String>> container =
                context.getBean(StreamMessageListenerContainer.class);
        return handler -> {
            Subscription subscription = container.receiveAutoAck(
                    org.springframework.data.redis.connection.stream.Consumer.from(Order.GROUP, "consumer"),
                    StreamOffset.create(Order.STREAM, ReadOffset.lastConsumed()),
                    record -> handler.accept(
                            Order.decode(requireNonNull(record.getValue().get(Order.FIELD)))));
            return () -> {
                container.remove(subscription);
                Waiting.until(() -> !subscription.isActive());
            };
        };
    }

    @Override
    public void close() {
        context.close();
    }

    @EnableAutoConfiguration
    abstract static class Application {
        Consumer<Order> handler = order -> {};
    }

    static class SenderOnly extends Application {}

    @Import(ControllerPeer.class)
    static class Web extends Application {}

    static class Ordered extends Application {
        @StreamListener(stream = Order.STREAM, group = Order.GROUP, ordered = true)
        void on(Order order) {
            handler.accept(order);
        }
    }

    static class Plain extends Application {
        @StreamListener(stream = Order.STREAM, group = Order.GROUP)
        void on(Order order) {
            handler.accept(order);
        }
    }

    static class Reactive extends Application {

        @StreamListener(stream = Order.STREAM, group = Order.GROUP)
        Mono<Void> on(Order order) {
            return Mono.fromRunnable(() -> handler.accept(order));
        }
    }

    static class Batch extends Application {
        @StreamListener(stream = Order.STREAM, group = Order.GROUP, batch = true)
        void on(List<Order> orders) {
            orders.forEach(handler);
        }
    }

    static class Idempotent extends Application {
        @StreamListener(stream = Order.STREAM, group = Order.GROUP, idempotencyKey = "payload.orderId")
        void on(Order order) {
            handler.accept(order);
        }
    }

    static class Concurrent extends Application {
        static final int WORKERS = 200;

        @StreamListener(stream = Order.STREAM, group = Order.GROUP, concurrency = "" + WORKERS)
        void on(Order order) {
            handler.accept(order);
        }
    }
}
