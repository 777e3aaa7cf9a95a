package io.github.reliablestreams.benchmark;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** The contenders of the {@link Matrix} on one network. Each starts when it is first needed. */
final class Contenders implements AutoCloseable {

    final Server server;
    final Network network;
    final Supplier<Starter> annotated;
    final Supplier<Starter> reactive;
    final Supplier<Starter> batch;
    final Supplier<Starter> idempotent;
    final Supplier<Starter> retrying;
    final Supplier<Starter> ordered;
    final Supplier<Starter> web;
    final Supplier<LettucePeer> lettuce;
    final Supplier<SpringDataPeer> springData;
    final Supplier<Inbox> inbox;
    final Supplier<Shop> outbox;
    final Supplier<Shop> insertOnly;

    private final Deque<Runnable> closings = new ArrayDeque<>();

    Contenders(Server server, Network network) {
        this.server = server;
        this.network = network;
        this.annotated = starter(Starter.Plain.class);
        this.reactive = starter(Starter.Reactive.class);
        this.batch = starter(Starter.Batch.class);
        this.idempotent = starter(Starter.Idempotent.class);
        this.retrying = starter(
                Starter.Plain.class,
                "reliable-streams.defaults.listener.retry.initial-delay=1ms",
                "logging.level.io.github.reliablestreams.internal.delivery=error");
        this.ordered = starter(Starter.Ordered.class);
        this.web = starter(
                Starter.Web.class,
                "reliable-streams.defaults.listener.auto-startup=true",
                "spring.main.web-application-type=servlet",
                "server.address=127.0.0.1",
                "server.port=0",
                "management.endpoints.web.exposure.include=streams",
                "management.endpoint.streams.show-payloads=true");
        this.lettuce = lazily(() -> new LettucePeer(server, network.port()), LettucePeer::close);
        this.springData = lazily(network::springData, SpringDataPeer::close);
        Supplier<Database> database = lazily(Database::new, Database::close);
        this.inbox = lazily(() -> new Inbox(server, network.port(), database.get()), Inbox::close);
        this.outbox = lazily(() -> Shop.ours(server, network.port(), database.get()), Shop::close);
        this.insertOnly = lazily(() -> Shop.insertOnly(server, database.get()), Shop::close);
    }

    /** Reads a page of entries from the endpoint or its peer, and returns where the next begins. */
    @Nullable
    String pageOverHttp(String path, @Nullable String from, int size) {
        URI page = URI.create("http://127.0.0.1:%s%s?stream=%s&order=oldest&limit=%d%s"
                .formatted(web.get().webPort(), path, Order.STREAM, size, from == null ? "" : "&from=" + from));
        try (InputStream body = page.toURL().openStream()) {
            return JsonMapper.shared().readTree(body).path("next").stringValue(null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        closings.forEach(Runnable::run);
    }

    private Supplier<Starter> starter(Class<? extends Starter.Application> application, String... properties) {
        return lazily(() -> network.starter(application, properties), Starter::close);
    }

    private <T> Supplier<T> lazily(Supplier<T> start, Consumer<T> close) {
        return SingletonSupplier.of(() -> {
            T started = start.get();
            closings.push(() -> close.accept(started));
            return started;
        })::obtain;
    }
}
