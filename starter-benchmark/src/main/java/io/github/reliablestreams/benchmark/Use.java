package io.github.reliablestreams.benchmark;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StreamAdmin.Browse;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** A row of the {@link Matrix}: a turn of one interface or feature of the starter, and the peer that it is set beside. */
record Use(String name, Peer peer, BiFunction<Contenders, Traffic, Sample> turn) {

    private static final long LONE_SENDS_NANOS = MILLISECONDS.toNanos(250);
    private static final int PAGE = 100;

    static final List<Use> ALL = List.of(
            listener("annotation", all -> all.annotated.get()),
            listener("container", all -> all.web.get().container()),
            listener("run-time", all -> all.web.get().registered()),
            listener("mono", all -> all.reactive.get()),
            listener("batch", all -> all.batch.get()),
            listener("listen-keys", all -> all.idempotent.get()),
            listener("retry", all -> failingEachOnce(all.retrying.get())),
            new Use("ordered", Peer.LOOP, Use::drainInOrder),
            new Use(
                    "inbox",
                    Peer.UNIQUE_INSERT,
                    (all, traffic) -> all.inbox.get().ours(traffic)),
            new Use("send", Peer.TEMPLATE, Use::send),
            new Use("send-async", Peer.PIPELINE, Use::sendAsync),
            new Use("send-all", Peer.PIPELINE, (all, traffic) -> sendAll(all, traffic, order -> order)),
            new Use("send-keys", Peer.PIPELINE, (all, traffic) -> sendAll(all, traffic, Use::withIdempotencyKey)),
            new Use("send-delayed", Peer.PIPELINE, Use::sendDelayed),
            new Use(
                    "outbox",
                    Peer.INSERT,
                    (all, traffic) -> all.outbox.get().fresh().rate(traffic)),
            new Use("admin", Peer.RANGE, Use::browseAsAdmin),
            new Use(
                    "endpoint",
                    Peer.CONTROLLER,
                    (all, traffic) -> browseOverHttp(all, traffic, "/actuator/streams/entries")));

    private static Use listener(String name, Function<Contenders, Listening> listening) {
        return new Use(name, Peer.LOOP, (all, traffic) -> listening.apply(all).drain(all.server, traffic, () -> {}));
    }

    private static Listening failingEachOnce(Listening listening) {
        Set<Integer> failed = ConcurrentHashMap.newKeySet();
        return handler -> listening.start(order -> {
            Assert.state(!failed.add(order.index()), "The first attempt fails");
            handler.accept(order);
        });
    }

    private static Sample drainInOrder(Contenders all, Traffic traffic) {
        return all.ordered.get().drain(all.server, traffic.keyed(Traffic.Keys.THOUSAND_AT_RANDOM), () -> {});
    }

    private static Sample send(Contenders all, Traffic traffic) {
        var streams = all.web.get().streams();
        return sendInTurn(all.server, traffic, order -> streams.send(Order.STREAM, order));
    }

    private static Sample sendAsync(Contenders all, Traffic traffic) {
        var streams = all.web.get().streams();
        return sendInBulk(all.server, traffic, () -> Sends.sendAsync(streams, traffic));
    }

    private static Sample sendAll(Contenders all, Traffic traffic, Function<Order, ?> message) {
        var streams = all.web.get().streams();
        return sendInBulk(all.server, traffic, () -> Sends.sendAll(streams, traffic, message));
    }

    private static OutgoingMessage withIdempotencyKey(Order order) {
        return OutgoingMessage.of(order).idempotencyKey(order.orderId());
    }

    /** The turn lasts until every message has fallen due and is in the stream. */
    private static Sample sendDelayed(Contenders all, Traffic traffic) {
        var streams = all.web.get().streams();
        all.server.clear();
        return Sample.of(traffic.count(), () -> {
            Sends.sendAll(streams, traffic, order -> OutgoingMessage.of(order).delay(Duration.ofMillis(1)));
            all.server.awaitLength(traffic.count());
        });
    }

    /** The turn also ends by the clock, since a lone send's speed depends so much on the network. */
    private static Sample sendInTurn(Server server, Traffic traffic, Consumer<Order> send) {
        server.prepareFullStream();
        long start = System.nanoTime();
        int sent = 0;
        while (sent < traffic.count() && System.nanoTime() - start < LONE_SENDS_NANOS) {
            send.accept(traffic.order(sent++));
        }
        return new Sample(sent * 1e9 / (System.nanoTime() - start), 0);
    }

    private static Sample sendInBulk(Server server, Traffic traffic, Runnable send) {
        server.prepareFullStream();
        return Sample.of(traffic.count(), send);
    }

    private static Sample browseAsAdmin(Contenders all, Traffic traffic) {
        var admin = all.web.get().admin();
        return browse(
                all.server,
                traffic,
                from -> admin.entries(Order.STREAM, Browse.oldest(PAGE).from(from))
                        .next());
    }

    private static Sample browseOverHttp(Contenders all, Traffic traffic, String path) {
        return browse(all.server, traffic, from -> all.pageOverHttp(path, from, PAGE));
    }

    /** Takes a way to read the page at a position, which returns the next position if there is one. */
    private static Sample browse(Server server, Traffic traffic, UnaryOperator<@Nullable String> page) {
        server.prepareBacklog(traffic);
        return Sample.of(traffic.count(), () -> {
            String next = page.apply(null);
            while (next != null) {
                next = page.apply(next);
            }
        });
    }

    /** Each has the number of messages in a turn, for each size. */
    enum Peer {
        LOOP(50_000, 2000, 40),
        UNIQUE_INSERT(2000, 1000, 40),
        TEMPLATE(50_000, 2000, 40),
        PIPELINE(40_000, 2000, 40),
        INSERT(600, 400, 24),
        // No last page is full, which would cost these peers one more request.
        RANGE(19_990, 490, 21),
        CONTROLLER(9990, 490, 21);

        @SuppressWarnings("ImmutableEnumChecker") // It is a List.of.
        final List<Integer> messages;

        Peer(Integer... messages) {
            this.messages = List.of(messages);
        }

        Sample turn(Contenders all, Traffic traffic) {
            LettucePeer lettuce = all.lettuce.get().tunedFor(traffic);
            boolean waits = all.network.hasReplica();
            return switch (this) {
                case LOOP -> lettuce.drain(all.server, traffic, () -> {});
                case UNIQUE_INSERT -> all.inbox.get().byHand(traffic);
                case TEMPLATE -> {
                    SpringDataPeer template = all.springData.get();
                    yield sendInTurn(all.server, traffic, waits ? template::sendAndWait : template::send);
                }
                case PIPELINE -> sendInBulk(all.server, traffic, () -> lettuce.send(traffic, waits));
                case INSERT -> all.insertOnly.get().fresh().rate(traffic);
                case RANGE -> browse(all.server, traffic, from -> lettuce.page(from, PAGE));
                case CONTROLLER -> browseOverHttp(all, traffic, ControllerPeer.PATH);
            };
        }
    }
}
