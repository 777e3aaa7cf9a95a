package io.github.reliablestreams.benchmark;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.StoredEntry;
import io.github.reliablestreams.StreamAdmin.Browse;
import io.github.reliablestreams.StreamAdmin.Page;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Times each interface that users call beside its peer, for each size of message, distance to Redis and number of
 * replicas. Naming a part of one of those four dimensions leaves the dimension's other parts out.
 */
final class Matrix {

    private static final String NAME = "matrix";

    private static final List<String> SIZES = List.of("200B", "20KB", "1MB");
    private static final List<Integer> BYTES = List.of(Order.BYTES, 20_000, 1_000_000);
    private static final List<String> DISTANCES = List.of("0ms", "1ms");
    private static final List<String> REPLICAS = List.of("no-replica", "replica");
    private static final long LONE_SENDS_NANOS = MILLISECONDS.toNanos(250);
    private static final int PAGE = 100;

    private static final List<Interface> INTERFACES = List.of(
            listener("annotation", all -> all.annotated.get()),
            listener("container", all -> all.web.get().container()),
            listener("run-time", all -> all.web.get().registered()),
            listener("mono", all -> all.reactive.get()),
            new Interface("send", Peer.TEMPLATE, (all, traffic) -> {
                var streams = all.web.get().streams();
                return sendInTurn(all.server, traffic, order -> streams.send(Order.STREAM, order));
            }),
            new Interface(
                    "send-async",
                    Peer.PIPELINE,
                    (all, traffic) -> sendInBulk(
                            all.server,
                            traffic,
                            () -> Sends.sendAsync(all.web.get().streams(), traffic))),
            new Interface(
                    "send-all",
                    Peer.PIPELINE,
                    (all, traffic) -> sendInBulk(
                            all.server,
                            traffic,
                            () -> Sends.sendAll(all.web.get().streams(), traffic))),
            new Interface(
                    "outbox",
                    Peer.INSERT,
                    (all, traffic) -> all.outbox.get().fresh().rate(traffic)),
            new Interface(
                    "admin",
                    Peer.RANGE,
                    (all, traffic) -> browse(all.server, traffic, from -> {
                        Page<StoredEntry> page = all.web
                                .get()
                                .admin()
                                .entries(Order.STREAM, Browse.oldest(PAGE).from(from));
                        return page.next();
                    })),
            new Interface(
                    "endpoint",
                    Peer.CONTROLLER,
                    (all, traffic) -> browse(
                            all.server, traffic, from -> all.pageOverHttp("/actuator/streams/entries", from, PAGE))));

    private final Set<String> named;
    private final Report report;
    private final Set<Peer> warm = EnumSet.noneOf(Peer.class);

    /** Takes the scenario's name, and after it any parts, each behind a colon. */
    Matrix(String scenario, Report report) {
        this.named = partsOf(scenario);
        this.report = report;
    }

    static boolean isNamedBy(String scenario) {
        return scenario.split(":", -1)[0].equals(NAME) && parts().containsAll(partsOf(scenario));
    }

    static List<String> parts() {
        return Stream.of(interfaceNames(), SIZES, DISTANCES, REPLICAS)
                .flatMap(Collection::stream)
                .toList();
    }

    void measure(Server server) {
        for (String distance : chosen(DISTANCES)) {
            for (String replica : chosen(REPLICAS)) {
                try (Network network = new Network(server, distance.equals("1ms"), replica.equals("replica"));
                        Contenders all = new Contenders(server, network)) {
                    for (String size : chosen(SIZES)) {
                        for (Peer peer : Peer.values()) {
                            compare(all, peer, SIZES.indexOf(size), network.label(size + ", " + distance));
                            server.clearTemplates();
                        }
                    }
                }
            }
        }
    }

    private void compare(Contenders all, Peer peer, int size, String column) {
        Traffic traffic = Traffic.of(peer.messages.get(size)).sized(BYTES.get(size));
        Rounds<Sample> rounds = Rounds.ofRates(column);
        Map<String, List<Sample>> ours = new LinkedHashMap<>();
        for (Interface each : INTERFACES) {
            if (each.peer() == peer && chosen(interfaceNames()).contains(each.name())) {
                ours.put(each.name(), rounds.add(each.name(), () -> each.turn().apply(all, traffic)));
            }
        }
        if (!ours.isEmpty()) {
            List<Sample> theirs = rounds.add("peer", () -> peer.turn(all, traffic));
            rounds.run(warm.add(peer) ? 6 : 1, 3);
            Series peersRates = Series.of(theirs, Sample::perSecond);
            ours.forEach((name, samples) -> {
                double ratio =
                        Series.of(samples, Sample::perSecond).over(peersRates).median();
                report.cell(name, column, String.format(Locale.ROOT, "%.2f", ratio));
            });
        }
    }

    private List<String> chosen(List<String> dimension) {
        List<String> some = new ArrayList<>(dimension);
        some.retainAll(named);
        return some.isEmpty() ? dimension : some;
    }

    private static Set<String> partsOf(String scenario) {
        List<String> words = List.of(scenario.split(":", -1));
        return new HashSet<>(words.subList(1, words.size()));
    }

    private static List<String> interfaceNames() {
        return INTERFACES.stream().map(Interface::name).toList();
    }

    private static Interface listener(String name, Function<Contenders, Listening> listening) {
        return new Interface(
                name, Peer.LOOP, (all, traffic) -> listening.apply(all).drain(all.server, traffic, () -> {}));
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

    private record Interface(String name, Peer peer, BiFunction<Contenders, Traffic, Sample> turn) {}

    /** Each has the number of messages in a turn, for each size. */
    private enum Peer {
        LOOP(50_000, 2000, 40),
        TEMPLATE(50_000, 2000, 40),
        PIPELINE(40_000, 2000, 40),
        INSERT(600, 400, 24),
        // No last page is full, which would cost these peers one more request.
        RANGE(19_990, 490, 21),
        CONTROLLER(9990, 490, 21);

        @SuppressWarnings("ImmutableEnumChecker") // It is a List.of.
        private final List<Integer> messages;

        Peer(Integer... messages) {
            this.messages = List.of(messages);
        }

        Sample turn(Contenders all, Traffic traffic) {
            LettucePeer lettuce = all.lettuce.get().tunedFor(traffic);
            boolean waits = all.network.hasReplica();
            return switch (this) {
                case LOOP -> lettuce.drain(all.server, traffic, () -> {});
                case TEMPLATE -> {
                    SpringDataPeer template = all.springData.get();
                    yield sendInTurn(all.server, traffic, waits ? template::sendAndWait : template::send);
                }
                case PIPELINE -> sendInBulk(all.server, traffic, () -> lettuce.send(traffic, waits));
                case INSERT -> all.insertOnly.get().fresh().rate(traffic);
                case RANGE -> browse(all.server, traffic, from -> lettuce.page(from, PAGE));
                case CONTROLLER ->
                    browse(all.server, traffic, from -> all.pageOverHttp(ControllerPeer.PATH, from, PAGE));
            };
        }
    }
}
