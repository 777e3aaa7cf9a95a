package io.github.reliablestreams.benchmark;

import io.github.reliablestreams.StreamTemplate;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * What users get over a {@link Network}. A scenario is a method of this class, which runs without a replica and then with
 * one. Each of its rows names an application and its {@link Traffic}.
 */
final class Distant {

    private static final Duration HANDLER = Duration.ofMillis(1);

    private final Server server;
    private final Network network;
    private final Report report;

    private Distant(Server server, Network network, Report report) {
        this.server = server;
        this.network = network;
        this.report = report;
    }

    static BiConsumer<Server, Report> scenario(String name, Consumer<Distant> rows) {
        return (server, report) -> {
            for (boolean withReplica : List.of(false, true)) {
                try (Network network = new Network(server, withReplica)) {
                    rows.accept(new Distant(server, network, report));
                    network.reportRoundTrips(report, name);
                }
            }
        };
    }

    void sends() {
        try (Starter starter = network.starter(Starter.SenderOnly.class);
                SpringDataPeer peer = network.springData()) {
            StreamTemplate streams = starter.streams();
            loneSend("send, 1 thread", Traffic.of(500), order -> streams.send(Order.STREAM, order), peer);
            loneSend("send, 20 KB", Traffic.of(250).sized(20_000), order -> streams.send(Order.STREAM, order), peer);
            // With a replica, the peer's threads would queue behind each other's WAIT on its one connection.
            if (!network.hasReplica()) {
                new Sends(server, report).fromManyThreads(8000, streams, peer);
            }
        }
    }

    void handlers() {
        slowHandler(Starter.Plain.class, 1, Traffic.of(1500));
        slowHandler(Starter.Plain.class, 16, Traffic.of(24_000));
    }

    void busyKeys() {
        Traffic traffic = Traffic.of(8000).keyed(Traffic.Keys.FOUR_IN_TURN);
        busyKeys(Starter.Ordered.class, 1, traffic);
        busyKeys(Starter.Ordered.class, 16, traffic);
        busyKeys(Starter.Ordered.class, 16, Traffic.of(50_000).keyed(traffic.keys()));
    }

    private void loneSend(String work, Traffic traffic, Consumer<Order> send, SpringDataPeer peer) {
        Consumer<Order> peersSend = network.hasReplica() ? peer::sendAndWait : peer::send;
        Rounds<Sample> rounds = Rounds.ofRates("net-send");
        List<Sample> ours = rounds.add("ours", () -> sendInTurn(traffic, send));
        List<Sample> theirs = rounds.add("template", () -> sendInTurn(traffic, peersSend));
        Traffic rehearsal = Traffic.of(4_000_000 / traffic.bytes()).sized(traffic.bytes());
        network.rehearse(() -> List.of(send, peersSend).forEach(each -> sendInTurn(rehearsal, each)));
        rounds.run(1, 5);

        String peersWork = "opsForStream().add with MAXLEN ~" + (network.hasReplica() ? ", then WAIT" : "");
        report.rates(network.label(work), ours, peersWork, theirs, network.hasReplica() ? 1.25 : 0.95);
    }

    private Sample sendInTurn(Traffic traffic, Consumer<Order> send) {
        server.prepareFullStream();
        return Sample.of(traffic.count(), () -> {
            for (int i = 0; i < traffic.count(); i++) {
                send.accept(traffic.order(i));
            }
        });
    }

    private void slowHandler(Class<? extends Starter.Application> application, int workers, Traffic traffic) {
        try (Starter starter = network.starter(application, Starter.concurrency(workers))) {
            Rounds<Sample> rounds = Rounds.ofRates("net-handler");
            SlowHandler handler = new SlowHandler(HANDLER, workers);
            List<Sample> ours = rounds.add("ours", () -> handler.turn(work -> starter.drain(server, traffic, work)));
            network.rehearse(() -> starter.drain(server, 100_000));
            rounds.run(1, 3);

            Sample ideal = new Sample(workers * 1e9 / HANDLER.toNanos(), 0);
            String work = network.label("Drain, 1 ms handler, concurrency " + workers);
            report.rates(work, ours, "The ideal", Collections.nCopies(ours.size(), ideal), 0.9);
            report.figure(work + ": a worker's time for each message", handler.lastTurn());
        }
    }

    private void busyKeys(Class<? extends Starter.Application> application, int workers, Traffic traffic) {
        try (Starter starter = network.starter(application, Starter.concurrency(workers))) {
            Rounds<Sample> rounds = Rounds.ofRates("net-ordered");
            List<Sample> ours = rounds.add("ours", () -> starter.drain(server, traffic, () -> {}));
            List<Sample> ideal = rounds.add("ideal", () -> new Sample(4 * network.roundTripsPerSecond(), 0));
            network.rehearse(() -> starter.drain(server, Traffic.of(40_000).keyed(traffic.keys()), () -> {}));
            rounds.run(1, 3);

            String work = network.label("Ordered drain of " + traffic.count() + ", 4 keys, concurrency " + workers);
            report.rates(work, ours, "One message for each key and round trip", ideal, 0.8);
        }
    }
}
