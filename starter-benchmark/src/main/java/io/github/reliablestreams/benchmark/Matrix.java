package io.github.reliablestreams.benchmark;

import io.github.reliablestreams.benchmark.Use.Peer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Times each {@link Use} of the starter beside its peer, for each size of message, distance to Redis and number of
 * replicas. Naming a part of one of those four dimensions leaves the dimension's other parts out.
 */
final class Matrix {

    private static final String NAME = "matrix";

    private static final List<String> SIZES = List.of("200B", "20KB", "1MB");
    private static final List<Integer> BYTES = List.of(Order.BYTES, 20_000, 1_000_000);
    private static final List<String> DISTANCES = List.of("0ms", "1ms");
    private static final List<String> REPLICAS = List.of("no-replica", "replica");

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
        return Stream.of(uses(), SIZES, DISTANCES, REPLICAS)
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
        for (Use each : Use.ALL) {
            if (each.peer() == peer && chosen(uses()).contains(each.name())) {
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

    private static List<String> uses() {
        return Use.ALL.stream().map(Use::name).toList();
    }
}
